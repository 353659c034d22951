"""Topics: groups of words that come in the same passages."""

import numpy as np
from scipy import sparse

from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.runtime.matrices import dot

TOPICS = 64
_PASSAGE = 200
_ITERATIONS = 25
_FLOOR = np.float32(1e-9)


def fit_topics(words: Array, size: int, rng: np.random.Generator) -> Array:
    """Expected counts [size, TOPICS] of `words` by topic: EM on passages (Hofmann's pLSA)."""
    passages = np.arange(len(words)) // _PASSAGE
    shape = (len(words) // _PASSAGE + 1, size)
    counts = sparse.csr_array((np.ones(len(words), np.float32), (passages, words)), shape=shape)
    by_word = rng.gamma(4, size=(size, TOPICS)).astype(np.float32)
    by_passage = rng.gamma(4, size=(shape[0], TOPICS)).astype(np.float32)
    rows = np.repeat(np.arange(shape[0]), np.diff(counts.indptr))
    columns, ratios = counts.indices.astype(np.int64), counts.copy()
    for _ in range(_ITERATIONS):
        by_word = by_word / (by_word.sum(axis=0) + _FLOOR) + _FLOOR
        by_passage += np.float32(0.01)
        ratios.data = counts.data / _dot_rows(by_passage, rows, by_word, columns)
        by_word, by_passage = by_word * (ratios.T @ by_passage), by_passage * (ratios @ by_word)
    return by_word


def shares_and_lifts(by_word: Array) -> tuple[Array, Array]:
    """p(topic), and p(word | topic) / p(word) shrunk toward 1, from `fit_topics`."""
    totals = by_word.sum(axis=0) + np.float32(1e-3)
    shares = totals / totals.sum()
    return shares, (by_word / shares + 1) / (by_word.sum(axis=1, keepdims=True) + 1)


@kernel
def _dot_rows(a: Array, a_rows: Array, b: Array, b_rows: Array) -> Array:
    products = np.zeros(len(a_rows), np.float32)
    for i in range(len(products)):
        products[i] = dot(a[a_rows[i]], b[b_rows[i]])
    return products
