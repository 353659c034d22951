"""Telling how an input is laid out, from its signature, its name or its first lines."""

import os
import posixpath
import re

from bursty.corpora import records, streams
from bursty.corpora.columns import known_names
from bursty.corpora.request import Request, listing, log
from bursty.errors import BurstyError

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], "table"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "JSON"),
    **dict.fromkeys([".xlsx", ".xlsm", ".ods"], "workbook"),
    **dict.fromkeys([".tar", ".tgz"], "tar"),
    ".parquet": "parquet",
    ".zip": "zip",
}
_UNREADABLE = {b"%PDF-": "a PDF", b"\xd0\xcf\x11\xe0": "an old or locked Office file"}
_SPLIT_FOLDER = re.compile(r"(^|[-_ ])(train|training|test|testing|val|valid|validation|dev)$")


def stored_format(head: bytes, name: str) -> str | None:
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


def text_format(start: str, request: Request) -> str:
    """The format of a file whose name says nothing, from its first lines."""
    top = [line for line in start[:100_000].split("\n", 30)[:30] if line.strip()]
    if not top:
        return "text"
    if "__label__" in start[:100_000] and any(map(records.FASTTEXT_LABEL.match, top)):
        return "fastText"
    if "__label__" in top[0] and all(map(records.FASTTEXT_LABEL.search, top)):
        return "fastText"
    if top[0].lstrip()[0] == "{" and records.is_json_object(start.lstrip().partition("\n")[0]):
        return "JSON"
    if re.match(r'\s*\[\s*\{\s*"[^"]*"\s*:', start):
        return "JSON"
    header = [cell.strip(' "') for cell in re.split("[\t,;|]", top[0][:2000])]
    if request.names_columns or (known_names(header, request) == 2 and len(header) < 100):
        return "table"
    separated = any(2 * sum(mark in line for line in top) > len(top) for mark in "\t,;|")
    return "table" if request.needs_labels and separated else "text"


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
