"""The files of a folder, a zip or a tar, in one order. Nothing is unpacked under its own name."""

import errno
import os
import posixpath
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from lzma import LZMAError
from typing import IO, Any, TypeAlias

from bursty.runtime.errors import BurstyError
from bursty.runtime.streams import PIECE_BYTES, open_stored

MAX_UNPACKED_BYTES = 16 << 30

Members: TypeAlias = dict[str, Callable[[], Any]]
"""Relative paths in byte order, each with a function that opens it as a binary stream."""

_HIDDEN = re.compile(r"(^|/)(\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini)(/|$))", re.IGNORECASE)
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, LZMAError, EOFError)


def folder_members(folder: str) -> Members:
    found: Members = {}

    def visit(path: str, prefix: str, ancestors: frozenset[str]) -> None:
        if (real := os.path.realpath(path)) in ancestors:
            raise BurstyError(f"{path}: links to a folder that holds it; remove the link")
        for entry in list(os.scandir(path)):
            if _HIDDEN.search(entry.name):
                continue
            if entry.is_dir():
                visit(entry.path, f"{prefix}{entry.name}/", ancestors | {real})
            elif entry.is_file():
                found[prefix + entry.name] = partial(open_stored, entry.path)
            else:
                raise BurstyError(f"{entry.path}: is a broken link or no regular file; remove it")

    visit(folder, "", frozenset())
    return dict(sorted(found.items()))


@contextmanager
def archive_members(stream: IO[bytes], name: str, kind: str) -> Iterator[Members]:
    """The members of a `zip` or `tar` archive, refused whole if unsafe, damaged or too large."""
    found: Members = {}
    try:
        with (_zip_entries if kind == "zip" else _tar_entries)(stream, name) as entries:
            for stored_name, open_member in entries:
                path = _inside(stored_name, name)
                if path in found:
                    raise BurstyError(f"{name}: holds {path} twice; pack it again")
                if not _HIDDEN.search(path):
                    found[path] = open_member
            yield dict(sorted(found.items()))
    except (*_DAMAGE, OSError, UnicodeDecodeError, NotImplementedError) as error:
        # A damaged offset makes an invalid seek; a full disk is not the archive's fault.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise BurstyError(
            f"{name}: the {kind} archive is damaged or cut off ({error}); pack or download it again"
        ) from None


@contextmanager
def random_access(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """`stream`, or a temporary copy if it is a pipe or is being decompressed."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        while block := stream.read(PIECE_BYTES):
            copy.write(block)
            check_unpacked_size(copy.tell(), name)
        copy.seek(0)
        yield copy


def check_unpacked_size(size: int, name: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise BurstyError(
            f"{name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES / 2**30:g} GiB; "
            "if that is meant, unpack it yourself and give the folder"
        )


def _inside(member: str, archive: str) -> str:
    path = posixpath.normpath(member.replace("\\", "/"))
    if re.match(r"/|\.\.(/|$)|[A-Za-z]:/", path):
        raise BurstyError(
            f"{archive}: {member!r} points outside the archive's folder, so the archive is "
            "refused; pack it again from inside that folder"
        )
    return path


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        # macOS writes UTF-8 names without the flag that says so.
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(file)


@contextmanager
def _zip_entries(stream: IO[bytes], name: str) -> Iterator[list[tuple[str, Callable[[], Any]]]]:
    with random_access(stream, name) as file, _open_zip(file) as archive:
        files = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
        # zipfile never yields more than a member's declared size.
        check_unpacked_size(sum(info.file_size for info in files), name)
        for info in files:
            if info.flag_bits & 1:
                raise BurstyError(f"{name}: has a password; unpack it and give the folder")
            if info.external_attr >> 28 == 0xA:
                raise _link_error(name, info.filename)
        yield [(info.filename, partial(archive.open, info)) for info in files]


@contextmanager
def _tar_entries(stream: IO[bytes], name: str) -> Iterator[list[tuple[str, Callable[[], Any]]]]:
    """One pass checks each header before its content is unpacked; a copy then allows any order."""
    with tempfile.TemporaryFile() as copy:
        source = _Copying(stream, copy)
        files: dict[str, tarfile.TarInfo] = {}
        entries = []
        size = 0
        with tarfile.open(fileobj=source, mode="r|") as listing:  # type: ignore[call-overload]
            for info in listing:
                check_unpacked_size(size := size + info.size, name)
                if info.isdir():
                    continue
                # tar stores the second name of a hard-linked file as a link to the first.
                content = files.get(info.linkname, info) if info.islnk() else info
                if not content.isfile():
                    raise _link_error(name, info.name)
                files[info.name] = content
                entries.append((info.name, content))
            end = listing.offset
        while source.read(PIECE_BYTES):
            check_unpacked_size(copy.tell(), name)
        # tarfile takes a damaged or missing header for the end of the archive.
        copy.seek(end)
        if set(copy.read(PIECE_BYTES)) != {0}:
            raise tarfile.ReadError(f"no header at byte {end}")
        copy.seek(0)
        with tarfile.open(fileobj=copy, mode="r:") as archive:
            yield [(path, partial(archive.extractfile, info)) for path, info in entries]


class _Copying:
    """Passes a stream through, and keeps what was read."""

    def __init__(self, stream: IO[bytes], copy: IO[bytes]) -> None:
        self._stream, self._copy = stream, copy

    def read(self, size: int) -> bytes:
        block = self._stream.read(size)
        self._copy.write(block)
        return block


def _link_error(archive: str, member: str) -> BurstyError:
    return BurstyError(
        f"{archive}: {member!r} is a link or a device, which may point outside the archive; "
        "pack the files themselves (tar --dereference)"
    )
