"""Lines of output from columns of strings, without a Python object for each cell."""

from collections.abc import Sequence

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.text.interning import spans_of
from bursty.text.spans import Spans

_NUMBER_BYTES = 24
_MINUS, _POINT, _DIGIT_0 = b"-.0"


def column_of(strings: Sequence[str], codes: Array) -> Spans:
    """Row i is `strings[codes[i]]`."""
    return spans_of(each.encode(errors="replace") for each in strings).pick(codes)


def formatted(template: str, integers: Array) -> Spans:
    """`template % integer` for each."""
    distinct, codes = np.unique(integers, return_inverse=True)
    return column_of([template % each for each in distinct.tolist()], codes)


def six_decimals(values: Array, infinite: bytes) -> Spans:
    """`"%.6f"` of each float64 under 10^12 in size; `infinite` for one that is not finite."""
    buffer = np.empty(len(infinite) + _NUMBER_BYTES * len(values), np.uint8)
    buffer[: len(infinite)] = list(infinite)
    starts, ends = np.zeros(len(values), np.int64), np.full(len(values), len(infinite))
    _write_backwards(values, buffer, starts, ends)
    buffer.flags.writeable = False
    return Spans(buffer, starts, ends)


@kernel
def _write_backwards(values: Array, buffer: Array, starts: Array, ends: Array) -> None:
    at, ten = len(buffer), np.uint64(10)
    for row in range(len(values)):
        if not abs(values[row]) < 1e12:
            continue
        ends[row], digits, place = at, np.uint64(np.rint(abs(values[row]) * 1e6)), 0
        while digits or place <= 6:
            if place == 6:
                at -= 1
                buffer[np.uint64(at)] = _POINT
            at -= 1
            buffer[np.uint64(at)] = _DIGIT_0 + np.int64(digits % ten)
            digits, place = digits // ten, place + 1
        buffer[np.uint64(at - 1)] = _MINUS
        starts[row] = at = at - np.signbit(values[row])


def joined(columns: Sequence[Spans | bytes]) -> memoryview:
    """Row after row, each being its cells with nothing between. Bytes are alike in every row."""
    sizes = sum(len(c) if isinstance(c, bytes) else c.ends - c.starts for c in columns)
    cursors, text = np.cumsum(sizes) - sizes, np.empty(np.sum(sizes), np.uint8)
    for column in columns:
        if isinstance(column, bytes):
            _copy_cells(spans_of([column]), 0, cursors, text)
        else:
            _copy_cells(column, 1, cursors, text)
    return text.data


def strings_of(tokens: Spans) -> list[str]:
    return str(joined([tokens, b"\n"]), "utf-8").split("\n")[:-1]


@kernel
def _copy_cells(column: Spans, stride: int, cursors: Array, text: Array) -> None:
    buffer, starts, ends = column
    for row in range(len(cursors)):
        cell = np.uint64(row * stride)
        source, target, size = (
            np.uint64(starts[cell]),
            np.uint64(cursors[row]),
            ends[cell] - starts[cell],
        )
        for at in range(size):
            text[target + np.uint64(at)] = buffer[source + np.uint64(at)]
        cursors[row] += size
