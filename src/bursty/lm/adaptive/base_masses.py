"""The mass that the n-gram model gives to each branch of a tree.

Any back-off model can be written p(w | h) = weight(h) p(w | shorter h) + extra(h, w), where the
extra is 0 unless (h, w) is listed. So a branch needs only a sum over a range of listed n-grams.
"""

from typing import NamedTuple

import numpy as np

from bursty.lm.adaptive.decisions import Decisions
from bursty.lm.adaptive.ranges import branch_ranges
from bursty.lm.adaptive.tree import WordTree
from bursty.lm.ngram.backoff import Backoff
from bursty.lm.ngram.search import MISSING
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel

_LEAST_SHARE = 1e-6
"""An extra can be negative, and rounding must not cancel a branch's mass to nothing."""


class Base(NamedTuple):
    """A back-off model, and the extra of each n-gram from the bigrams up."""

    backoff: Backoff
    extras: list[Array]

    @classmethod
    def of(cls, backoff: Backoff) -> "Base":
        trie, extras = backoff.trie, []
        shorter = trie.words[0]
        for level in range(1, trie.order):
            parents, words = trie.parents(level), trie.words[level]
            shorter = trie.children(level - 2, shorter[parents], words) if level > 1 else words
            backed_off = (
                backoff.weights[level - 1][parents] + backoff.probabilities[level - 1][shorter]
            )
            extras.append(_unlog(backoff.probabilities[level]) - _unlog(backed_off))
        return cls(backoff, extras)


def _unlog(log10: Array) -> Array:
    return np.asarray(np.exp(log10 * np.log(10), dtype=np.float64))


class BranchMasses(NamedTuple):
    unigram: Array
    """[2, nodes]"""
    leaves: Array
    """Like the trie's words, but as leaves, and sorted within each context."""
    running: Array
    """The sum of the extras before each of `leaves`."""

    @classmethod
    def of(cls, base: Base, tree: WordTree) -> "BranchMasses":
        trie = base.backoff.trie
        leaves, extras = [tree.leaves], [np.zeros(len(tree.leaves) + 1)]
        for level, extra in enumerate(base.extras, 1):
            unsorted = tree.leaves[trie.words[level]]
            keys = trie.parents(level).astype(np.int64) << 32 | unsorted
            order = np.argsort(keys, kind="stable")
            leaves.append(unsorted[order])
            extras.append(extra[order])
        unigram = tree.branch_sums(_unlog(base.backoff.probabilities[0])).T
        return cls(
            np.ascontiguousarray(unigram, np.float32),
            np.concatenate(leaves).view(np.uint32),
            np.cumsum(np.concatenate(extras)),
        )

    def by_order(
        self, backoff: Backoff, tokens: Array, positions: Array, decisions: Decisions
    ) -> tuple[Array, Array]:
        """[order, 2, rows] twice: each branch's mass, and how many of its words are listed."""
        trie = backoff.trie
        start = max(int(positions[0]) - trie.order, 0)
        contexts = trie.walk(tokens[start : positions[-1]]).take(positions - 1 - start, axis=1)
        masses = np.empty((trie.order, 2, len(decisions.node)), np.float32)
        listed = np.zeros(masses.shape, np.uint8)
        masses[0] = self.unigram.take(decisions.node, axis=1)
        for level in range(1, trie.order):
            is_listed = contexts[level - 1] != MISSING
            nodes = contexts[level - 1, is_listed]
            lists, weights = np.zeros((len(positions), 2), np.int64), np.ones_like(is_listed, "f4")
            ends = trie.starts[level - 1][np.stack([nodes, nodes + 1], axis=1)]
            lists[is_listed] = ends + trie.offsets[level]
            weights[is_listed] = 10 ** backoff.weights[level - 1][nodes]
            np.multiply(masses[level - 1], decisions.for_rows(weights), out=masses[level])
            found = branch_ranges(self.leaves, lists, np.zeros(len(lists), np.int64), decisions)
            _add_extras(self.running, *found, masses[level], listed[level])
        return masses, listed


@kernel
def _add_extras(running: Array, rows: Array, bounds: Array, masses: Array, listed: Array) -> None:
    for i, row in enumerate(rows):
        for side in range(2):
            begin, end, lower = bounds[i, side], bounds[i, side + 1], masses[side, row]
            masses[side, row] = max(lower + (running[end] - running[begin]), _LEAST_SHARE * lower)
            listed[side, row] = min(end - begin, 255)
