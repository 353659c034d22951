"""Where the workflow's files are: inside the installed package, or at the top of a checkout."""

import os
import shlex
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

_SHIPPED = PACKAGE / "pipeline" / "shipped"
ROOT = _SHIPPED if _SHIPPED.is_dir() else PACKAGE.parents[1]
SNAKEFILE = ROOT / "Snakefile"


def typed_in() -> Path:
    """Where the command was typed. Snakemake has left that folder before it reads a Snakefile."""
    # Jobs on a cluster read the Snakefile again, from elsewhere, and inherit the answer.
    return Path(os.environ.setdefault("BURSTY_TYPED_IN", os.environ.get("PWD", os.getcwd())))


def name_python_plainly() -> None:
    """Snakemake puts `sys.executable` in shell commands unquoted, so a space in it breaks jobs."""
    if shlex.quote(Path(sys.executable).as_posix()) != Path(sys.executable).as_posix():
        folder, sys.executable = os.path.split(sys.executable)
        os.environ["PATH"] = os.pathsep.join([folder, *os.get_exec_path()])
