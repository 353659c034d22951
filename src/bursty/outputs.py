"""Writing files without ever damaging what is there."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from bursty.errors import BurstyError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is complete."""
    if os.path.exists(path) and not os.path.isfile(path):
        # Renaming would replace a device or a named pipe instead of writing to it.
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".bursty-{os.urandom(6).hex()}.partial")
    try:
        with open(partial, "xb") as stream:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield stream
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def check_output(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Refuse, before any work, an output file that is an input, lies in one or is a folder."""
    target = Path(output).resolve()
    if target.is_dir():
        raise BurstyError(f"{output}: is a folder; give the name of a file to write")
    for source in filter(None, inputs):
        # Standard input may be redirected from the very file.
        given = Path("/dev/stdin" if source == "-" else source)
        if not given.exists() or not target.exists():
            continue
        if given.samefile(target) or given.resolve() in target.parents:
            raise BurstyError(f"{output}: writing it would overwrite an input; choose another name")
