"""Narrowing sorted lists of leaves down the tree, to the part of each list under each branch."""

import numpy as np

from bursty.lm.adaptive.decisions import Decisions
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel


def branch_ranges(
    keys: Array, lists: Array, stems: Array, decisions: Decisions
) -> tuple[Array, Array]:
    """The rows under which some leaf of their event's list lies, and their bounds [rows, 3].

    Event e's list is `keys[lists[e, 0]:lists[e, 1]]`, each key being `stems[e]` plus a leaf.
    A row's left branch has the keys from bound 0 to bound 1, its right branch those from 1 to 2.
    """
    return _branch_ranges(keys, lists, stems, decisions.first, decisions.middle, decisions.below)


@kernel
def _branch_ranges(
    keys: Array, lists: Array, stems: Array, first: Array, middle: Array, below: Array
) -> tuple[Array, Array]:
    """A depth at a time, and all its binary searches in step, so that their loads overlap.

    The queues grow by adding a condition, since no processor could predict a branch on it.
    """
    one, most = np.uint64(1), len(middle) + 1
    rows, bounds = np.empty(most, np.uint32), np.empty((most, 3), np.uint32)
    own_stems, sought = np.empty(most, np.uint32), np.empty(most, np.uint32)
    sizes, searching = np.empty(most, np.uint32), np.empty(most, np.uint32)
    begin = end = np.uint64(0)
    for event in range(len(lists)):
        rows[end], own_stems[end] = first[event], stems[event]
        bounds[end, 0], bounds[end, 2] = lists[event, 0], lists[event, 1]
        end += np.uint64(lists[event, 0] < lists[event, 1])
    while begin < end:
        busy = np.uint64(0)
        for i in range(begin, end):
            sought[i] = own_stems[i] + middle[rows[i]]
            bounds[i, 1], sizes[i] = bounds[i, 0], bounds[i, 2] - bounds[i, 0]
            searching[busy] = i
            busy += np.uint64(sizes[i] > 1)
        while busy:
            count, busy = busy, np.uint64(0)
            for j in range(count):
                search = searching[j]
                low, half = np.uint64(bounds[search, 1]), np.uint64(sizes[search]) >> one
                is_after = np.uint64(keys[low + half - one] < sought[search])
                bounds[search, 1] = low + half * is_after
                sizes[search] -= half
                searching[busy] = search
                busy += np.uint64(sizes[search] > 1)
        grown = end
        for i in range(begin, end):
            bounds[i, 1] += np.uint32(keys[bounds[i, 1]] < sought[i])
            for side in range(2):
                child, low, high = below[rows[i], side], bounds[i, side], bounds[i, side + 1]
                rows[grown], own_stems[grown] = child, own_stems[i]
                bounds[grown, 0], bounds[grown, 2] = low, high
                grown += np.uint64((child >= 0) & (low < high))
        begin, end = end, grown
    return rows[:end], bounds[:end]


@inline
def first_at_least(keys: Array, low: int, high: int, key: np.int64) -> int:
    if low == high or keys[low] >= key:
        return low
    if keys[high - 1] < key:
        return high
    while high - low > 1:
        half = (low + high) >> 1
        low, high = (half, high) if keys[half] < key else (low, half)
    return high
