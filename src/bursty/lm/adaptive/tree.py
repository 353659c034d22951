"""The vocabulary as a binary tree of similar words.

A word's probability is the product of the left-or-right decisions on its path. Whatever sets
their odds, the words then sum to 1, at the cost of about log2(V) decisions and not of V words.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from bursty.lm.adaptive.exchange import entropy_terms, kernel_rows, membership
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.text.vocabulary import FIRST_WORD, UNK

_CLASS_RESTARTS = 8
_WORD_RESTARTS = 2


class WordTree(NamedTuple):
    """Nodes are numbered parents first. The root parts `<unk>` from every other word."""

    leaves: Array
    """[words]: each word's place from left to right; -1 for `<s>`, which is never predicted."""
    bounds: Array
    """[nodes, 3]: the left branch holds the leaves from [0] to [1], the right from [1] to [2]."""
    children: Array
    """[nodes, 2]: the node on each side, or -1 where that side is one word."""

    @property
    def leaf_bits(self) -> int:
        return len(self.leaves).bit_length()

    def by_word(self, branches: Array) -> Array:
        """From values [nodes, 2] to those of the branches that are words; 0 for `<s>`."""
        by_leaf, is_word = np.zeros(len(self.leaves), branches.dtype), self.children < 0
        by_leaf[self.bounds[:, :2][is_word]] = branches[is_word]
        return np.asarray(by_leaf[self.leaves])

    def branch_sums(self, values: Array) -> Array:
        """From [words, ...] to the sums under each branch, [nodes, 2, ...]."""
        in_order = values[np.argsort(self.leaves)[1:]]
        running = np.cumsum(np.insert(in_order, 0, 0, axis=0), axis=0, dtype=np.float64)
        return np.diff(running[self.bounds], axis=1)


def build_tree(contexts: sparse.csr_array, classes: Array, rng: np.random.Generator) -> WordTree:
    """Halve the classes, and then each class's words, so as to best explain their `contexts`.

    `contexts` is [words, anything]: counts of what each word is found with.
    """
    by_class = (membership(classes, int(classes.max()) + 1).T @ contexts).tocsr()
    word_rows, class_rows = kernel_rows(contexts), kernel_rows(by_class)
    terms = entropy_terms(int(contexts.sum()))
    weights = contexts.sum(axis=1)

    def goes_right(words: Array) -> Array:
        own = classes[words]
        if own[0] == own[-1]:
            starts = rng.random((_WORD_RESTARTS, len(words)))
            return _halve(word_rows, contexts.shape[1], words, starts, terms)
        present, places = np.unique(own, return_inverse=True)
        starts = rng.random((_CLASS_RESTARTS, len(present)))
        present = present.astype(np.int64)
        return _halve(class_rows, contexts.shape[1], present, starts, terms)[places]

    known = FIRST_WORD - 1 + np.argsort(classes[FIRST_WORD - 1 :], kind="stable")
    order = np.append(known, UNK)
    bounds, children = [(0, len(known), len(order))], [[-1, -1]]
    pending = [(0, 0)]
    while pending:
        parent, side = pending.pop()
        low, high = bounds[parent][side : side + 2]
        if high - low < 2:
            continue
        words = order[low:high]
        right = goes_right(words)
        # The commoner branch is always the left, so that weights mean the same at every node.
        if weights[words] @ right > weights[words] @ ~right:
            right = ~right
        order[low:high] = np.concatenate([words[~right], words[right]])
        children[parent][side] = node = len(bounds)
        bounds.append((low, high - int(right.sum()), high))
        children.append([-1, -1])
        pending += [(node, 1), (node, 0)]
    leaves = np.full(len(classes), -1, np.int32)
    leaves[order] = np.arange(len(order))
    return WordTree(leaves, np.array(bounds, np.int32), np.array(children, np.int32))


@kernel
def _halve(
    rows: tuple[Array, Array, Array], width: int, items: Array, starts: Array, terms: Array
) -> Array:
    """The exchange algorithm with two classes, from each row of random `starts`; the best."""
    offsets, columns, counts = rows
    best, best_likelihood = np.zeros(len(items), np.bool_), -np.inf
    sides = np.zeros(len(items), np.int64)
    for start in starts:
        table, sizes = np.zeros((2, width + 1), np.int64), np.zeros(2, np.int64)
        likelihood = 0.0
        gain = np.zeros(2)
        for sweep in range(12):
            moved = False
            for i, item in enumerate(items):
                side, total = sides[i], 0
                if sweep > 0 and sizes[side] == 1:
                    continue
                gain[0] = gain[1] = 0.0
                for entry in range(offsets[item], offsets[item + 1]):
                    column, count = columns[entry], counts[entry]
                    total += count
                    table[side, column] -= count if sweep else 0
                    for s in range(2):
                        gain[s] += terms[table[s, column] + count] - terms[table[s, column]]
                table[side, width] -= total if sweep else 0
                for s in range(2):
                    gain[s] -= terms[table[s, width] + total] - terms[table[s, width]]
                if sweep == 0:
                    # Neighbours go to opposite sides, so neither side starts empty.
                    side = 1 - sides[i - 1] if i % 2 else int(start[i] < 0.5)
                else:
                    sizes[side] -= 1
                    likelihood -= gain[side]
                    if gain[1 - side] > gain[side] + 1e-7:
                        side, moved = 1 - side, True
                likelihood += gain[side]
                sides[i] = side
                sizes[side] += 1
                table[side, width] += total
                for entry in range(offsets[item], offsets[item + 1]):
                    table[side, columns[entry]] += counts[entry]
            if sweep and not moved:
                break
        if likelihood > best_likelihood:
            best_likelihood = likelihood
            for i in range(len(items)):
                best[i] = sides[i] == 1
    return best
