"""Finding words among the sorted children of trie nodes.

Every 16th word is copied to a small array of fences, every 16th of those to a smaller one, and
so on. One vector comparison a tier then narrows a range 16-fold, mostly from the cache.
"""

from typing import NamedTuple

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel
from bursty.runtime.machine import bit_length, count_below, prefetch, unpredictable
from bursty.runtime.workspace import Workspace, blocks_of

MISSING = -1
TILE = 256
"""Searches that advance together, so that their memory loads overlap."""
SEARCH_SCRATCH = 3 * TILE

_LANES = 16
_TIERS = 8
_FENCES_AT_ONCE = 1 << 16


class SortedWords(NamedTuple):
    """Runs of sorted words, ready to be searched."""

    words: Array
    fences: Array

    def children(self, starts: Array, parents: Array, wanted: Array, offset: int = 0) -> Array:
        """Each parent's child by `wanted`, counted from `words[offset]`; or MISSING."""
        found = np.empty(len(parents), np.int32)
        parents, wanted = (np.require(array, np.int32, ["C", "W"]) for array in (parents, wanted))
        _search(starts, self, offset, parents, wanted, found)
        return found


def with_fences(words: Array, workspace: Workspace | None = None) -> SortedWords:
    fences = np.zeros(2 * (len(words) // _LANES + 2 * _TIERS), np.int32)
    samples = words
    for tier in range(1, _TIERS):
        source = samples[::_LANES]
        samples = fences[_tier_start.py_func(len(words), tier) :][: len(source)]  # type: ignore[attr-defined]
        for block in blocks_of(len(source), _FENCES_AT_ONCE):
            samples[block] = source[block]
            if workspace:
                workspace.release()
    return SortedWords(words, fences)


@inline
def _tier_start(n_words: int, tier: int) -> int:
    return (n_words >> 4 * tier) + 2 * (_TIERS - tier)


@kernel
def _search(
    starts: Array, index: SortedWords, offset: int, parents: Array, wanted: Array, found: Array
) -> None:
    scratch = np.empty(SEARCH_SCRATCH, np.int64)
    for first in range(0, len(parents), TILE):
        tile, sought = parents[first : first + TILE], wanted[first:]
        narrow(starts, index, offset, tile, sought, scratch)
        for query in range(len(tile)):
            found[first + query] = locate(index.words, offset, query, sought[query], scratch)


@inline
def narrow(
    starts: Array, index: SortedWords, offset: int, parents: Array, wanted: Array, scratch: Array
) -> None:
    """Leave each of up to TILE queries at most 16 candidates, from `words[scratch[query]]`."""
    words, fences = index
    lows, highs, wide = scratch, scratch[TILE:], scratch[2 * TILE :]
    for parent in parents:
        prefetch(starts, parent)
    n_wide = np.uint64(0)
    for query in range(len(parents)):
        is_node = np.uint64(parents[query] >= 0)
        parent = np.uint64(max(parents[query], 0))
        low, high = offset + starts[parent], offset + starts[parent + is_node]
        lows[query], highs[query] = low, high
        prefetch(words, low)
        prefetch(words, min(high, low + _LANES) - 1)
        wide[n_wide] = query
        n_wide += np.uint64(high - low > _LANES)
    while n_wide:
        searching, n_wide = wide[:n_wide], np.uint64(0)
        for number in searching:
            place = np.uint64(number)
            low, high = _one_tier(index, lows[place], highs[place], wanted[place])
            lows[place], highs[place] = low, high
            is_wide = high - low > _LANES
            prefetch(words, unpredictable(is_wide, offset, low))
            prefetch(fences, _tier_start(len(words), 1) + (low >> 4) * is_wide + 1)
            wide[n_wide] = number
            n_wide += np.uint64(high - low > _LANES)


@inline
def _one_tier(index: SortedWords, low: int, high: int, word: int) -> tuple[int, int]:
    """The part between two fences, of a range of over 16 words, where `word` belongs."""
    words, fences = index
    tier = bit_length(high - low - 1) - 1 >> 2
    shift, start = 4 * tier, _tier_start(len(words), tier)
    first = low >> shift
    below, equal = count_below(fences, start + first + 1, (high - 1 >> shift) - first, word)
    first += below + equal
    return max(low, first << shift), min(high, first + 1 << shift)


@inline
def narrow_one(index: SortedWords, low: int, high: int, word: int) -> tuple[int, int]:
    """One search alone: at most 16 of `words[low:high]`, among which `word` would be."""
    while high - low > _LANES:
        low, high = _one_tier(index, low, high, word)
    return low, high


@inline
def locate(words: Array, offset: int, query: int, word: int, scratch: Array) -> int:
    """The answer to one query that `narrow` has prepared."""
    low = scratch[np.uint64(query)]
    below, equal = count_below(words, low, scratch[np.uint64(TILE + query)] - low, word)
    return unpredictable(equal > 0, low + below - offset, np.int64(MISSING))  # type: ignore[no-any-return]
