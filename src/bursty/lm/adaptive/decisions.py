"""The decisions to be made in a tree: along the paths of a text's words, or at given nodes."""

from typing import NamedTuple

import numpy as np

from bursty.lm.adaptive.tree import WordTree
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel


class Decisions(NamedTuple):
    """A row per decision, parents first. An event is one token to be predicted."""

    first: Array
    """[events + 1]: each event's rows start at the root, in this row."""
    node: Array
    middle: Array
    """The first leaf of the node's right branch."""
    below: Array
    """[rows, 2]: the row that comes next on each side, or -1."""
    went_right: Array
    is_settled: bool = True
    """False if the event's word is yet to be chosen, so that no urn may take it in."""

    def for_rows(self, values: Array) -> Array:
        """Each event's value, once for each of its rows."""
        return np.repeat(values, np.diff(self.first))


def along_paths(tree: WordTree, words: Array) -> Decisions:
    """The decisions that lead to each of `words`."""
    return Decisions(*_descend(tree.leaves[words], tree.bounds, tree.children))


def at_nodes(tree: WordTree, nodes: Array) -> Decisions:
    """One unsettled event. `nodes` is sorted, and holds the parent of each of its nodes."""
    children = tree.children[nodes]
    below = np.searchsorted(nodes, children).astype(np.int32)
    below[nodes.take(below, mode="clip") != children] = -1
    first, unknown = np.array([0, len(nodes)]), np.zeros(len(nodes), np.uint8)
    middle = tree.bounds[nodes, 1]
    return Decisions(first, nodes.astype(np.uint32), middle, below, unknown, is_settled=False)


@kernel
def _descend(
    leaves: Array, bounds: Array, children: Array
) -> tuple[Array, Array, Array, Array, Array]:
    first = np.zeros(len(leaves) + 1, np.int64)
    for event, leaf in enumerate(leaves):
        node, row = 0, first[event]
        while node >= 0:
            node, row = children[node, int(leaf >= bounds[node, 1])], row + 1
        first[event + 1] = row
    nodes, middle = np.zeros(first[-1], np.uint32), np.zeros(first[-1], np.int32)
    below, went_right = np.full((first[-1], 2), -1, np.int32), np.zeros(first[-1], np.uint8)
    for event, leaf in enumerate(leaves):
        node = 0
        for row in range(first[event], first[event + 1]):
            side = int(leaf >= bounds[node, 1])
            nodes[row], middle[row], went_right[row] = node, bounds[node, 1], side
            node = children[node, side]
            below[row, side] = row + 1 if node >= 0 else -1
    return first, nodes, middle, below, went_right


@kernel
def spread(children: Array, nodes: Array, log_odds: Array) -> Array:
    """[nodes, 2]: the probability of each branch, from the log-odds of going right at `nodes`."""
    reach, branches = np.empty(len(children) + 1), np.empty((len(nodes), 2))
    reach[0] = 1
    for row, node in enumerate(nodes):
        for side in range(2):
            branches[row, side] = reach[node] / (1.0 + np.exp((1.0 - 2 * side) * log_odds[row]))
            reach[children[node, side]] = branches[row, side]
    return branches


def log_probabilities(decisions: Decisions, log_odds: Array) -> Array:
    """The natural log of each event's probability."""
    against = np.where(decisions.went_right, -log_odds, log_odds).astype(np.float64)
    return np.asarray(-np.add.reduceat(np.log1p(np.exp(against)), decisions.first[:-1]))
