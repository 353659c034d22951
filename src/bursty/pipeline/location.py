"""Where the workflow's files are: inside the installed package, or at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

_SHIPPED = PACKAGE / "pipeline" / "shipped"
ROOT = _SHIPPED if _SHIPPED.is_dir() else PACKAGE.parents[1]
SNAKEFILE = ROOT / "Snakefile"
