"""One run at a time in a working directory.

The system releases this lock when its process dies. Snakemake's own, which is switched off, would
outlast a killed run, and is taken only after the corpora are fetched and the jobs chosen.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from bursty.runtime.errors import BurstyError


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        held = FileLock(folder.resolve() / ".snakemake" / "bursty.lock").acquire(blocking=False)
    except Timeout:
        raise BurstyError(
            f"{folder.resolve()}: another run is using this folder; wait, or choose another"
        ) from None
    with held:
        yield
