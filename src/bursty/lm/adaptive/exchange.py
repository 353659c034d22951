"""Word classes by the exchange algorithm (Kneser and Ney, 1993)."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel

_PASSES = 6


class _Company(NamedTuple):
    """What one word stands beside, by side."""

    beside: Array
    """[side, class]"""
    totals: Array
    repeats: int
    """Of the word straight after itself."""


@kernel
def entropy_terms(largest: int) -> Array:
    """n log n for n from 0 to `largest`: a log-likelihood of counts is a sum of these."""
    terms = np.zeros(largest + 1)
    for n in range(2, largest + 1):
        terms[n] = n * np.log(n)
    return terms


def word_classes(
    bigrams: sparse.csr_array, sizes: tuple[int, ...], rng: np.random.Generator
) -> Array:
    """Classes that locally maximise the class bigram's likelihood: int32 [len(sizes), words].

    `bigrams[v, w]` counts w after v. Each size starts from a random split of the size before.
    """
    before = bigrams.T.tocsr()
    commonest_first = np.argsort(-bigrams.sum(axis=1), kind="stable")
    terms = entropy_terms(2 * int(bigrams.sum()))
    classes, previous_size = np.zeros(bigrams.shape[0], np.int32), 1
    found = []
    for size in sizes:
        parts = size // previous_size
        classes = classes * parts + rng.integers(parts, size=len(classes), dtype=np.int32)
        members = membership(classes, size)
        pairs = (members.T @ bigrams @ members).toarray().astype(np.int32)
        neighbours = (kernel_rows(bigrams), kernel_rows(before))
        both_ways = np.ascontiguousarray(np.stack([pairs.T, pairs]))
        for _ in range(_PASSES):
            _exchange(neighbours, commonest_first, classes, both_ways, terms)
        found.append(classes)
        previous_size = size
    return np.stack(found)


def membership(classes: Array, size: int) -> sparse.csr_array:
    """[words, size], 1 where the word is in the class."""
    rows = np.arange(len(classes) + 1)
    return sparse.csr_array((np.ones_like(classes), classes, rows), shape=(len(classes), size))


def kernel_rows(matrix: sparse.csr_array) -> tuple[Array, Array, Array]:
    """(row starts, columns, counts), in the one set of types that the kernels are compiled for."""
    starts, columns, counts = matrix.indptr, matrix.indices, matrix.data
    return starts.astype(np.int64), columns.astype(np.uint32), counts.astype(np.int32)


@kernel
def _exchange(
    neighbours: tuple[tuple[Array, Array, Array], ...],
    words: Array,
    classes: Array,
    pairs: Array,
    terms: Array,
) -> None:
    """Move each word in turn to its best class.

    Side 0 is what follows and side 1 what precedes; `pairs[side, c, k]` counts class c on that
    side of class k, so that the loop over candidates k reads memory in order.
    """
    size = pairs.shape[1]
    totals = np.zeros((2, size), np.int64)
    for side in range(2):
        for c in range(size):
            for k in range(size):
                totals[side, k] += pairs[side, c, k]
    beside = np.zeros((2, size), np.int32)
    count = np.zeros(2, np.int64)
    gain = np.zeros(size)
    for word in words:
        repeats = 0
        for side in range(2):
            starts, columns, counts = neighbours[side]
            count[side] = 0
            for c in range(size):
                beside[side, c] = 0
            for entry in range(starts[word], starts[word + 1]):
                count[side] += counts[entry]
                if columns[entry] == word:
                    repeats = counts[entry]
                else:
                    beside[side, classes[columns[entry]]] += counts[entry]
        best, company = classes[word], _Company(beside, count, repeats)
        _add_word(pairs, totals, company, best, -1)
        for k in range(size):
            # The cell of class k beside itself takes from both sides at once.
            own, after, before = pairs[0, k, k], beside[0, k], beside[1, k]
            gain[k] = (terms[own + after + before + repeats] - terms[own + after]) - (
                terms[own + before] - terms[own]
            )
        for side in range(2):
            for k in range(size):
                gain[k] -= terms[totals[side, k] + count[side]] - terms[totals[side, k]]
            for c in range(size):
                added = beside[side, c]
                if added:
                    row = pairs[side, c]
                    for k in range(size):
                        gain[k] += terms[np.uint32(row[k] + added)] - terms[np.uint32(row[k])]
        for k in range(size):
            if gain[k] > gain[best] + 1e-7:
                best = k
        classes[word] = best
        _add_word(pairs, totals, company, best, 1)


@kernel
def _add_word(pairs: Array, totals: Array, company: _Company, k: int, sign: int) -> None:
    beside, count, repeats = company
    for side in range(2):
        totals[side, k] += sign * count[side]
        pairs[side, k, k] += sign * repeats
        for c in range(pairs.shape[1]):
            if beside[side, c]:
                pairs[side, c, k] += sign * beside[side, c]
                pairs[1 - side, k, c] += sign * beside[side, c]
