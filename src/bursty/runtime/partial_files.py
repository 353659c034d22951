"""The files that outputs are written to until they are complete.

A run that is killed cannot remove its own. So each name says whose the file is, and the next run
that writes in the folder removes those whose process has gone.
"""

import os
import platform
import re
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_NAME = re.compile(r"\.bursty-(?:(?P<machine>[0-9a-f]{8})-(?P<pid>\d{1,9})-)?[0-9a-f]{12}\.partial")
_ABANDONED_SECONDS = 7 * 24 * 3600
_unfinished: set[Path] = set()


@contextmanager
def partial_file(folder: Path) -> Iterator[Path]:
    """A new name in `folder`. Whatever still has it afterwards is removed."""
    _remove_abandoned(folder)
    path = folder / f".bursty-{_machine()}-{os.getpid()}-{os.urandom(6).hex()}.partial"
    _unfinished.add(path)
    try:
        yield path
    finally:
        _remove(path)
        _unfinished.discard(path)


def remove_unfinished() -> None:
    """For a process that is about to end without unwinding."""
    for path in list(_unfinished):
        _remove(path)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _machine() -> str:
    """The same wherever process ids mean the same. Containers may share a host's name."""
    namespace = os.path.realpath("/proc/self/ns/pid").rpartition(":")[2]
    return f"{zlib.crc32(os.fsencode(platform.node() + namespace)):08x}"


def _remove_abandoned(folder: Path) -> None:
    for path in folder.glob(".bursty-*.partial"):
        with suppress(OSError):
            if (name := _NAME.fullmatch(path.name)) and _is_abandoned(path, name):
                path.unlink()


def _is_abandoned(path: Path, name: re.Match[str]) -> bool:
    if name["machine"] != _machine():
        return time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
    import psutil

    return not psutil.pid_exists(int(name["pid"]))
