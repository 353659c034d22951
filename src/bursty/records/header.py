"""Where a table starts, and whether its first row is a header."""

import re
from collections.abc import Sequence
from statistics import median_low

from bursty.records.cells import Column, columns_of, has_words, kind_of, plain_name
from bursty.records.columns import ID_NAMES, LABEL_NAMES, TEXT_NAMES
from bursty.records.document import Reading

TITLE_ROWS = 30

# These mark a header too, but are too vague to choose a column by.
_OTHER_NAMES = (
    *("feedback", "remark", "response", "answer", "question", "query", "prompt", "note", "post"),
    *("title", "headline", "summary", "phrase", "utterance", "transcript", "input", "line"),
)
_USUAL = re.compile(
    rf"(\w+_)?({'|'.join([*TEXT_NAMES, *LABEL_NAMES, *ID_NAMES, *_OTHER_NAMES])})s?"
)

Rows = Sequence[Sequence[str]]


def _asked_for(reading: Reading) -> set[str]:
    names = [*reading.text_column, reading.label_column]
    names += [*reading.remembered.text, reading.remembered.label] if reading.remembered else []
    return {plain_name(name) for name in names if name and not name.isdecimal()}


def known_names(cells: Sequence[str], reading: Reading) -> int:
    asked = _asked_for(reading)
    return sum(name in asked or bool(_USUAL.fullmatch(name)) for name in map(plain_name, cells))


def title_rows(rows: Rows, reading: Reading) -> int:
    """How many of the first rows are narrower than the table."""
    places = [[k for k, cell in enumerate(cells, 1) if cell.strip()] for cells in rows[:100]]
    width = median_low(filled[-1] for filled in places)
    for k, filled in enumerate(places[:TITLE_ROWS]):
        names = known_names(rows[k], reading)
        is_widest = all(len(above) < len(filled) for above in places[:k])
        if is_widest and names and (names > 1 or filled[-1] >= width):
            return k
    spans = (k for k, filled in enumerate(places) if filled[-1] >= width > 1 and len(filled) > 1)
    return next(spans, 0)


def is_header(rows: Rows, reading: Reading) -> bool | None:
    """Whether the first of `rows` names the columns. None if it could be either."""
    first = [cell.strip() for cell in rows[0]]
    names, known = set(map(plain_name, first)), known_names(first, reading)
    if names & _asked_for(reading) or (known > 1 and "text" in names):
        return True
    below = [row for row in rows[1:] if row != rows[0]]
    # A title that is as wide as the table would pass for its header.
    if any(known < known_names(row, reading) == len(row) for row in below[:TITLE_ROWS]):
        return None
    pairs = [pair for pair in zip(first, columns_of(below, len(first)), strict=True) if pair[0]]
    alike = sum(_is_like(*pair) for pair in pairs)
    unlike = sum(_is_unlike(*pair) for pair in pairs)
    if not alike:
        return True if known or unlike > 1 else None
    # pandas numbers the columns that have no name.
    if unlike or (known and alike < len(pairs)) or first == list(map(str, range(len(first)))):
        return None
    return False


def _is_like(cell: str, column: Column) -> bool:
    """A form heads its columns with questions, so a question is no sign of data."""
    is_sentence = has_words(cell, 4) and not cell.endswith(("?", ":"))
    return column.could_hold(cell) or (is_sentence and (column.mostly("prose") or not column.cells))


def _is_unlike(cell: str, column: Column) -> bool:
    """Whether it is of a kind that its column seldom has, or a new value where few are."""
    if cell in column.counts or not column.cells:
        return False
    kind = kind_of(cell)
    if column.mostly("prose") and kind != "prose":
        return True
    once = sum(count == 1 for count in column.counts.values())
    is_closed = column.repeats and not column.is_prose and once <= max(1, len(column.cells) / 4)
    return (
        is_closed
        or (kind != "number" and column.mostly("number"))
        or (kind != "prose" and not column.kinds[kind])
    )
