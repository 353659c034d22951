"""Documents from JSON records and from fastText's `__label__` lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from bursty.records.columns import choose_columns, plain_name
from bursty.records.document import Document
from bursty.records.request import Request, listing, log
from bursty.runtime.errors import BurstyError
from bursty.runtime.streams import unix_lines

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")

_Record: TypeAlias = tuple[int, Any, str]
"""Its number, its value, and the line it was."""

# Numbers stay as they were written, so that the labels 1.0 and 1.50 survive.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_SAMPLE_RECORDS = 100
_ARRAY_START = 100_000
_ABSENT = object()


def numbered_lines(pieces: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered as an editor does."""
    lines = chain.from_iterable(piece.removesuffix("\n").split("\n") for piece in pieces)
    return ((n, line) for n, line in enumerate(lines, 1) if line and not line.isspace())


def starts_json(start: str) -> bool:
    """Whether a file that begins so has a record on its first line, or is an array of them."""
    start = start.lstrip()
    if not re.match(r'\{|\[\s*\{\s*"[^"]*"\s*:', start):
        return False
    is_array = start[0] == "["
    part = start[:_ARRAY_START] if is_array else start.partition("\n")[0]
    try:
        return not part[_DECODER.raw_decode(part)[1] :].strip()
    except (ValueError, RecursionError):
        # An array may well end beyond this part.
        return is_array


def fasttext_documents(pieces: Iterable[str], name: str, request: Request) -> Iterator[Document]:
    for number, line in numbered_lines(pieces):
        place = f"{name}: line {number}"
        parts = FASTTEXT_LABEL.split(line) if line.count("__label__") > 1 else _split_once(line)
        labels = list(dict.fromkeys(parts[1::2]))
        if len(labels) > 1 and request.needs_labels:
            raise BurstyError(
                f"{place} has the labels {listing(labels)}; a document has one class, so keep one"
            )
        label = request.label(labels[0] if len(labels) == 1 else "", place)
        yield Document("".join(parts[::2]).strip(), label, f"{name}:{number}")


def _split_once(line: str) -> list[str]:
    # Stopping at the first label spares a scan of the whole text.
    return FASTTEXT_LABEL.split(line, maxsplit=1)


def json_documents(pieces: Iterator[str], name: str, request: Request) -> Iterator[Document]:
    """JSON Lines, streamed; or one JSON array of records, read whole."""
    first = next(pieces, "")
    pieces = chain([first], pieces)
    if re.match(r"\s*\[", first):
        values = _parse("".join(pieces), name, 1)
        array = ((n, v, json.dumps(v, ensure_ascii=False)) for n, v in enumerate(values, 1))
        return _documents(array, name, "record", request)
    lines = ((n, _parse(line, name, n), line) for n, line in numbered_lines(pieces))
    return _documents(lines, name, "line", request)


def _parse(text: str, name: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise BurstyError(
            f"{name}: line {line + error.lineno - 1} is not valid JSON ({error.msg}, column "
            f"{error.colno}); write one whole record to a line"
        ) from None
    except RecursionError:
        raise BurstyError(f"{name}: line {line} is nested too deeply; flatten it") from None


def _documents(
    records: Iterator[_Record], name: str, unit: str, request: Request
) -> Iterator[Document]:
    head = list(islice(records, _SAMPLE_RECORDS))
    if not head:
        return
    objects = [_as_object(value, f"{name}: {unit} {number}") for number, value, _ in head]
    keys = list({plain_name(key): key for record in objects[::-1] for key in record}.values())
    sample = [[v if isinstance(v := r.get(key), str) else "" for key in keys] for r in objects]
    columns = choose_columns(keys, sample, name, request)
    text_key = keys[columns.text]
    label_key = None if columns.label is None else keys[columns.label]
    warned = False
    for number, record, line in chain(head, records):
        text = record.get(text_key) if type(record) is dict else None
        if type(text) is not str:
            text = _field(record, text_key, f"{name}: {unit} {number}", required=True)
        label = None
        if label_key is not None:
            place = f"{name}: {unit} {number}"
            label = request.label(_label(record, label_key, place, request), place)
        if not text.isascii() and _has_surrogate(text):
            text = _SURROGATE.sub("\ufffd", text)
            if not warned:
                warned = True
                log.warning(
                    "%s: from %s %d on, half a surrogate pair is read as U+FFFD", name, unit, number
                )
        yield Document(unix_lines(text), label, f"{name}:{number}", False, None, line)


def _has_surrogate(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def _as_object(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BurstyError(f'{place} is not a JSON object; write each as {{"text": "..."}}')
    return value


def _label(record: dict[str, Any], key: str, place: str, request: Request) -> str:
    value = record.get(key)
    if isinstance(value, list | dict) and not request.needs_labels:
        return ""
    label = value if isinstance(value, str) else _field(record, key, place, required=False)
    if not label.isascii() and _has_surrogate(label):
        raise BurstyError(f"{place} has half a surrogate pair in its label; correct the escape")
    return label


def _field(record: Any, key: str, place: str, required: bool) -> str:
    """The slow way, for a key in another case and for a value that is not a string."""
    fields = {plain_name(name): value for name, value in _as_object(record, place).items()}
    value = fields.get(plain_name(key), _ABSENT)
    if value is _ABSENT and required:
        raise BurstyError(f"{place} has no field {key!r}; add it, or remove the record")
    if isinstance(value, list | dict):
        raise BurstyError(f"{place} has several values in {key!r}; it must be one string")
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else ""
