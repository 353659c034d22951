"""The mass that the n-gram model gives to each branch of a tree.

Any back-off model can be written p(w | h) = weight(h) p(w | shorter h) + extra(h, w), where the
extra is 0 unless (h, w) is listed. So a branch needs only a sum over a range of listed n-grams.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from bursty.lm.adaptive.decisions import Decisions
from bursty.lm.adaptive.evidence import LEVELS, as_base
from bursty.lm.adaptive.history import Events
from bursty.lm.adaptive.ranges import branch_ranges, first_at_least
from bursty.lm.adaptive.source import NGRAM, UNIGRAM, Batch, Columns, Source, Tables, Training
from bursty.lm.adaptive.tree import WordTree
from bursty.lm.ngram.backoff import Backoff
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel
from bursty.runtime.workspace import blocks_of
from bursty.text.vocabulary import BOS

_LEAST_SHARE = 1e-6
"""An extra can be negative, and rounding must not cancel a branch's mass to nothing."""
_UNIT = 2.0**-30
"""Times the context's weight, where that is above 1, as its extras can then be."""


class BranchMasses(NamedTuple):
    """The n-gram model as a trie whose children are in the order of the tree's leaves."""

    log10_unigrams: Array
    """[words]"""
    unigram: Array
    """[2, nodes]"""
    offsets: Array
    """Where each order's n-grams begin. The unigrams are in the order of the vocabulary."""
    starts: Array
    """Where each n-gram's children begin, and so where those of the one before end."""
    weights: Array
    leaves: Array
    running: Array
    """The sum of the extras before each n-gram, in `_UNIT`s. It overflows; differences do not."""

    @classmethod
    def of(cls, backoff: Backoff, tree: WordTree) -> "BranchMasses":
        trie, offsets = backoff.trie, backoff.trie.offsets
        starts = np.full(offsets[-2] + 1, offsets[-1], np.uint32)
        weights = np.zeros(offsets[-2], np.float32)
        leaves = np.zeros(offsets[-1], np.uint16 if tree.leaf_bits <= 16 else np.uint32)
        running = np.zeros(offsets[-1] + 1, np.uint32)
        # `order` lists a level's n-grams in their new order; `shorter` is each less its first word.
        order = shorter = trie.words[0]
        for level in range(1, trie.order):
            above, here = (slice(*offsets[k : k + 2]) for k in (level - 1, level))
            sizes = np.diff(trie.starts[level - 1])[order]
            starts[above] = offsets[level] + np.cumsum(sizes) - sizes
            weights[above] = _unlog(backoff.weights[level - 1][order])
            shorter, extras = _extras(backoff, level, shorter)
            own = tree.leaves[trie.words[level]]
            order = _children_by_leaf(order, trie.starts[level - 1], own)
            leaves[here], running[1:][here] = own[order], extras[order]
        unigram = tree.branch_sums(_unlog(backoff.probabilities[0])).T
        unigram = np.ascontiguousarray(unigram, np.float32)
        np.cumsum(running, out=running)
        return cls(
            backoff.probabilities[0].copy(), unigram, offsets, starts, weights, leaves, running
        )

    def matched_lengths(self, tree: WordTree, tokens: Array, bos: bool) -> Array:
        return _matched_lengths(self, tree.leaves, tokens, bos)

    def by_order(self, tree: WordTree, events: Events, decisions: Decisions) -> tuple[Array, Array]:
        """[order, 2, rows] twice: each branch's mass, and how many of its words are listed."""
        masses = np.empty((len(self.offsets) - 1, 2, len(decisions.node)), np.float32)
        listed = np.zeros(masses.shape, np.uint8)
        masses[0] = self.unigram.take(decisions.node, axis=1)
        lists, weights = _contexts(self, tree.leaves, events)
        stems = np.zeros(len(events.positions), np.int64)
        for level in range(1, len(masses)):
            own = decisions.for_rows(weights[level])
            np.multiply(masses[level - 1], own, out=masses[level])
            found = branch_ranges(self.leaves, lists[level], stems, decisions)
            _add_extras(self.running, own, found, masses[level], listed[level])
        return masses, listed


@dataclass(frozen=True)
class NgramOdds(Source):
    """The n-gram model's own odds, and what each of its orders adds to the one below."""

    features = (
        ("odds", "constant"),
        ("over frequency", "order 1 over frequency"),
        ("order 3", "order 2"),
        ("order 4", "higher orders"),
    )
    first_weights: ClassVar = {"odds": 1.0}

    def count(self, training: Training) -> Tables:
        return BranchMasses.of(training.backoff, training.lexicon.tree)._asdict()

    def prepare(self, tables: Tables, _tree: WordTree) -> BranchMasses:
        return BranchMasses(**tables)

    def read(self, batch: Batch, tables: BranchMasses, _memory: None, out: Columns) -> None:
        masses, listed = tables.by_order(batch.tree, batch.events, batch.decisions)
        batch.bases[NGRAM] = as_base(masses[-1])
        batch.ngrams_matched += (listed > 0).sum(axis=0, dtype=np.uint32)
        np.maximum(masses, 1e-20, out=masses)
        odds = masses[:, 1] / masses[:, 0]
        orders = np.minimum(np.arange(4), len(odds) - 1)
        one, two, three, four = odds[orders]
        frequency = batch.bases[UNIGRAM][1] / batch.bases[UNIGRAM][0]
        out.ratios[0, 0], out.ratios[0, 1] = odds[-1], np.e
        out.ratios[1] = odds[-1] / frequency, one / frequency
        out.ratios[2] = three / two, two / one
        out.ratios[3] = four / three, odds[-1] / four
        levels = np.minimum(listed[orders], LEVELS - 1)
        out.grades[:] = levels[:, 0] * LEVELS + levels[:, 1]


def _unlog(log10: Array) -> Array:
    return np.asarray(np.exp(log10 * np.log(10), dtype=np.float64))


def _extras(backoff: Backoff, level: int, parents_shorter: Array) -> tuple[Array, Array]:
    """For the n-grams of `level`: the node of each less its first word, and its extra."""
    trie, parents, words = backoff.trie, backoff.trie.parents(level), backoff.trie.words[level]
    shorter = trie.children(level - 2, parents_shorter[parents], words) if level > 1 else words
    extras = np.empty(len(words), np.int32)
    for block in blocks_of(len(words)):
        weights = backoff.weights[level - 1][parents[block]]
        backed_off = weights + backoff.probabilities[level - 1][shorter[block]]
        extra = _unlog(backoff.probabilities[level][block]) - _unlog(backed_off)
        extras[block] = np.rint(extra / _UNIT / np.maximum(_unlog(weights), 1)).astype(np.int64)
    return shorter, extras


def _children_by_leaf(parents: Array, starts: Array, leaves: Array) -> Array:
    """The children of each of `parents` in turn."""
    places = np.empty(len(parents), np.int64)
    places[parents] = np.arange(len(parents)) << 32
    keys = np.repeat(places, np.diff(starts))
    keys |= leaves
    return np.argsort(keys).astype(np.int32)


@inline
def _follow(masses: BranchMasses, leaf_of: Array, word: int, nodes: Array) -> None:
    """Move on by `word`. `nodes[k]` is the n-gram of the last k words, or -1 if unlisted."""
    for length in range(len(nodes) - 1, 1, -1):
        parent = nodes[length - 1]
        nodes[length] = -1
        if parent >= 0 and word != BOS:
            low, high = masses.starts[parent], masses.starts[parent + 1]
            child = first_at_least(masses.leaves, low, high, np.int64(leaf_of[word]))
            if child < high and masses.leaves[child] == leaf_of[word]:
                nodes[length] = child
    nodes[1] = word


@kernel
def _matched_lengths(masses: BranchMasses, leaf_of: Array, tokens: Array, bos: bool) -> Array:
    lengths, nodes = np.ones(len(tokens), np.int64), np.full(len(masses.offsets), -1, np.int64)
    for position, word in enumerate(tokens):
        _follow(masses, leaf_of, word, nodes)
        if word == BOS and not bos:
            nodes[1] = -1
        for length in range(2, len(nodes)):
            if nodes[length] >= 0:
                lengths[position] = length
    return lengths


@kernel
def _contexts(masses: BranchMasses, leaf_of: Array, events: Events) -> tuple[Array, Array]:
    """By the context's length and the event: the range of its children, and its weight."""
    _, _, offsets, starts, weights, _, _ = masses
    tokens, positions, _ = events
    order = len(offsets) - 1
    lists = np.zeros((order, len(positions), 2), np.int64)
    found = np.ones((order, len(positions)), np.float32)
    nodes = np.full(max(order, 2), -1, np.int64)
    read = max(positions[0] - order, 0)
    for event, position in enumerate(positions):
        for earlier in range(read, position):
            _follow(masses, leaf_of, tokens[earlier], nodes)
        read = position
        for length in range(1, order):
            node = nodes[length]
            if node >= 0:
                lists[length, event, 0], lists[length, event, 1] = starts[node], starts[node + 1]
                found[length, event] = weights[node]
    return lists, found


@kernel
def _add_extras(
    running: Array, weights: Array, found: tuple[Array, Array], masses: Array, listed: Array
) -> None:
    rows, bounds = found
    for i, row in enumerate(rows):
        for side in range(2):
            begin, end, lower = bounds[i, side], bounds[i, side + 1], masses[side, row]
            extra = np.int32(running[end] - running[begin]) * _UNIT * max(weights[row], 1)
            masses[side, row] = max(lower + extra, _LEAST_SHARE * lower)
            listed[side, row] = min(end - begin, 255)
