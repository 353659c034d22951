"""The formats with a line to an item: plain text, fastText's, Kaldi's and SRILM's counts."""

import re
from collections.abc import Iterable, Iterator

from bursty.records.document import COUNTS, LABELLED, PAUSE, Document, Layout, Reading
from bursty.records.labels import clean_labels
from bursty.records.tables import PAUSED, Row
from bursty.runtime.errors import BurstyError
from bursty.runtime.streams import unix_lines

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_UTTERANCES = Layout("values", ("id", "text"))


def numbered_lines(pieces: Iterable[str]) -> Iterator[Row]:
    """The lines that are not blank, numbered as an editor does."""
    first = 1
    for piece in pieces:
        if not piece:
            yield PAUSED
            continue
        lines = unix_lines(piece).removesuffix("\n").split("\n")
        yield from (row for row in enumerate(lines, first) if row[1] and not row[1].isspace())
        first += len(lines)


def text_documents(pieces: Iterable[str], name: str, reading: Reading) -> Iterator[Document]:
    if reading.by_line:
        for number, line in numbered_lines(pieces):
            yield Document(line.strip(), None, f"{name}:{number}") if number else PAUSE
        return
    held = ""
    for piece in pieces:
        if held:
            yield Document(held, name=name, continues=True)
        if not (held := unix_lines(piece)):
            yield PAUSE
    yield Document(held, name=name)


def count_documents(pieces: Iterable[str], name: str, reading: Reading) -> Iterator[Document]:
    if not reading.takes_counts:
        raise BurstyError(f"{name}: counts can only train a plain n-gram model; give text here")
    return (piece._replace(layout=COUNTS) for piece in text_documents(pieces, name, reading))


def fasttext_documents(pieces: Iterable[str], name: str, reading: Reading) -> Iterator[Document]:
    for number, line in numbered_lines(pieces):
        if not number:
            yield PAUSE
            continue
        # Stopping at the only label spares a scan of the whole text.
        parts = FASTTEXT_LABEL.split(line, maxsplit=line.count("__label__") == 1)
        label, several = clean_labels(parts[1::2], f"{name}: line {number}", reading)
        text, place = "".join(parts[::2]).strip(), f"{name}:{number}"
        record = place, " ".join(parts[1::2]) or None, text
        yield Document(text, label, place, False, None, record, LABELLED, several)


def kaldi_documents(pieces: Iterable[str], name: str, _reading: Reading) -> Iterator[Document]:
    for number, line in numbered_lines(pieces):
        if not number:
            yield PAUSE
            continue
        record = [*line.strip().split(maxsplit=1), ""][:2]
        yield Document(record[1], None, f"{name}:{number}", False, None, record, _UTTERANCES)
