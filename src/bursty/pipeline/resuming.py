"""Going on after a run was killed outright, which leaves Snakemake's own lock behind."""

import atexit
import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

_STATE = Path(".snakemake")


def unlock_after_kill() -> None:
    """Remove the working directory's locks if the run that took them is dead.

    Every run holds a file lock on a marker, which it deletes when it ends. A marker that is
    there but not held was left by a killed run.
    """
    marker = _STATE / "bursty.running"
    left_behind = marker.exists()
    _STATE.mkdir(exist_ok=True)
    descriptor = os.open(marker, os.O_WRONLY | os.O_CREAT, 0o666)
    # If a live run holds it, or the file system has no locks, Snakemake's own rules apply.
    with suppress(OSError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        atexit.register(marker.resolve().unlink, missing_ok=True)
        if left_behind:
            shutil.rmtree(_STATE / "locks")
