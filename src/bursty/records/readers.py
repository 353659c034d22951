"""Documents from any input: the format is told here, and each format's module reads it."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from typing import IO, TYPE_CHECKING

from bursty.records import json_records as records
from bursty.records.columns import plain_name
from bursty.records.delimited import delimited_documents
from bursty.records.document import Document
from bursty.records.formats import class_folders, stored_format, text_format
from bursty.records.request import Request, listing, log
from bursty.runtime import streams
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike

if TYPE_CHECKING:
    from bursty.records.members import Members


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
        spellings.setdefault(_loose_spelling(label), []).append(label)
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


def _loose_spelling(label: str) -> str:
    return plain_name(unicodedata.normalize("NFKC", label)).rstrip(".")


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
        state = f"all its {len(blank)} documents are empty" if len(blank) > 1 else "is empty"
        raise BurstyError(
            f"{name}: {state}, with no text to read; check that it is the right input"
        )
    yield from chain(blank, documents)


def _path_documents(path: PathLike, name: str, request: Request, lines: bool) -> Iterator[Document]:
    if path != "-" and os.path.isdir(path):
        from bursty.records.members import folder_members

        files = folder_members(os.fspath(path))
        yield from _tree_documents(files, name, request, lines, packed=False)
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
    kind = stored_format(head, name)
    if kind in ("zip", "tar"):
        if packed:
            raise BurstyError(f"{name}: is an archive in an archive; unpack the outer one")
        yield from _archive_documents(stream, name, kind, request, lines)
        return
    pieces = streams.decode_lines(stream, name, request.encoding)
    if kind is None:
        first = next(pieces, "")
        pieces = chain([first], pieces)
        is_document = in_class and not request.names_columns
        kind = "text" if is_document else text_format(first, name, request)
        if kind != "text" and not (request.needs_labels or request.names_columns):
            log.info("%s: read as %s records, going by its first lines", name, kind)
    if kind == "text":
        if request.needs_labels and not _is_blank(first):
            raise BurstyError(
                f"{name}: has no labels; give a table with a column of labels, a folder per "
                "class, or lines that start with __label__NAME"
            )
        yield from _text_documents(pieces, name, lines)
    elif kind == "JSON":
        yield from records.json_documents(pieces, name, request)
    elif kind == "fastText":
        if request.names_columns:
            raise BurstyError(f"{name}: __label__ lines have no columns; leave that option out")
        yield from records.fasttext_documents(pieces, name, request)
    elif kind == "table":
        yield from delimited_documents(pieces, name, request)
    else:
        from bursty.records.binary_tables import parquet_documents, workbook_documents

        read = parquet_documents if kind == "parquet" else workbook_documents
        yield from read(stream, name, request)


def _text_documents(pieces: Iterator[str], name: str, lines: bool) -> Iterator[Document]:
    if lines:
        for number, line in records.numbered_lines(pieces):
            yield Document(line.strip(), name=f"{name}:{number}")
        return
    piece = next(pieces, "")
    for following in pieces:
        yield Document(piece, name=name, continues=True)
        piece = following
    yield Document(piece, name=name)


def _archive_documents(
    stream: IO[bytes], name: str, kind: str, request: Request, lines: bool
) -> Iterator[Document]:
    from bursty.records import binary_tables, members

    with members.random_access(stream, name) if kind == "zip" else nullcontext(stream) as file:
        with members.archive_members(file, name, kind) as files:
            if "[Content_Types].xml" not in files:
                size = 0
                for document in _tree_documents(files, name, request, lines, packed=True):
                    # A compressed file in the archive can outgrow its declared size.
                    members.check_unpacked_size(size := size + len(document.text), name)
                    yield document
                return
            if not any(path.startswith("xl/") for path in files):
                raise BurstyError(f"{name}: is an Office document; save it as plain text")
        file.seek(0)
        yield from binary_tables.workbook_documents(file, name, request)


def _tree_documents(
    files: "Members", name: str, request: Request, lines: bool, packed: bool
) -> Iterator[Document]:
    """The documents of a folder or archive. A file's class is the folder it lies under."""
    classes = class_folders(list(files), name, request.needs_labels)
    # An archive of one file stands for that file; a folder's files are documents, however few.
    lines = lines and packed and len(files) == 1
    for path, folder in classes.items():
        member = streams.printable(os.path.join(name, path))
        own = request._replace(needs_labels=False) if folder else request
        label = request.label(streams.printable(folder), member) if folder else None
        with files[path]() as stream:
            for document in _file_documents(
                stream, member, own, lines, packed=packed, in_class=bool(folder)
            ):
                if label and document.label is None:
                    document = document._replace(label=label)
                request.label(document.label or "", document.name)
                yield document
