"""Removing n-grams from a model, adding others, and making it sum to 1 again."""

from collections.abc import Callable, Sequence

import numpy as np

from bursty.lm.ngram.backoff import Backoff
from bursty.lm.ngram.trie import Trie
from bursty.runtime.arrays import Array
from bursty.runtime.workspace import Workspace, blocks_of, runs_of

RESOLUTION = 1e-7
"""Below this, what float32 scores leave of 1 is rounding error."""


def select(model: Backoff, keeps: Callable[[int, slice], Array], workspace: Workspace) -> Backoff:
    """The n-grams that `keeps(level, nodes)` marks, which must include their prefixes."""
    old = model.trie

    def size(level: int) -> int:
        return sum(workspace.each(lambda nodes: int(keeps(level, nodes).sum()), old.sizes[level]))

    trie = Trie.allocate([size(level) for level in range(old.order)], workspace)
    new = Backoff.allocate(trie, workspace)
    renumbered = np.cumsum(keeps(0, slice(0, old.sizes[0])), dtype=np.int32) - 1
    for level in range(old.order):
        is_top = level == old.order - 1
        done = children = 0
        for nodes in blocks_of(old.sizes[level]) if is_top else runs_of(old.starts[level]):
            kept = np.flatnonzero(keeps(level, nodes))
            places = slice(done, done + len(kept))
            trie.words[level][places] = renumbered[old.words[level][nodes][kept]]
            new.probabilities[level][places] = model.probabilities[level][nodes][kept]
            if not is_top:
                new.weights[level][places] = model.weights[level][nodes][kept]
                bounds = old.starts[level][nodes.start : nodes.stop + 1]
                before = np.append(0, np.cumsum(keeps(level + 1, slice(bounds[0], bounds[-1]))))
                trie.starts[level][places] = children + before[bounds[kept] - bounds[0]]
                children += before[-1]
            done = places.stop
            workspace.release()
        if not is_top:
            trie.starts[level][done] = children
    return new


def trie_of(rows: Sequence[Array], vocabulary_size: int, order: int) -> Trie:
    """The trie of all these rows of word ids, of any lengths, and of their prefixes."""
    words, starts = [np.arange(vocabulary_size)], []
    nodes = [block[:, 0].astype(np.int64) for block in rows]
    for level in range(1, order):
        longer = [i for i, block in enumerate(rows) if block.shape[1] > level]
        keys = [nodes[i] << 32 | rows[i][:, level] for i in longer]
        distinct = np.sort(np.concatenate([np.zeros(0, np.int64), *keys]))
        distinct = distinct[np.diff(distinct, prepend=-1) != 0]
        starts.append(np.searchsorted(distinct, np.arange(len(words[-1]) + 1) << 32))
        words.append(distinct & 0xFFFFFFFF)
        for i, key in zip(longer, keys, strict=True):
            nodes[i] = np.searchsorted(distinct, key)
    return Trie.from_levels(words, starts)


def leftovers(model: Backoff, level: int) -> tuple[Array, Array, Array, Array]:
    """Each n-gram's p, and its p one order down; then, per context, what each leaves of 1."""
    trie = model.trie
    own = np.exp(model.probabilities[level] * np.log(10), dtype=np.float64)
    lower = np.exp(model.conditional(trie.rows(level)[:, 1:]) * np.log(10))
    parents = trie.parents(level)
    left, lower_left = (1 - np.bincount(parents, p, trie.sizes[level - 1]) for p in (own, lower))
    return own, lower, left, lower_left


def renormalise(model: Backoff, allow_zeros: bool) -> None:
    """Set each context's weight so that its distribution sums to 1."""
    for level in range(1, model.trie.order):
        _, _, left, lower_left = leftovers(model, level)
        weights = np.log10(np.maximum(left, RESOLUTION) / np.maximum(lower_left, RESOLUTION))
        if allow_zeros:
            weights[left < 10 * RESOLUTION] = -np.inf
        model.weights[level - 1][:] = weights
