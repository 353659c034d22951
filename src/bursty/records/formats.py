"""An input's format: from the setting, the suffix, or a mark that can be nothing else.

How the lines look may be a reason to stop, but never makes plain text anything else.
"""

import os
import re

from bursty.records.cells import most
from bursty.records.delimited import fits
from bursty.records.document import Reading
from bursty.records.json_records import is_object
from bursty.records.lines import FASTTEXT_LABEL
from bursty.runtime.errors import BurstyError, NeedsSetting, Remedy
from bursty.runtime.streams import COMPRESSION_SUFFIXES

_FORMAT_OF_SUFFIX = {
    **{f".{name}": name for name in ("csv", "tsv", "jsonl", "json", "parquet", "zip", "tar")},
    **{".tab": "tsv", ".ndjson": "jsonl", ".tgz": "tar"},
    **dict.fromkeys([".xlsx", ".xlsm", ".ods"], "zip"),
}
_UNREADABLE = {b"%PDF-": "a PDF", b"\xd0\xcf\x11\xe0": "an old or locked Office file"}
_MODEL = re.compile(rb"\x89bursty\n|(\s*#.*\n)*\s*\\data\\\s+ngram +1 *=")
_ARRAY = re.compile(r'\s*\[\s*\{\s*"[^"]*"\s*:')
_LINE = re.compile(r"\S[^\r\n]*")
_GLUED = re.compile(r'"?__label__[^\s,;|]+[,;|"]\S')
_ID = re.compile(r"(\S*\d\S*)(\s+[^\s\d]|\s*$)")
_COUNT = re.compile(r"[^\t]+\t\d+")
_PLAIN = Remedy("format", "text", "if it is plain text")


def suffix_format(name: str) -> str | None:
    stem, suffix = os.path.splitext(name.lower())
    return _FORMAT_OF_SUFFIX.get(
        os.path.splitext(stem)[1] if suffix in COMPRESSION_SUFFIXES else suffix
    )


def binary_format(head: bytes, name: str) -> str | None:
    """`parquet`, `zip` or `tar`, if a file's first bytes show it."""
    for signature, what in _UNREADABLE.items():
        if head.startswith(signature):
            raise BurstyError(f"{name}: is {what}; save it as text, CSV or xlsx")
    if _MODEL.match(head):
        raise BurstyError(f"{name}: is a model, where text is needed; check the arguments' order")
    return "parquet" if head.startswith(b"PAR1\x15") else archive_kind(head)


def archive_kind(head: bytes) -> str | None:
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    return "tar" if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257] else None


def text_format(start: str, name: str, reading: Reading) -> str:
    """The format of a file that begins with `start`, when no setting gives it."""
    named = suffix_format(name)
    top = [line[0] for line, _ in zip(_LINE.finditer(start), range(30), strict=False)]
    if named in ("jsonl", "json") or not top:
        return named or "text"
    if most(map(_GLUED.match, top)):
        if named or reading.wants_table:
            return named or "csv"
        raise NeedsSetting(
            f"{name}: a separator joins each __label__ to the next word",
            Remedy("format", "csv", "if it is a table"),
            Remedy("format", "fasttext", "if the labels are so spelt"),
        )
    marked = list(map(FASTTEXT_LABEL.match, top))
    if named:
        return "fasttext" if marked[0] and most(marked) and not reading.wants_table else named
    if most(marked) or all(map(FASTTEXT_LABEL.search, top)) or (marked[0] and reading.needs_labels):
        return "tsv" if reading.wants_table and "\t" in top[0] else "fasttext"
    if _ARRAY.match(start) or is_object(top[0]) or most(map(is_object, top)):
        return "jsonl"
    if reading.wants_table:
        return "csv"
    if all(map(_COUNT.fullmatch, top)) and any(line.startswith("<s>") for line in top):
        raise NeedsSetting(
            f"{name}: every line ends in a tab and a number",
            *(Remedy("format", "counts", "if they are n-gram counts"), _PLAIN),
        )
    for fit in fits(start[:20_000], reading):
        kind, is_even = "tsv" if fit.separator == "\t" else "csv", all(fit.regular[:-1])
        has_header = fit.is_named and fit.is_regular
        # Plain text has no labels, so where they are needed a table is the only reading.
        if reading.needs_labels and (has_header or (kind == "tsv" and is_even)):
            return kind
        is_bare = len(fit.regular) > 3 and not fit.is_spaced and not fit.has_title
        if has_header or (is_even and is_bare and fit.separator in top[0].strip()):
            raise NeedsSetting(
                f"{name}: has no table's suffix, but its lines are rows cut at {fit.separator!r}",
                *(Remedy("format", kind, "if it is a table"), _PLAIN),
            )
    ids = {found[1] for found in map(_ID.match, top) if found}
    if len(ids) == len(top) > 2 and most(len(line.split(maxsplit=1)) > 1 for line in top):
        raise NeedsSetting(
            f"{name}: every line opens with a different word that has digits in it",
            *(Remedy("format", "kaldi", "if those are ids"), _PLAIN),
        )
    return "text"
