"""Lines of output from columns of strings, without a Python object for each cell."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.text.interning import spans_of
from bursty.text.spans import Spans


class Coded(NamedTuple):
    """A column whose row i is `strings[codes[i]]`."""

    strings: Sequence[str]
    codes: Array

    def tolist(self) -> list[str]:
        return list(map(self.strings.__getitem__, self.codes.tolist()))

    def spans(self) -> Spans:
        return spans_of(each.encode(errors="replace") for each in self.strings).pick(self.codes)


def formatted(template: str, integers: Array) -> Coded:
    """`template % integer` for each."""
    distinct, codes = np.unique(integers, return_inverse=True)
    return Coded([template % each for each in distinct.tolist()], codes)


def six_decimals(values: Array, infinite: str) -> list[Coded]:
    """Columns that spell `"%.6f"` of each value; `infinite` is the spelling of -inf."""
    is_finite = np.isfinite(values)
    millionths = np.rint(np.abs(np.where(is_finite, values, 0), dtype=np.float64) * 1e6)
    whole, fraction = np.divmod(millionths.astype(np.int64), 10**6)
    starts = [f"{sign}{n}." for n in range(whole.max(initial=0) + 1) for sign in ("", "-")]
    digits = [*(f"{n:03}" for n in range(1000)), ""]
    return [
        Coded([*starts, infinite], np.where(is_finite, 2 * whole + np.signbit(values), -1)),
        *(Coded(digits, np.where(is_finite, part, -1)) for part in np.divmod(fraction, 1000)),
    ]


def joined(columns: Iterable[Spans]) -> bytes:
    """Row after row, each being its cells with nothing between them."""
    columns = list(columns)
    sizes = np.sum([column.ends - column.starts for column in columns], axis=0)
    cursors, text = np.cumsum(sizes) - sizes, np.empty(sizes.sum(), np.uint8)
    for column in columns:
        _copy_cells(column, cursors, text)
    return text.tobytes()


@kernel
def _copy_cells(column: Spans, cursors: Array, text: Array) -> None:
    buffer, starts, ends = column
    for row in range(len(cursors)):
        source, target = np.uint64(starts[row]), np.uint64(cursors[row])
        for at in range(np.uint64(ends[row] - starts[row])):
            text[target + np.uint64(at)] = buffer[source + np.uint64(at)]
        cursors[row] += ends[row] - starts[row]
