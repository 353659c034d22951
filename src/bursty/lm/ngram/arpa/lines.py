"""Parsing the n-gram lines of an ARPA file."""

import math
from typing import NamedTuple

import numpy as np

from bursty.lm.ngram.arpa.writer import POWERS_OF_TEN
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel
from bursty.text.spans import BLANKS, Spans, split

_NEWLINE, _MINUS, _POINT, _DIGIT_0 = b"\n-.0"
_ROUNDING = 1e-4  # IRSTLM writes a probability of 1 as slightly more
_LARGEST = 1e6


class BadLine(Exception):
    """A fault at a line, counted from the start of the text that was parsed."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)
        self.line, self.problem = line, problem


class Entries(NamedTuple):
    words: Spans
    """Of all entries, one after another."""
    values: Array
    """[entry, 2]: log10 probability and back-off weight."""
    lines: Array
    n_lines: int

    def fault(self, entry: int, problem: str) -> BadLine:
        return BadLine(int(self.lines[entry]), problem)


def field_text(spans: Spans, field: int) -> str:
    return spans.buffer[spans.starts[field] : spans.ends[field]].tobytes().decode()[:60]


def parse_entries(text: bytes, order: int) -> Entries:
    """Lines of a probability, `order` words and perhaps a weight."""
    fields = split(text, BLANKS)
    most = len(fields.starts) // (order + 1)
    words = Spans(fields.buffer, np.empty(most * order, np.int64), np.empty(most * order, np.int64))
    values, places = np.empty((most, 2), np.float32), np.empty((most, 2), np.int64)
    size, n_lines, odd = _parse(fields, order, words, values, places)
    if odd:
        raise BadLine(
            n_lines,
            f"has {odd} fields, where a {order}-gram has a probability, {order} words and "
            "perhaps a back-off weight",
        )
    entries = Entries(words.pick(slice(size * order)), values[:size], places[:size, 0], n_lines)
    # Plain decimals are done; exponents, infinities and mistakes are rare enough for Python.
    for flat in np.flatnonzero(np.isnan(entries.values.reshape(-1))).tolist():
        entry, is_weight = divmod(flat, 2)
        spelt = field_text(fields, places[entry, 1] + is_weight * (order + 1))
        try:
            value = float(spelt)
        except ValueError:
            value = math.nan
        if not value <= (_LARGEST if is_weight else _ROUNDING) or "_" in spelt:
            kind = "back-off weight" if is_weight else "probability"
            raise entries.fault(entry, f"{spelt!r} is not the log10 of a {kind}")
        values[entry, is_weight] = (
            -math.inf if value < -_LARGEST else value if is_weight else min(value, 0)
        )
    return entries


@kernel
def _parse(
    fields: Spans, order: int, words: Spans, values: Array, places: Array
) -> tuple[int, int, int]:
    """Returns the entries, the lines, and the field count of a line that stopped the parse."""
    (buffer, starts, ends), (_, word_starts, word_ends) = fields, words
    size = line = first = 0
    while first < len(starts):
        last = first
        while last < len(starts) and buffer[np.uint64(starts[np.uint64(last)])] != _NEWLINE:
            last += 1
        count = last - first
        if count:
            if not order < count <= order + 2:
                return size, line, count
            probability = _decimal(buffer, starts[first], ends[first])
            values[size, 0] = probability if probability <= 0 else math.nan
            has_weight = count > order + 1
            values[size, 1] = (
                _decimal(buffer, starts[last - 1], ends[last - 1]) if has_weight else 0
            )
            places[size, 0], places[size, 1] = line, first
            for word in range(order):
                target, source = np.uint64(size * order + word), np.uint64(first + 1 + word)
                word_starts[target], word_ends[target] = starts[source], ends[source]
            size += 1
        line += last < len(starts)
        first = last + 1
    return size, line, 0


@inline
def _decimal(buffer: Array, start: int, end: int) -> float:
    """The value of [-]digits[.digits]; NaN for any other spelling."""
    negative = buffer[np.uint64(start)] == _MINUS
    start += negative
    digits, point = 0, end - 1
    for at in range(start, end):
        digit = np.int64(buffer[np.uint64(at)]) - _DIGIT_0
        if 0 <= digit <= 9:
            digits = digits * 10 + digit  # type: ignore[assignment]
        elif digit == _POINT - _DIGIT_0 and point == end - 1 and start < at < end - 1:
            point = at
        else:
            return math.nan
    if not 0 < end - start <= 18 or point - start > 5:
        return math.nan
    value = digits / POWERS_OF_TEN[end - 1 - point]
    return -value if negative else value  # type: ignore[no-any-return]
