"""The native file format: a JSON header and flat arrays, checksummed and memory-mapped.

docs/formats.md gives the layout.
"""

import json
import mmap
import struct
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import xxhash

from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike, atomic_write

MAGIC = b"\x89bursty\n"
VERSION = 1

_PREFIX = struct.Struct("<8sQQQ")  # magic, version, header length, header checksum
_CHECKSUM_BYTES = 8
_ALIGNMENT = 64
_BLOCK_BYTES = 1 << 22
_REMEDY = "copy or train it again"


class Stored(NamedTuple):
    """What a native file holds. `kind` says which class can make use of it."""

    kind: str
    settings: dict[str, Any]
    arrays: dict[str, Array]


def save(
    path: PathLike,
    kind: str,
    settings: Mapping[str, Any],
    arrays: Mapping[str, Array],
    after_block: Callable[[], None] = lambda: None,
) -> None:
    """Write JSON-able `settings` and numeric `arrays`, atomically."""
    if any(array.dtype.kind not in "biuf" for array in arrays.values()):
        raise TypeError("only numeric arrays can be stored")
    layout = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    header = json.dumps({"kind": kind, "settings": settings, "arrays": layout}).encode()
    header += b" " * (-(_PREFIX.size + len(header)) % _ALIGNMENT)
    with atomic_write(path) as stream:
        stream.write(_PREFIX.pack(MAGIC, VERSION, len(header), xxhash.xxh3_64_intdigest(header)))
        stream.write(header)
        for array in arrays.values():
            checksum = xxhash.xxh3_64()
            for block in _padded_blocks(array):
                checksum.update(block)
                stream.write(block)
                after_block()
            stream.write(checksum.digest())


def _padded_blocks(array: Array) -> Iterator[memoryview]:
    content = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
    for start in range(0, len(content), _BLOCK_BYTES):
        yield content[start : start + _BLOCK_BYTES]
    yield memoryview(bytes(_padding(len(content))))


def _padding(size: int) -> int:
    return -(size + _CHECKSUM_BYTES) % _ALIGNMENT


def is_native(path: PathLike) -> bool:
    with open(path, "rb") as stream:
        return stream.read(len(MAGIC)) == MAGIC


def kind_of(path: PathLike) -> str:
    return _open(path, header_only=True).kind


def load(path: PathLike, *kinds: str) -> Stored:
    """Map a file of one of `kinds` (any, if none is given) and verify every byte of it."""
    return _open(path, kinds)


def _open(path: PathLike, kinds: tuple[str, ...] = (), header_only: bool = False) -> Stored:
    if not is_native(path):
        raise BurstyError(f"{path}: not a bursty file, or damaged at byte 0")
    with open(path, "rb") as stream:
        # Copy-on-write: writable arrays need no second, read-only compilation of each kernel.
        content = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY))

    def section(start: int, size: int, name: str) -> memoryview:
        if start + size > len(content):
            raise BurstyError(f"{path}: cut off at byte {len(content)}, in {name}; {_REMEDY}")
        return content[start : start + size]

    def damaged(start: int, end: int, name: str) -> BurstyError:
        return BurstyError(f"{path}: damaged in {name}, bytes {start} to {end}; {_REMEDY}")

    _, version, size, checksum = _PREFIX.unpack(section(0, _PREFIX.size, "the header"))
    if version != VERSION:
        raise BurstyError(
            f"{path}: byte 8 gives format version {version}, and this release reads {VERSION}; "
            "the file is damaged, or needs a newer bursty"
        )
    text = section(_PREFIX.size, size, "the header")
    position = _PREFIX.size + size
    if xxhash.xxh3_64_intdigest(text) != checksum:
        raise damaged(0, position, "the header")
    header = json.loads(bytes(text))
    if kinds and header["kind"] not in kinds:
        raise BurstyError(f"{path}: is of kind '{header['kind']}', where '{kinds[0]}' is needed")
    if header_only:
        return Stored(header["kind"], header["settings"], {})

    arrays = {}
    for name, dtype, shape in header["arrays"]:
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        stored = section(position, size + _padding(size) + _CHECKSUM_BYTES, f"array {name}")
        if xxhash.xxh3_64_digest(stored[:-_CHECKSUM_BYTES]) != stored[-_CHECKSUM_BYTES:]:
            raise damaged(position, position + len(stored), f"array {name}")
        arrays[name] = np.frombuffer(stored[:size], dtype).reshape(shape)
        position += len(stored)
    if position != len(content):
        raise damaged(position, len(content), "what follows its end")
    return Stored(header["kind"], header["settings"], arrays)
