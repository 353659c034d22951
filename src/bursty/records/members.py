"""The files of a folder or an archive, and the classes that their folders stand for."""

import errno
import io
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

from bursty.records.formats import suffix_format
from bursty.runtime.errors import BurstyError, listing, log
from bursty.runtime.outputs import naming_write_errors
from bursty.runtime.streams import PIECE_BYTES, open_stored

MAX_UNPACKED_BYTES = 16 << 30

Members: TypeAlias = dict[str, Callable[[], Any]]
"""Relative paths in byte order, each with a function that opens it as a binary stream."""

_NOT_DATA = re.compile(
    r"(^|/)((\.|~\$|_committed_|_started_)[^/]*|Thumbs\.db|desktop\.ini|_SUCCESS|(_common)?_metadata)$"
    r"|(^|/)(__MACOSX|__pycache__|_temporary|\.(git.*|hg|svn|bzr|dvc|idea|vs|vscode|v?env|tox|config"
    r"|local|hidden|te?mp.*|.*cache|.*checkpoints|snakemake|trash.*|apple.*|spotlight.*|fseventsd"
    r"|rproj.*|obsidian|dropbox.*|st(folder|versions)|huggingface))/",
    re.IGNORECASE,
)
_SPLIT = re.compile(
    r"(^|[-_ ])(train|training|test|testing|val|valid|validation|dev)$", re.IGNORECASE
)
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, LZMAError, EOFError)


def folder_members(folder: str) -> Members:
    def visit(path: str, prefix: str, ancestors: frozenset[str]) -> Iterator[tuple[str, Any]]:
        if (real := os.path.realpath(path)) in ancestors:
            raise BurstyError(f"{path}: links to a folder that holds it; remove the link")
        for entry in list(os.scandir(path)):
            if entry.is_dir():
                if not _NOT_DATA.search(f"{entry.name}/"):
                    yield from visit(entry.path, f"{prefix}{entry.name}/", ancestors | {real})
            elif entry.is_file() or _NOT_DATA.search(entry.name):
                yield prefix + entry.name, partial(open_stored, entry.path)
            else:
                raise BurstyError(f"{entry.path}: is a broken link or no regular file; remove it")

    return _data_files(list(visit(folder, "", frozenset())), folder)


def _data_files(entries: list[tuple[str, Any]], name: str) -> Members:
    found: Members = {}
    for stored, open_member in entries:
        path = posixpath.normpath(stored)
        if re.match(r"/|\.\.(/|$)|[A-Za-z]:/", path):
            raise BurstyError(f"{name}: {stored!r} points outside the archive; pack it again")
        if _NOT_DATA.search(path):
            continue
        if hidden := re.match(r"(.*/)?\.[^/]*/", path):
            raise BurstyError(
                f"{name}: cannot tell whether the hidden folder {hidden[0]!r} is data; if it is, "
                "take the dot from its name, and if not, move it out"
            )
        if path in found:
            raise BurstyError(f"{name}: holds {path} twice; pack it again")
        found[path] = open_member
    return dict(sorted(found.items()))


@contextmanager
def archive_members(file: IO[bytes], name: str, kind: str) -> Iterator[Members]:
    """The members of a `zip` or `tar` archive, refused whole if unsafe, damaged or too large."""
    try:
        entries = (_zip_entries if kind == "zip" else _tar_entries)(file, name)
        yield _data_files([(path.replace("\\", "/"), opener) for path, opener in entries], name)
    except (*_DAMAGE, OSError, UnicodeDecodeError, NotImplementedError) as error:
        # A damaged offset makes an invalid seek; a full disk is not the archive's fault.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise BurstyError(
            f"{name}: the {kind} archive is damaged or cut off ({error}); pack or download it again"
        ) from None


@contextmanager
def random_access(stream: io.BufferedReader, name: str) -> Iterator[IO[bytes]]:
    """`stream`, or a temporary copy if it is a pipe or is being unpacked."""
    if isinstance(stream.raw, io.FileIO) and stream.seekable():
        yield stream
        return
    with naming_write_errors(tempfile.gettempdir()), tempfile.TemporaryFile() as copy:
        while block := stream.read(PIECE_BYTES):
            check_unpacked_size(copy.tell() + copy.write(block), name)
        copy.seek(0)
        yield copy


def check_unpacked_size(size: int, name: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise BurstyError(
            f"{name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES / 2**30:g} GiB; "
            "if that is meant, unpack it yourself and give the folder"
        )


def _zip_entries(file: IO[bytes], name: str) -> list[tuple[str, Any]]:
    try:
        # macOS writes UTF-8 names without the flag that says so.
        archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(file)
    files = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    # zipfile never yields more than a member's declared size.
    check_unpacked_size(sum(info.file_size for info in files), name)
    if any(info.flag_bits & 1 for info in files):
        raise BurstyError(f"{name}: has a password; unpack it and give the folder")
    _refuse_links([info.filename for info in files if info.external_attr >> 28 == 0xA], name)
    return [(info.filename, partial(archive.open, info)) for info in files]


def _tar_entries(file: IO[bytes], name: str) -> list[tuple[str, Any]]:
    archive = tarfile.open(fileobj=file, mode="r:")  # noqa: SIM115
    files = [info for info in archive if not info.isdir()]
    check_unpacked_size(sum(info.size for info in files), name)
    # tar stores the second name of a hard-linked file as a link to the first.
    stored = {info.name for info in files if info.isfile()}
    _refuse_links(
        [i.name for i in files if (i.linkname if i.islnk() else i.name) not in stored], name
    )
    # tarfile takes a damaged or missing header for the end of the archive.
    file.seek(archive.offset)
    if set(file.read(PIECE_BYTES)) != {0}:
        raise tarfile.ReadError(f"no header at byte {archive.offset}")
    return [(info.name, partial(archive.extractfile, info)) for info in files]


def _refuse_links(links: list[str], archive: str) -> None:
    if links:
        raise BurstyError(
            f"{archive}: {links[0]!r} is a link or a device, which may point outside the archive; "
            "pack the files themselves"
        )


def class_folders(paths: list[str], name: str, needs_labels: bool) -> dict[str, str]:
    """For each path to read, the first folder in which the paths differ, or ""."""
    folders = {path: path.split("/")[:-1] for path in paths}
    inner = [path for path, parts in folders.items() if parts]
    common = posixpath.commonpath([posixpath.dirname(path) for path in inner]) if inner else ""
    depth = common.count("/") + bool(common)
    deepest = max(map(len, folders.values()), default=0)
    if deepest == depth and len(inner) > 1 and not any(map(suffix_format, inner)):
        # One folder of text files is one class. Any other single folder merely wraps the data.
        depth -= 1
    classes = {path: "".join(parts[depth : depth + 1]) for path, parts in folders.items()}
    names = sorted(set(classes.values()) - {""})
    if not needs_labels or not names:
        return classes
    splits = list(filter(_SPLIT.search, names))
    if len(splits) > 1 and (
        splits == names or "train" in "".join(splits).lower() or deepest > depth + 1
    ):
        raise BurstyError(
            f"{name}: its folders {listing(splits)} are splits, not classes; give a folder that "
            "holds a folder for each class (unpack an archive first)"
        )
    if loose := [path for path, folder in classes.items() if not folder]:
        log.warning("%s: skipped files that are in no class folder: %s", name, listing(loose))
    return {path: folder for path, folder in classes.items() if folder}
