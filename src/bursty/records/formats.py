"""Telling how an input is laid out, from its signature, its name or its first lines."""

import csv
import io
import os
import posixpath
import re
from collections.abc import Iterable
from itertools import islice

from bursty.records import json_records as records
from bursty.records.columns import known_names
from bursty.records.delimited import DELIMITERS
from bursty.records.request import Request, listing, log
from bursty.runtime import streams
from bursty.runtime.errors import BurstyError

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], "table"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "JSON"),
    **dict.fromkeys([".xlsx", ".xlsm", ".ods"], "workbook"),
    **dict.fromkeys([".tar", ".tgz"], "tar"),
    ".parquet": "parquet",
    ".zip": "zip",
}
_UNREADABLE = {b"%PDF-": "a PDF", b"\xd0\xcf\x11\xe0": "an old or locked Office file"}
_MODEL = re.compile(rb"\x89bursty\n|(\s*#.*\n)*\s*\\data\\\s+ngram +1 *=")
_RECORD = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*')
_START_CHARACTERS = 100_000
_TOP_LINES = 30
_TELLING_ROWS = 5
_SPLIT_FOLDER = re.compile(r"(^|[-_ ])(train|training|test|testing|val|valid|validation|dev)$")


def stored_format(head: bytes, name: str) -> str | None:
    """The format that a file's signature or else its name shows."""
    named = _named_format(name)
    for signature, what in _UNREADABLE.items():
        if head.startswith(signature):
            raise BurstyError(f"{name}: is {what}; save it as text, CSV or xlsx")
    if _MODEL.match(head):
        raise BurstyError(f"{name}: is a model, where text is needed; check the arguments' order")
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    return "workbook" if named == "workbook" else streams.archive_kind(head) or named


def _named_format(name: str) -> str | None:
    stem, suffix = os.path.splitext(name.lower())
    if suffix in streams.COMPRESSION_SUFFIXES:
        suffix = os.path.splitext(stem)[1]
    return _FORMAT_OF_SUFFIX.get(suffix)


def text_format(start: str, name: str, request: Request) -> str:
    """The format of a file whose name says nothing, from its first lines.

    Prose may quote any format, so one line decides only if the caller expects records.
    """
    is_json, start = records.starts_json(start), start[:_START_CHARACTERS]
    top = [line for line in start.split("\n", _TOP_LINES)[:_TOP_LINES] if line.strip()]
    if not top:
        return "text"
    enough = any if request.needs_labels or request.names_columns else _most
    if "__label__" in start:
        if enough(map(records.FASTTEXT_LABEL.match, top)):
            return "fastText"
        if all(map(records.FASTTEXT_LABEL.search, top)):
            return "fastText"
    if is_json and (top[0].lstrip()[0] == "[" or enough(line.lstrip()[0] == "{" for line in top)):
        return "JSON"
    # Even under a stray first line, which the reader will then name.
    if len(top) > 2 and _most(map(_RECORD.fullmatch, top)):
        return "JSON"
    if request.names_columns:
        return "table"
    if request.needs_labels and any(_most(mark in line for line in top) for mark in DELIMITERS):
        return "table"
    return "table" if _has_header(start, top, name, request) else "text"


def _most(tests: Iterable[object]) -> bool:
    passed = list(map(bool, tests))
    return 2 * sum(passed) > len(passed)


def _has_header(start: str, top: list[str], name: str, request: Request) -> bool:
    """Whether a row names columns that the rows below it have."""
    for mark in DELIMITERS:
        if not any(mark in line for line in top):
            continue
        reader = csv.reader(io.StringIO(start), delimiter=mark, skipinitialspace=True)
        table = list(islice(filter(None, reader), _TOP_LINES))
        if len(start) == _START_CHARACTERS and len(table) > 1:
            table.pop()  # It may be cut off.
        known = [known_names(row, request) if 1 < len(row) < 100 else 0 for row in table]
        # Both names together also mark a header under a title.
        first = known.index(2) if 2 in known else 0
        header, *rows = table[first:]
        fits = [len(row) == len(header) for row in rows]
        regular = len(header) > 1 and all(fits)
        if known[first] == 2 and (request.needs_labels or _most(fits)):
            return True
        if known == [2] or (known[first] and regular and rows):
            return True
        if regular and len(rows) >= _TELLING_ROWS and not request.needs_labels:
            log.warning(
                "%s: read as plain text, though it looks like a table; if it is one, give "
                "--text-column",
                name,
            )
            break
    return False


def class_folders(paths: list[str], name: str, needs_labels: bool) -> dict[str, str]:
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
    deeper = any(len(parts) > depth + 1 for parts in folders.values())
    splits = [folder for folder in names if _SPLIT_FOLDER.search(folder.lower())]
    if len(splits) > 1 and (deeper or all(map(_named_format, inner))):
        raise BurstyError(
            f"{name}: its folders {listing(splits)} are splits, not classes; "
            "give one of those folders (unpack an archive first)"
        )
    if deeper:
        log.info("%s: the classes are %s, each with its subfolders", name, listing(names))
    if loose := [path for path, folder in classes.items() if not folder]:
        log.warning("%s: skipped files that are in no class folder: %s", name, listing(loose))
    return {path: folder for path, folder in classes.items() if folder}
