"""Vectors for words, learnt so that the two halves of a document find each other.

Each occurrence of a word falls into one half at random, and a half's vector is the weighted sum
of its words'. The loss is the cross-entropy of picking a half's partner out of a batch, by cosine.
So words that share documents, or keep the same company, come to point the same way.
"""

import numpy as np

from bursty.documents.counts import Counts, document_frequencies
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.runtime.progress import progress

_DIMENSIONS = 96
_TEMPERATURE = 0.5
_FIRST_RATE = 1.5
_BATCH = 256
_VISITS = 250_000
"""Documents to read in all, within the limits on passes."""
_FEWEST_PASSES, _MOST_PASSES = 4, 30
_MOST_REPEATS = 31


def learn_word_vectors(counts: Counts, weights: Array, generator: np.random.Generator) -> Array:
    """[words, dimensions], from whole counts. A word of only one document gets zeros."""
    shared = document_frequencies(counts) > 1
    counts, weights = counts[:, shared], weights[shared]
    counts = counts[np.diff(counts.indptr) > 0]
    learnt = generator.standard_normal((counts.shape[1], _DIMENSIONS), np.float32)
    learnt /= _DIMENSIONS**0.5
    if size := counts.shape[0]:
        passes = np.clip(_VISITS // size, _FEWEST_PASSES, _MOST_PASSES)
        batches = [
            (rows, _FIRST_RATE * (1 - done / passes))
            for done in range(passes)
            for rows in np.array_split(generator.permutation(size), -(-size // _BATCH))
        ]
        for rows, rate in progress(batches, "learning which words go together"):
            _descend(learnt, counts[rows], weights, rate, generator)
    vectors = np.zeros((len(shared), _DIMENSIONS), np.float32)
    vectors[shared] = learnt
    return vectors


def _descend(
    vectors: Array, batch: Counts, weights: Array, rate: float, generator: np.random.Generator
) -> None:
    repeats = np.minimum(batch.data, _MOST_REPEATS).astype(np.uint32)
    coins = generator.integers(0, 1 << _MOST_REPEATS, batch.nnz, np.uint32)
    first = np.bitwise_count(coins >> (_MOST_REPEATS - repeats))
    damped = np.r_[0, 1 + np.log(np.arange(1, _MOST_REPEATS + 1))].astype(np.float32)
    halves = damped[np.stack([first, repeats - first])] * weights[batch.indices]
    sums = np.zeros((2, batch.shape[0], _DIMENSIONS), np.float32)
    _add_words(batch.indptr, batch.indices, halves, vectors, sums)
    _move_words(batch.indptr, batch.indices, halves, vectors, -float(rate) * matching_slope(sums))


def matching_slope(sums: Array) -> Array:
    """The loss's gradient in `sums`, [2, documents, dimensions], times the temperature.

    A document with an empty half adds no term of its own.
    """
    lengths = np.linalg.norm(sums, axis=2, keepdims=True)
    whole = (lengths > 0).all(axis=0)
    lengths[lengths == 0] = 1
    units = sums / lengths
    odds = np.exp(units[0] @ units[1].T / _TEMPERATURE)
    errors = odds / odds.sum(axis=0) + odds / odds.sum(axis=1, keepdims=True)
    errors[np.diag_indices_from(errors)] -= 2
    errors *= whole & whole.T
    slope = np.stack([errors @ units[1], errors.T @ units[0]])
    return np.asarray((slope - units * (slope * units).sum(axis=2, keepdims=True)) / lengths)


@kernel
def _add_words(edges: Array, words: Array, halves: Array, vectors: Array, sums: Array) -> None:
    for row in range(len(edges) - 1):
        for place in range(edges[row], edges[row + 1]):
            for half in range(2):
                weight, word = halves[half, place], words[place]
                if weight:
                    for axis in range(vectors.shape[1]):
                        sums[half, row, axis] += weight * vectors[word, axis]


@kernel
def _move_words(edges: Array, words: Array, halves: Array, vectors: Array, steps: Array) -> None:
    for row in range(len(edges) - 1):
        for place in range(edges[row], edges[row + 1]):
            first, second, word = halves[0, place], halves[1, place], words[place]
            for axis in range(vectors.shape[1]):
                vectors[word, axis] += first * steps[0, row, axis] + second * steps[1, row, axis]
