"""Finding words in the tree without working out the odds at every node."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from bursty.lm.adaptive.decisions import spread
from bursty.lm.adaptive.tree import WordTree
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel

LogOdds: TypeAlias = Callable[[Array], Array]
"""Of going right at some nodes, which are sorted and include each one's parent."""

_LEVELS_AT_ONCE = 7
_NODES_AT_ONCE = 200


def distribution(tree: WordTree, log_odds: LogOdds) -> Array:
    """p of each word id."""
    nodes = np.arange(len(tree.bounds))
    return tree.by_word(spread(tree.children, nodes, log_odds(nodes)))


def likeliest(tree: WordTree, log_odds: LogOdds, words: Array, top: int) -> tuple[Array, Array]:
    """Some of `words`, among them the `top` likeliest, and their probabilities.

    No word is likelier than its branch, so a branch is left shut once `top` words beat it.
    """
    word_at = np.full(len(tree.leaves), -1)
    word_at[tree.leaves[words]] = words
    wanted_before = np.append(0, np.cumsum(word_at >= 0))
    nodes, shut, masses, least = np.zeros(0, np.int64), np.zeros(1, np.int64), np.ones(1), 0.0
    while True:
        opened = _below(tree, wanted_before, shut, masses / masses.sum() * _NODES_AT_ONCE)
        nodes = np.union1d(nodes, opened)
        branches, children = spread(tree.children, nodes, log_odds(nodes)), tree.children[nodes]
        is_wanted = np.diff(wanted_before[tree.bounds[nodes]]) > 0
        is_word = is_wanted & (children < 0)
        if is_word.sum() >= top:
            least = np.partition(branches[is_word], -top)[-top]
        is_shut = nodes.take(np.searchsorted(nodes, children), mode="clip") != children
        is_shut &= is_wanted & (children >= 0) & (branches >= least)
        if not is_shut.any():
            return word_at[tree.bounds[nodes, :2][is_word]], branches[is_word]
        shut, masses = children[is_shut].astype(np.int64), branches[is_shut]


@kernel
def _below(tree: WordTree, wanted_before: Array, tops: Array, allowances: Array) -> Array:
    """About as many nodes from under each of `tops` as it is allowed, and at least a few."""
    _, bounds, children = tree
    pending = [(tops[i], allowances[i]) for i in range(len(tops)) if allowances[i] > 0.5]
    nodes = [top for top in tops]  # noqa: C416
    while pending:
        node, allowance = pending.pop()
        left = wanted_before[bounds[node, 1]] - wanted_before[bounds[node, 0]]
        right = wanted_before[bounds[node, 2]] - wanted_before[bounds[node, 1]]
        for side, wanted in enumerate((left, right)):
            if wanted and children[node, side] >= 0:
                nodes.append(np.int64(children[node, side]))
                share = allowance / 2 if left and right else allowance
                if share > 1:
                    pending.append((nodes[-1], share))
    return np.array(nodes)


def draw(tree: WordTree, log_odds: LogOdds, generator: np.random.Generator) -> int:
    """A word from `distribution`, found by looking only a few levels ahead at a time."""
    path = [0]
    while True:
        nodes, frontier = path.copy(), np.array(path[-1:])
        for _ in range(_LEVELS_AT_ONCE):
            frontier = tree.children[frontier].ravel()
            frontier = frontier[frontier >= 0]
            nodes += frontier.tolist()
        nodes.sort()
        known = dict(zip(nodes, log_odds(np.array(nodes)), strict=True))
        while (node := path[-1]) in known:
            side = int(generator.logistic() < known[node])
            if tree.children[node, side] < 0:
                return int(np.argmax(tree.leaves == tree.bounds[node, side]))
            path.append(int(tree.children[node, side]))
