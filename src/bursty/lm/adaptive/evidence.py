"""From counts to evidence: how far an urn moves the odds of a decision from those of its base."""

from typing import NamedTuple

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel

_THRESHOLDS = tuple(np.float32(count) for count in (1e-3, 0.15, 0.5, 1.5, 4, 12, 50))
LEVELS = len(_THRESHOLDS) + 1
GRADES = LEVELS**2
"""A grade is the level of the left count and that of the right; 0 means no counts."""
URN_FEATURES = ("one urn for all words", "an urn for this decision")
"""Those that `weigh` gives."""
_ONE = np.float32(1)
_TINY = np.float32(1e-20)


class Evidence(NamedTuple):
    """All that the mixer knows, a row per decision."""

    features: Array
    """float32 [rows, features]: log odds ratios, the n-gram's log-odds first."""
    gates: Array
    """uint32 [rows, gates]"""
    grades: Array
    """uint8 [rows, pairs of features]"""


@inline
def level_of(count: float | np.float32) -> int:
    level = 0
    for threshold in _THRESHOLDS:
        level += int(count > threshold)
    return level


@kernel
def weigh(
    counts: Array, first: Array, base: Array, strength: np.float32, ratios: Array, grades: Array
) -> Array:
    """Draw from a Polya urn, (count + a x base) / (total + a), in two ways.

    `counts` is [3, rows]: left, right, and what discounting took from them, which adds to
    `strength` to make a. `base` and the result are [4, rows]: the mass of the left and right
    branch in one urn over all words, then their shares in an urn for this decision alone.
    Fills `ratios` [2, rows] with each urn's odds over its base's, and `grades` with the counts'.
    """
    rows = counts.shape[1]
    drawn = np.empty((4, rows), np.float32)
    weight, scale = np.empty(rows, np.float32), np.empty(rows, np.float32)
    for event in range(len(first) - 1):
        root = first[event]
        a = strength + counts[2, root]
        inverse = _ONE / (a + counts[0, root] + counts[1, root])
        for row in range(np.uint64(root), np.uint64(first[event + 1])):
            weight[row], scale[row] = a, inverse
    for row in range(rows):
        left = counts[0, row] + weight[row] * base[0, row]
        right = counts[1, row] + weight[row] * base[1, row]
        drawn[0, row], drawn[1, row] = left * scale[row] + _TINY, right * scale[row] + _TINY
        ratios[0, row] = (right / base[1, row]) / (left / base[0, row])
    for row in range(rows):
        a = _ONE + counts[2, row]
        left, right = counts[0, row] + a * base[2, row], counts[1, row] + a * base[3, row]
        inverse = _ONE / (left + right)
        drawn[2, row], drawn[3, row] = left * inverse + _TINY, right * inverse + _TINY
        ratios[1, row] = (right / base[3, row]) / (left / base[2, row])
    for row in range(rows):
        grades[row] = level_of(counts[0, row]) * LEVELS + level_of(counts[1, row])
    return drawn


def as_base(masses: Array) -> Array:
    """A `base` for `weigh`, from the masses [2, rows] of the two branches."""
    masses = np.maximum(masses, _TINY, dtype=np.float32)
    return np.concatenate([masses, masses / (masses[0] + masses[1])])


@kernel
def by_row(columns: Array) -> Array:
    """The transpose, a tile at a time, which is several times as fast as NumPy's."""
    width, rows = columns.shape
    turned = np.empty((rows, width), columns.dtype)
    for tile in range(0, rows, 64):
        for column in range(width):
            for row in range(np.uint64(tile), np.uint64(min(tile + 64, rows))):
                turned[row, column] = columns[column, row]
    return turned
