"""Documents from any input: the format is told here, and each format's module reads it."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from typing import IO, TYPE_CHECKING

from bursty.corpora import records, streams
from bursty.corpora.columns import known_names
from bursty.corpora.document import Document
from bursty.corpora.request import Request, listing, log
from bursty.errors import BurstyError
from bursty.outputs import PathLike

if TYPE_CHECKING:
    from bursty.corpora.members import Members

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], "delimited"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    **dict.fromkeys([".xlsx", ".xlsm", ".ods"], "workbook"),
    **dict.fromkeys([".tar", ".tgz"], "tar"),
    ".parquet": "parquet",
    ".zip": "zip",
}
_UNREADABLE = {b"%PDF-": "a PDF", b"\xd0\xcf\x11\xe0": "an old or locked Office file"}
_SPLIT_FOLDER = re.compile(r"(^|[-_ ])(train|training|test|testing|val|valid|validation|dev)$")


def stream_documents(
    path: PathLike,
    *,
    encoding: str = "utf-8",
    text_column: str | None = None,
    label_column: str | None = None,
) -> Iterator[Document]:
    """Every document of `path` ("-" is standard input), a long text file in several pieces."""
    return _read(path, Request(encoding, text_column, label_column), lines=False)


def read_labelled(
    path: PathLike,
    *,
    encoding: str = "utf-8",
    text_column: str | None = None,
    label_column: str | None = None,
) -> list[Document]:
    """Whole documents, each with a label."""
    request = Request(encoding, text_column, label_column, needs_labels=True)
    documents = _whole(_read(path, request, lines=False), path)
    spellings: dict[str, list[str]] = {}
    for label in sorted({str(document.label) for document in documents}):
        spellings.setdefault(" ".join(label.casefold().split()), []).append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            log.warning(
                "%s: the labels %s are separate classes; if they are one, spell them alike",
                *(streams.display_name(path), listing(alike)),
            )
    return documents


def read_unlabelled(
    path: PathLike,
    *,
    encoding: str = "utf-8",
    text_column: str | None = None,
    label_column: str | None = None,
) -> list[Document]:
    """Rows, the files of a folder, or the lines of one text file; with their labels, if any."""
    return _whole(_read(path, Request(encoding, text_column, label_column), lines=True), path)


def require_classes(documents: Sequence[Document], path: PathLike, smallest: int = 1) -> None:
    """Refuse documents of one class only, or with a class of fewer than `smallest`."""
    name = streams.display_name(path)
    sizes = Counter(document.label for document in documents)
    if len(sizes) < 2:
        raise BurstyError(
            f"{name}: has only one class, {listing(list(sizes))}; a classifier needs two or more. "
            "Check the labels, or name their column with --label-column"
        )
    if small := [label for label, size in sizes.items() if size < smallest]:
        example = next(document.name for document in documents if document.label == small[0])
        raise BurstyError(
            f"{name}: too few documents to test {listing(small)} (see {example}); a class needs "
            f"{smallest}. Correct the label, add documents, or remove the class"
        )


def _whole(pieces: Iterable[Document], path: PathLike) -> list[Document]:
    documents = []
    parts: list[str] = []
    for piece in pieces:
        if piece.continues:
            parts.append(piece.text)
            continue
        documents.append(piece._replace(text="".join([*parts, piece.text])) if parts else piece)
        parts = []
    if empty := [document.name for document in documents if _is_blank(document.text)]:
        name = streams.display_name(path)
        log.warning("%s: kept documents that have no text: %s", name, listing(empty, 3))
    return documents


def _is_blank(text: str) -> bool:
    return not text or text.isspace()


def _read(path: PathLike, request: Request, lines: bool) -> Iterator[Document]:
    name = streams.display_name(path)
    documents = _path_documents(path, name, request, lines)
    # Nothing is yielded before the first text, so that an empty input gives no output.
    blank = []
    for document in documents:
        blank.append(document)
        if not _is_blank(document.text):
            break
    else:
        raise BurstyError(f"{name}: is empty, with no text in it; check that it is the right input")
    yield from chain(blank, documents)


def _path_documents(path: PathLike, name: str, request: Request, lines: bool) -> Iterator[Document]:
    if path != "-" and os.path.isdir(path):
        from bursty.corpora.members import folder_members

        yield from _tree_documents(folder_members(name), name, request, lines, packed=False)
    else:
        with streams.open_stored(path) as stream:
            yield from _file_documents(stream, name, request, lines)


def _file_documents(
    stream: IO[bytes],
    name: str,
    request: Request,
    lines: bool,
    *,
    packed: bool = False,
    in_class: bool = False,
) -> Iterator[Document]:
    head, stream = streams.decompressed(stream, name)
    if not head:
        yield Document("", name=name)
        return
    kind = _stored_format(head, name)
    if kind in ("zip", "tar"):
        if packed:
            raise BurstyError(f"{name}: is an archive in an archive; unpack the outer one")
        yield from _archive_documents(stream, name, kind, request, lines)
        return
    pieces = streams.decode_lines(stream, name, request.encoding)
    if kind is None:
        first = next(pieces, "")
        pieces = chain([first], pieces)
        kind = "text" if in_class and not request.names_columns else _text_format(first, request)
    if kind == "text":
        if request.needs_labels and not _is_blank(first):
            raise BurstyError(
                f"{name}: has no labels; give a table with a column of labels, a folder per "
                "class, or lines that start with __label__NAME"
            )
        yield from _text_documents(pieces, name, lines)
    elif kind == "json":
        yield from records.json_documents(pieces, name, request)
    elif kind == "fasttext":
        if request.names_columns:
            raise BurstyError(f"{name}: __label__ lines have no columns; leave that option out")
        yield from records.fasttext_documents(pieces, name, request)
    else:
        from bursty.corpora import tables

        if kind == "delimited":
            yield from tables.delimited_documents(pieces, name, request)
        elif kind == "parquet":
            yield from tables.parquet_documents(stream, name, request)
        else:
            yield from tables.workbook_documents(stream, name, request)


def _stored_format(head: bytes, name: str) -> str | None:
    """The format that a file's signature or else its name shows."""
    named = _named_format(name)
    for signature, what in _UNREADABLE.items():
        if head.startswith(signature):
            raise BurstyError(f"{name}: is {what}; save it as text, CSV or xlsx")
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    return "workbook" if named == "workbook" else streams.archive_kind(head) or named


def _named_format(name: str) -> str | None:
    stem, suffix = os.path.splitext(name.lower())
    if suffix in streams.COMPRESSION_SUFFIXES:
        suffix = os.path.splitext(stem)[1]
    return _FORMAT_OF_SUFFIX.get(suffix)


def _text_format(start: str, request: Request) -> str:
    """The format of a file whose name says nothing, from its first lines."""
    top = [line for line in start[:100_000].split("\n", 30)[:30] if line.strip()]
    if not top:
        return "text"
    if "__label__" in start[:100_000] and any(map(records.FASTTEXT_LABEL.match, top)):
        return "fasttext"
    if "__label__" in top[0] and all(map(records.FASTTEXT_LABEL.search, top)):
        return "fasttext"
    if top[0].lstrip()[0] == "{" and records.is_json_object(start.lstrip().partition("\n")[0]):
        return "json"
    header = [cell.strip(' "') for cell in re.split("[\t,;|]", top[0][:2000])]
    if request.names_columns or (known_names(header, request) == 2 and len(header) < 100):
        return "delimited"
    separated = any(2 * sum(mark in line for line in top) > len(top) for mark in "\t,;|")
    return "delimited" if request.needs_labels and separated else "text"


def _text_documents(pieces: Iterator[str], name: str, lines: bool) -> Iterator[Document]:
    if lines:
        for number, line in records.numbered_lines(pieces):
            yield Document(line, name=f"{name}:{number}")
        return
    piece = next(pieces, "")
    for following in pieces:
        yield Document(piece, name=name, continues=True)
        piece = following
    yield Document(piece, name=name)


def _archive_documents(
    stream: IO[bytes], name: str, kind: str, request: Request, lines: bool
) -> Iterator[Document]:
    from bursty.corpora import members, tables

    with members.random_access(stream, name) if kind == "zip" else nullcontext(stream) as file:
        with members.archive_members(file, name, kind) as files:
            if "[Content_Types].xml" not in files:
                size = 0
                for document in _tree_documents(files, name, request, lines, packed=True):
                    # A compressed file in the archive can outgrow its declared size.
                    members.check_unpacked_size(size := size + len(document.text), name)
                    yield document
                return
        file.seek(0)
        yield from tables.workbook_documents(file, name, request)


def _tree_documents(
    files: "Members", name: str, request: Request, lines: bool, packed: bool
) -> Iterator[Document]:
    """The documents of a folder or archive. A file's class is the folder it lies under."""
    classes = _class_folders(list(files), name, request.needs_labels)
    for path, folder in classes.items():
        # A name that is not UTF-8 could not be printed or saved.
        member = os.fsencode(os.path.join(name, path)).decode(errors="backslashreplace")
        own = request._replace(needs_labels=False) if folder else request
        label = request.label(folder, member) if folder else None
        with files[path]() as stream:
            for document in _file_documents(
                stream, member, own, lines and len(files) == 1, packed=packed, in_class=bool(folder)
            ):
                if label and document.label is None:
                    document = document._replace(label=label)
                request.label(document.label or "", document.name)
                yield document


def _class_folders(paths: list[str], name: str, needs_labels: bool) -> dict[str, str]:
    """For each path to read, the first folder in which the paths differ, or ""."""
    folders = {path: path.split("/")[:-1] for path in paths}
    nested = ["/".join(parts) for parts in folders.values() if parts]
    common = posixpath.commonpath(nested) if nested else ""
    depth = common.count("/") + 1 if common else 0
    inner = [path for path, parts in folders.items() if parts]
    if set(nested) == {common} and len(inner) > 1 and not any(map(_named_format, inner)):
        # One folder of text files is one class. Any other single folder merely wraps the data.
        depth -= 1
    classes = {path: "".join(parts[depth : depth + 1]) for path, parts in folders.items()}
    names = sorted(set(classes.values()) - {""})
    if not needs_labels or not names:
        return classes
    if any(len(parts) > depth + 1 for parts in folders.values()):
        if sum(bool(_SPLIT_FOLDER.search(folder.lower())) for folder in names) > 1:
            raise BurstyError(
                f"{name}: its folders {listing(names)} are splits, not classes; "
                "give one of those folders (unpack an archive first)"
            )
        log.info("%s: the classes are %s, each with its subfolders", name, listing(names))
    if loose := [path for path, folder in classes.items() if not folder]:
        log.warning("%s: skipped files that are in no class folder: %s", name, listing(loose))
    return {path: folder for path, folder in classes.items() if folder}
