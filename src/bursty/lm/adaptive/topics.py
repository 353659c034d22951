"""A mixture of topics, whose proportions follow the document."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from bursty.lm.adaptive.decisions import Decisions
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel

TOPICS = 64
_PASSAGE = 200
_ITERATIONS = 25
_KEPT = np.float32(np.exp(-1 / 25))
"""Of what earlier rare words said about the topic, at each new one."""
_PRIOR_WORDS = np.float32(2)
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


class Topics(NamedTuple):
    shares: Array
    """p(topic)"""
    word_lifts: Array
    """[words, TOPICS]: p(word | topic) / p(word)"""
    branch_lifts: Array
    """[nodes, 2, TOPICS]: the same for each branch of the tree."""


class TopicUrn:
    """An urn of topics: each rare word adds its posterior over them."""

    def __init__(self) -> None:
        self._balls = np.zeros(TOPICS, np.float32)

    def read(
        self,
        topics: Topics,
        words: Array,
        is_rare: Array,
        opens: Array,
        decisions: Decisions,
    ) -> Array:
        """[2, rows]: each branch's lift under the present topics, times the urn's size.

        `opens` marks the events that begin a document.
        """
        is_rare = is_rare & decisions.is_settled
        return _read_topics(self._balls, topics, words, is_rare, opens, decisions)


@inline
def _dot(a: Array, b: Array) -> np.float32:
    # Four sums side by side, since the compiler may not reorder one.
    s0 = s1 = s2 = s3 = np.float32(0)
    for i in range(0, TOPICS, 4):
        s0 += a[i] * b[i]
        s1 += a[i + 1] * b[i + 1]
        s2 += a[i + 2] * b[i + 2]
        s3 += a[i + 3] * b[i + 3]
    return (s0 + s1) + (s2 + s3)


@kernel
def _dot_rows(a: Array, a_rows: Array, b: Array, b_rows: Array) -> Array:
    products = np.zeros(len(a_rows), np.float32)
    for i in range(len(products)):
        products[i] = _dot(a[a_rows[i]], b[b_rows[i]])
    return products


@kernel
def _read_topics(
    balls: Array, topics: Topics, words: Array, is_rare: Array, opens: Array, decisions: Decisions
) -> Array:
    shares, lifts, branch_lifts = topics
    first, nodes = decisions.first, decisions.node
    lifted = np.zeros((2, len(nodes)), np.float32)
    mix = np.zeros(TOPICS, np.float32)
    for event, word in enumerate(words):
        for k in range(TOPICS):
            balls[k] = 0 if opens[event] else balls[k]
            mix[k] = balls[k] + _PRIOR_WORDS * shares[k]
        for row in range(first[event], first[event + 1]):
            for side in range(2):
                lifted[side, row] = _dot(mix, branch_lifts[nodes[row], side])
        if is_rare[event]:
            total = _dot(mix, lifts[word])
            for k in range(TOPICS):
                balls[k] = _KEPT * balls[k] + mix[k] * lifts[word, k] / total
    return lifted
