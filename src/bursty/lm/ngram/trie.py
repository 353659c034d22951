"""A set of n-grams as a trie in flat arrays, and searches in it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from bursty.lm.ngram.search import MISSING, SortedWords, with_fences
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.jit import kernel
from bursty.runtime.workspace import Workspace
from bursty.text.vocabulary import BOS

MOST_NODES = 2**31 - 1


class Trie:
    """Level k holds the (k+1)-grams in sorted order; level 0 is the whole vocabulary.

    Node i of level k ends in the word `words[k][i]`, and its children are the nodes
    `starts[k][i]:starts[k][i + 1]` of the next level. Every prefix of an n-gram is present.
    """

    def __init__(self, sizes: Sequence[int], all_words: Array, all_starts: Array) -> None:
        self.sizes = [int(size) for size in sizes]
        self.offsets = np.cumsum([0, *sizes], dtype=np.int64)
        self.all_words, self.all_starts = all_words, all_starts
        self.words = self.by_level(all_words)
        bounds = self.offsets[:-1] + np.arange(self.order)
        self.starts = [all_starts[start:end] for start, end in pairwise(bounds)]

    @classmethod
    def allocate(cls, sizes: Sequence[int], workspace: Workspace | None = None) -> "Trie":
        check_size(max(sizes))
        empty = (workspace or Workspace()).empty
        n_starts = sum(sizes[:-1]) + len(sizes) - 1
        trie = cls(sizes, empty(sum(sizes), np.int32), empty(n_starts, np.int32))
        trie.words[0][:] = np.arange(sizes[0], dtype=np.int32)
        return trie

    @classmethod
    def from_levels(cls, words: Sequence[Array], starts: Sequence[Array]) -> "Trie":
        check_size(max(map(len, words)))
        return cls(
            [len(level) for level in words],
            np.concatenate(words, dtype=np.int32),
            np.concatenate([np.zeros(0, np.int32), *starts], dtype=np.int32),
        )

    @property
    def order(self) -> int:
        return len(self.sizes)

    @cached_property
    def index(self) -> SortedWords:
        return with_fences(self.all_words)

    def by_level(self, values: Array) -> list[Array]:
        """Views, level by level, of an array with an entry per node."""
        return [values[start:end] for start, end in pairwise(self.offsets)]

    def truncated(self, order: int) -> "Trie":
        n_starts = self.offsets[order - 1] + order - 1
        words = self.all_words[: self.offsets[order]]
        return Trie(self.sizes[:order], words, self.all_starts[:n_starts])

    def to_arrays(self) -> dict[str, Array]:
        sizes = np.array(self.sizes, np.int64)
        return {"sizes": sizes, "words": self.all_words, "starts": self.all_starts}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Trie":
        return cls(arrays["sizes"].tolist(), arrays["words"], arrays["starts"])

    def walk(self, tokens: Array) -> Array:
        """[level, position]: the node of the n-gram that ends at each position, or MISSING."""
        nodes = np.full((self.order, len(tokens)), MISSING, np.int32)
        nodes[0] = tokens
        for level in range(1, self.order):
            parents = np.where(tokens[1:] == BOS, MISSING, nodes[level - 1, :-1])
            nodes[level, 1:] = self.children(level - 1, parents, tokens[1:])
        return nodes

    def children(self, level: int, parents: Array, words: Array) -> Array:
        """The node that follows each parent (a node of `level`) by each word, or MISSING."""
        return self.index.children(self.starts[level], parents, words, self.offsets[level + 1])

    def find(self, rows: Array) -> Array:
        """The node of each row of word ids, or MISSING."""
        nodes = rows[:, 0]
        for level in range(1, rows.shape[1]):
            nodes = self.children(level - 1, nodes, rows[:, level])
        return nodes

    def parents(self, level: int) -> Array:
        starts = self.starts[level - 1]
        return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))

    def rows(self, level: int, nodes: slice = slice(None)) -> Array:
        """[node, level + 1]: the word ids of a run of n-grams."""
        first, last, _ = nodes.indices(self.sizes[level])
        rows = np.empty((last - first, level + 1), np.int32)
        _fill_rows(self.all_words, self.all_starts, self.offsets, first, rows)
        return rows

    def descendants(self, word: int, level: int) -> slice:
        """The nodes of `level` that begin with `word`."""
        first, last = word, word + 1
        for starts in self.starts[:level]:
            first, last = int(starts[first]), int(starts[last])
        return slice(first, last)


def check_size(count: int, what: str = "n-grams of one order") -> None:
    if count > MOST_NODES:
        raise BurstyError(
            f"more than {MOST_NODES:,} {what}; use less text, a smaller vocabulary or a lower order"
        )


@kernel
def _fill_rows(words: Array, starts: Array, offsets: Array, first: int, rows: Array) -> None:
    nodes = np.arange(first, first + len(rows))
    for level in range(rows.shape[1] - 1, -1, -1):
        for row in range(len(rows)):
            rows[row, level] = words[offsets[level] + nodes[row]]
        if level == 0 or len(rows) == 0:
            break
        bounds = starts[offsets[level - 1] + level - 1 : offsets[level] + level]
        parent, beyond = 0, len(bounds) - 1
        while beyond - parent > 1:
            middle = (parent + beyond) // 2
            parent, beyond = (middle, beyond) if bounds[middle] <= nodes[0] else (parent, middle)
        for row in range(len(rows)):
            parent += bounds[parent + 1] <= nodes[row]
            while bounds[parent + 1] <= nodes[row]:
                parent += 1
            nodes[row] = parent
