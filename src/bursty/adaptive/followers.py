"""Which words followed a context in the training text, counted under any branch of the tree.

A context's followers are sorted by leaf, so a branch is a range of them, and its count is a
difference of running totals. Contexts are found by hash; the odd false match is one more
noisy count to the mixer, and cannot disturb the sum to 1.
"""

from typing import NamedTuple

import numpy as np

from bursty.adaptive.decisions import Decisions, Shape
from bursty.arrays import Array
from bursty.jit import inline, kernel
from bursty.machine import prefetch

_DISCOUNT = 0.75


class Followers(NamedTuple):
    buckets: Array
    """[2 ** k + 1]: where the keys start whose context has these top k bits of hash."""
    keys: Array
    """uint32: more bits of the hash, and then the follower's leaf."""
    running: Array
    """uint32 [keys + 1]: the total count of the keys before."""


def count_followers(hashes: Array, leaves: Array, leaf_bits: int) -> Followers:
    """Tabulate the tokens at `leaves`, each seen in the context of that hash."""
    bucket_bits = max(len(hashes).bit_length() - 3, 1)
    entries = hashes >> np.uint64(32 - bucket_bits + leaf_bits) << np.uint64(leaf_bits)
    entries |= leaves.astype(np.uint64)
    entries.sort()
    return Followers(*_tabulate(entries, bucket_bits))


@kernel
def _tabulate(entries: Array, bucket_bits: int) -> tuple[Array, Array, Array]:
    distinct = 1
    for i in range(1, len(entries)):
        distinct += entries[i] != entries[i - 1]
    buckets = np.zeros((1 << bucket_bits) + 1, np.uint32)
    keys, running = np.zeros(distinct, np.uint32), np.zeros(distinct + 1, np.uint32)
    key = -1
    for i, entry in enumerate(entries):
        if i == 0 or entry != entries[i - 1]:
            key += 1
            keys[key] = np.uint32(entry)
            buckets[np.int64(entry >> np.uint64(32)) + 1] += 1
        running[key + 1] = i + 1
    for bucket in range(1, len(buckets)):
        buckets[bucket] += buckets[bucket - 1]
    return buckets, keys, running


def follower_counts(table: Followers, hashes: Array, leaf_bits: int, decisions: Decisions) -> Array:
    """Counts for `evidence.weigh`, less a discount for each distinct follower."""
    bucket_bits = (len(table.buckets) - 1).bit_length() - 1
    ranges, stems = _find(table.buckets, table.keys, hashes, bucket_bits, leaf_bits)
    return _count(table.keys, table.running, ranges, stems, decisions.shape)


@inline
def first_at_least(keys: Array, low: int, high: int, key: int) -> int:
    """Binary search of `keys[low:high]`, written so that it compiles without branches."""
    size = high - low
    if size == 0:
        return low
    while size > 1:
        half = size >> 1
        low += half * (keys[np.uint64(low + half - 1)] < key)
        size -= half
    return int(low + (keys[np.uint64(low)] < key))


@kernel
def _find(
    buckets: Array, keys: Array, hashes: Array, bucket_bits: int, leaf_bits: int
) -> tuple[Array, Array]:
    """Each context's range of keys, and what its keys hold beside the leaf."""
    ranges, stems = np.zeros((len(hashes), 2), np.int64), np.zeros(len(hashes), np.int64)
    for event, hashed in enumerate(hashes):
        entry = np.int64(hashed >> np.uint64(32 - bucket_bits + leaf_bits)) << leaf_bits
        stems[event] = entry & 0xFFFFFFFF
        ranges[event, 0], ranges[event, 1] = buckets[entry >> 32], buckets[(entry >> 32) + 1]
        prefetch(keys, ranges[event, 0])
    for event, stem in enumerate(stems):
        low = first_at_least(keys, ranges[event, 0], ranges[event, 1], stem)
        high = first_at_least(keys, low, ranges[event, 1], stem + (1 << leaf_bits))
        ranges[event, 0], ranges[event, 1] = low, high
    return ranges, stems


@kernel
def _count(keys: Array, running: Array, ranges: Array, stems: Array, shape: Shape) -> Array:
    first, middle, branch = shape
    counts = np.zeros((3, len(middle)), np.float32)
    bounds = np.zeros((len(middle), 3), np.uint32)
    for event, stem in enumerate(stems):
        prefetch(running, ranges[min(event + 4, len(stems) - 1), 0])
        low, high = ranges[event, 0], ranges[event, 1]
        if low == high:
            continue
        for row in range(first[event], first[event + 1]):
            if row > first[event]:
                parent, side = branch[row] >> 1, branch[row] & 1
                low, high = np.int64(bounds[parent, side]), np.int64(bounds[parent, side + 1])
            if low < high:
                cut = first_at_least(keys, low, high, stem + middle[row])
                bounds[row, 0], bounds[row, 1], bounds[row, 2] = low, cut, high
                counts[0, row] = np.float32(running[cut] - running[low]) - _DISCOUNT * (cut - low)
                counts[1, row] = np.float32(running[high] - running[cut]) - _DISCOUNT * (high - cut)
                counts[2, row] = _DISCOUNT * (high - low)
    return counts
