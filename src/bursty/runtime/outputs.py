"""Writing files without ever damaging what is there."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from bursty.runtime.errors import BurstyError

PathLike: TypeAlias = str | os.PathLike[str]

_KNOWN_FORMATS = (
    *(".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".arpa"),
    *(".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".parquet"),
)


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only once it is complete."""
    if _is_stream(path):
        # Renaming would replace it instead of writing to it.
        with open(path, "ab") as stream:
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


def check_output(
    output: PathLike, inputs: Iterable[PathLike | None], formats: tuple[str, ...] = ()
) -> None:
    """Refuse, before any work, an output file that cannot be written, is an input or lies in one.

    Its name must not promise a well-known format, other than the endings in `formats`.
    """
    name = os.fspath(output)
    if name in ("", "-"):
        raise BurstyError(f"the output {name!r} is not a file; give the name of one to write")
    if os.path.isdir(name) or name.endswith(os.sep):
        raise BurstyError(f"{name}: is a folder; give the name of a file to write")
    target = Path(name).resolve()
    for source in filter(None, inputs):
        # Standard input may be redirected from the very file.
        given = Path("/dev/stdin" if source == "-" else source)
        if given.exists() and target.exists() and given.samefile(target):
            raise BurstyError(f"{name}: writing it would overwrite an input; choose another name")
        if given.is_dir() and given.resolve() in target.parents:
            raise BurstyError(
                f"{name}: lies in the input folder {source}, where it would be taken for data; "
                "write it elsewhere"
            )
    if name.lower().endswith(_KNOWN_FORMATS) and not name.lower().endswith(formats):
        others = f", or one that ends in {' or '.join(formats)}" if formats else ""
        raise BurstyError(
            f"{name}: this command does not write {Path(name).suffix} files; "
            f"choose a name without that ending{others}"
        )
    if not _is_stream(name):
        folder = next(filter(Path.exists, target.parents))
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise BurstyError(f"{name}: {folder} is not a folder that you can write in")


def _is_stream(path: PathLike) -> bool:
    """A device, a named pipe, or the name of a file that is already open."""
    is_open = os.path.abspath(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    return is_open or (os.path.exists(path) and not os.path.isfile(path))
