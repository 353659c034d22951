"""A back-off model as arrays, and the one scorer that serves every smoothing method."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bursty.lm.ngram.search import MISSING, SEARCH_SCRATCH, TILE, SortedWords, locate, narrow
from bursty.lm.ngram.trie import Trie
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel
from bursty.runtime.machine import prefetch, unpredictable
from bursty.runtime.parallel import ordered_map
from bursty.runtime.workspace import Workspace, blocks_of
from bursty.text.vocabulary import BOS

SCRATCH = SEARCH_SCRATCH + 3 * TILE
_FEW = 32


class Tables(NamedTuple):
    """A model as kernels take it: the arrays of its Trie and its Backoff, all levels in one."""

    offsets: Array
    starts: Array
    words: Array
    fences: Array
    probabilities: Array
    weights: Array


class Backoff:
    """p(w | h) is listed if (h, w) is in the trie; otherwise it is weight(h) p(w | shorter h).

    Both are float32 log10, per node. The top level has no weights.
    """

    def __init__(self, trie: Trie, all_probabilities: Array, all_weights: Array) -> None:
        self.trie = trie
        self.all_probabilities, self.all_weights = all_probabilities, all_weights
        self.probabilities = trie.by_level(all_probabilities)
        self.weights = trie.by_level(all_weights)[:-1]

    @classmethod
    def allocate(cls, trie: Trie, workspace: Workspace | None = None) -> "Backoff":
        empty = (workspace or Workspace()).empty
        return cls(trie, empty(trie.offsets[-1], np.float32), empty(trie.offsets[-2], np.float32))

    def to_arrays(self) -> dict[str, Array]:
        values = {"probabilities": self.all_probabilities, "weights": self.all_weights}
        return self.trie.to_arrays() | values

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Backoff":
        return cls(Trie.from_arrays(arrays), arrays["probabilities"], arrays["weights"])

    @cached_property
    def tables(self) -> Tables:
        trie = self.trie
        return Tables(
            trie.offsets, trie.all_starts, *trie.index, self.all_probabilities, self.all_weights
        )

    def has_zeros(self, workspace: Workspace | None = None) -> bool:
        """Whether some word other than `<s>` can have probability 0."""
        parts = [self.all_probabilities[:BOS], self.all_probabilities[BOS + 1 :], self.all_weights]
        blocks = [part[block] for part in parts for block in blocks_of(len(part))]
        each = (workspace or Workspace()).each
        return -np.inf in each(lambda one: blocks[one.start].min(), blocks_of(len(blocks), 1))

    def score(self, tokens: Array) -> Array:
        """log10 p of each token; 0 for `<s>`. A MISSING token gets -inf, and clears the context."""
        tokens = np.require(tokens, np.int32, ["C", "W"])
        scores = np.empty(len(tokens), np.float32)
        _score(self.tables, tokens, scores)
        return scores

    def matched_lengths(self, tokens: Array, bos: bool = True) -> Array:
        """The length of the longest listed n-gram that ends in each token."""
        nodes = self.trie.walk(tokens if bos else np.where(tokens == BOS, MISSING, tokens))
        return np.asarray(self.trie.order - (nodes != MISSING)[::-1].argmax(axis=0))

    def conditional(self, rows: Array) -> Array:
        """log10 p of each row's last word after the words before it."""

        def score(block: slice) -> Array:
            separated = np.full((block.stop - block.start, rows.shape[1] + 1), MISSING, np.int32)
            separated[:, 1:] = rows[block]
            scores = self.score(separated.ravel()).reshape(separated.shape)[:, -1]
            return np.where(separated[:, -1] == BOS, -np.inf, scores)

        return np.concatenate([np.zeros(0), *ordered_map(score, blocks_of(len(rows), 1 << 16))])

    def contexts(self, nodes: Array) -> list[tuple[slice, int, int]]:
        """(children, level, node) for those of a state's `nodes` that are listed."""
        starts = self.trie.starts
        return [
            (slice(starts[level][node], starts[level][node + 1]), level, node)
            for level, node in enumerate(nodes.tolist())
            if node != MISSING
        ]

    def distribution(self, history: Array) -> Array:
        """p of every word after `history`."""
        ending = np.array(history[max(0, len(history) + 1 - self.trie.order) :], np.int32)
        return self.distribution_at(_walk_ending(*self.tables[:4], ending))

    def distribution_at(self, nodes: Array) -> Array:
        """p of every word, given the node of the last word, of the last two, and so on."""
        scores = self.probabilities[0].astype(np.float64)
        for children, level, node in self.contexts(nodes):
            scores += self.weights[level][node]
            words = self.trie.words[level + 1][children]
            scores[words] = self.probabilities[level + 1][children]
        scores[BOS] = -np.inf
        scores *= np.log(10)
        return np.exp(scores, out=scores)


@kernel
def _walk_ending(
    offsets: Array, starts: Array, words: Array, fences: Array, history: Array
) -> Array:
    """Entry k is the node of the last k + 1 words."""
    index = SortedWords(words, fences)
    nodes, ending = history.copy(), history.copy()
    scratch = np.empty(SEARCH_SCRATCH, np.int64)
    for level in range(len(history)):
        size, here = len(history) - level, offsets[level]
        if level:
            bounds = starts[offsets[level - 1] + level - 1 :]
            narrow(bounds, index, here, nodes[:size], history[level:], scratch)
            for i in range(size):
                nodes[i] = locate(words, here, i, history[level + i], scratch)
        ending[level] = nodes[size - 1]
    return ending


@kernel
def _score(tables: Tables, tokens: Array, scores: Array) -> None:
    score_tokens(tables, tokens, scores, np.empty(SCRATCH, np.int64))


@inline
def score_tokens(tables: Tables, tokens: Array, scores: Array, scratch: Array) -> None:
    """Score a tile of positions at a time, and each tile a level at a time."""
    offsets, starts, words, fences, probabilities, weights = tables
    index, order = SortedWords(words, fences), len(offsets) - 1
    longest = scratch[SEARCH_SCRATCH:]
    halves = scratch[SEARCH_SCRATCH + TILE :].view(np.int32)
    nodes, wanted, places = halves, halves[TILE:], halves[2 * TILE :]
    penalties = halves[3 * TILE :].view(np.float32)
    zero, one = np.float32(0), np.uint64(1)
    done = 0
    while done < len(tokens):
        # A tile begins with the context of its first new token.
        first = max(0, done - order + 1)
        tile = tokens[first : first + TILE]
        last = np.uint64(len(tile) - 1)
        for i in range(len(tile)):
            nodes[i], places[i], longest[i], penalties[i] = tile[i], i, max(tile[i], 0), zero
        size = len(tile)
        for level in range(1, order):
            below, here = offsets[level - 1], offsets[level]
            # Each n-gram that was found asks for its extension by the next token.
            asked = np.uint64(0)
            for i in range(size):
                node, place = nodes[i], np.uint64(places[i])
                word = tile[min(place + one, last)]
                nodes[asked], wanted[asked], places[asked] = node, word, place + one
                asked += np.uint64((node >= 0) & (place < last) & (word != BOS))
            size = np.int64(asked)  # type: ignore[assignment]
            if size == 0:
                break
            narrow(starts[below + level - 1 :], index, here, nodes[:size], wanted, scratch)
            if len(tile) < _FEW:
                # Too few loads to keep memory busy, so start those that may be needed.
                for i in range(size):
                    prefetch(starts, min(scratch[i] + level + 1, len(starts)))
                    prefetch(probabilities, scratch[i])
                    prefetch(weights, below + nodes[i])
            for i in range(size):
                place = np.uint64(places[i])
                context = below + nodes[i]
                nodes[i] = child = locate(words, here, i, wanted[i], scratch)
                longest[place] = unpredictable(child >= 0, here + child, longest[place])
                scratch[i] = unpredictable(child >= 0, np.int64(0), context)
                prefetch(weights, scratch[i])
            for i in range(size):
                place = np.uint64(places[i])
                penalty = penalties[place] + weights[np.uint64(scratch[i])]
                penalties[place] = unpredictable(nodes[i] >= 0, zero, penalty)
        for i in range(len(tile)):
            prefetch(probabilities, longest[i])
        for i in range(done - first, len(tile)):
            score = probabilities[np.uint64(longest[i])] + penalties[i] if tile[i] >= 0 else -np.inf
            scores[np.uint64(first + i)] = zero if tile[i] == BOS else score
        done = first + len(tile)
