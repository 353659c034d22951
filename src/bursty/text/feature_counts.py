"""Many texts' counts of one family of features."""

from typing import NamedTuple

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel
from bursty.runtime.machine import prefetch
from bursty.text.features import (
    RUNS_OF_2,
    WORDS,
    list_keys,
    merge_repeats,
    most_keys,
    place_ends,
    read_characters,
    read_words,
    scratch_for,
)


class FeatureCounts(NamedTuple):
    """A matrix of texts by features in CSR form. Features are numbered as they first occur."""

    edges: Array
    features: Array
    counts: Array
    lengths: Array
    """How many occurrences each text has."""
    keys: Array
    """Each feature's key."""
    first_places: Array
    """For words only: the start and end of each one's first occurrence, [features, 2]."""


@kernel
def count_features(content: Array, starts: Array, alphabet: Array, family: int) -> FeatureCounts:
    scratch, n_texts = scratch_for(starts), len(starts) - 1
    room = 0
    for row in range(n_texts):
        room += most_keys(family, starts[row + 1] - starts[row])
    # Room that is never written takes no memory.
    features, counts = np.empty(room, np.int32), np.empty(room, np.uint8)
    edges, lengths = np.zeros(n_texts + 1, np.int64), np.zeros(n_texts, np.int64)
    keys, slots, n_features = np.empty(0, np.uint64), np.zeros(2, np.int32), 0
    firsts, placed = np.empty((0, 2), np.int64), 0
    for row in range(n_texts):
        text = content[starts[row] : starts[row + 1] - 1]
        n_words = read_words(text, alphabet, scratch) if family < RUNS_OF_2 else 0
        n_characters = read_characters(text, alphabet, scratch) if family >= RUNS_OF_2 else 0
        lengths[row] = list_keys(family, n_words, n_characters, scratch)
        found = scratch.keys[: merge_repeats(lengths[row], scratch)]
        if n_features + len(found) > len(keys):
            keys, slots = _grown(keys[:n_features], n_features + len(found))
            firsts = np.concatenate(
                (firsts[:placed], np.empty((len(keys) if family == WORDS else 0, 2), np.int64))
            )
        edges[row + 1] = edges[row] + len(found)
        n_features = _number(found, keys, slots, n_features, features[edges[row] :])
        own = counts[edges[row] :]
        for i in range(len(found)):
            own[i] = scratch.counts[i]
        for i in range(len(found) if family == WORDS else 0):
            if features[edges[row] + i] == placed:
                start, end = place_ends(scratch.places[i])
                firsts[placed, 0], firsts[placed, 1] = starts[row] + start, starts[row] + end
                placed += 1
    size, keys = edges[n_texts], keys[:n_features].copy()
    return FeatureCounts(edges, features[:size], counts[:size], lengths, keys, firsts[:placed])


@inline
def _number(found: Array, keys: Array, slots: Array, n_features: int, numbers: Array) -> int:
    """Give `numbers` to the keys `found`, adding new ones. A slot holds a number plus 1."""
    mask = np.uint64(len(slots) - 1)
    for key in found:
        prefetch(slots, key & mask)
    for key in found:
        prefetch(keys, slots[key & mask] - 1)
    for i in range(len(found)):
        key = found[i]
        home = key & mask
        while slots[home] and keys[np.uint64(slots[home] - 1)] != key:
            home = home + np.uint64(1) & mask
        if not slots[home]:
            keys[n_features] = key
            n_features += 1
            slots[home] = n_features
        numbers[i] = slots[home] - 1
    return n_features


@kernel
def _grown(old: Array, needed: int) -> tuple[Array, Array]:
    capacity = 1 << 14
    while capacity < needed:
        capacity *= 2
    keys, slots = np.empty(capacity, np.uint64), np.zeros(4 * capacity, np.int32)
    numbers, done = np.empty(256, np.int32), 0
    while done < len(old):
        done = _number(old[done : done + len(numbers)], keys, slots, done, numbers)
    return keys, slots
