"""A back-off model as arrays, and the one scorer that serves every smoothing method."""

from collections.abc import Mapping

import numpy as np

from bursty.arrays import Array
from bursty.jit import inline, kernel
from bursty.ngram.trie import MISSING, TILE, Trie, search_tile
from bursty.ngram.workspace import Workspace, blocks_of
from bursty.parallel import ordered_map
from bursty.text.vocabulary import BOS

SCRATCH = 8 * TILE


class Backoff:
    """p(w | h) is listed if (h, w) is in the trie; otherwise it is weight(h) p(w | shorter h).

    Both are float32 log10, per node. The top level has no weights.
    """

    def __init__(self, trie: Trie, all_probabilities: Array, all_weights: Array) -> None:
        self.trie = trie
        self.all_probabilities, self.all_weights = all_probabilities, all_weights
        self.probabilities = trie.by_level(all_probabilities)
        self.weights = trie.by_level(all_weights)[:-1]

    def to_arrays(self) -> dict[str, Array]:
        values = {"probabilities": self.all_probabilities, "weights": self.all_weights}
        return self.trie.to_arrays() | values

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Backoff":
        return cls(Trie.from_arrays(arrays), arrays["probabilities"], arrays["weights"])

    @property
    def tables(self) -> tuple[Array, Array, Array, Array, Array]:
        """The arguments that `score_tokens` begins with."""
        trie = self.trie
        values = self.all_probabilities, self.all_weights
        return trie.offsets, trie.all_words, trie.all_starts, *values

    def has_zeros(self, workspace: Workspace | None = None) -> bool:
        """Whether some word other than `<s>` can have probability 0."""
        parts = [self.all_probabilities[:BOS], self.all_probabilities[BOS + 1 :], self.all_weights]
        blocks = [part[block] for part in parts for block in blocks_of(len(part))]
        each = (workspace or Workspace()).each
        return -np.inf in each(lambda one: blocks[one.start].min(), blocks_of(len(blocks), 1))

    def score(self, tokens: Array) -> Array:
        """log10 p of each token; 0 for `<s>`. A MISSING token gets -inf, and clears the context."""
        tokens = np.require(tokens, np.int32, "CW")
        scores = np.empty(len(tokens), np.float32)
        _score(*self.tables, tokens, scores)
        return scores

    def conditional(self, rows: Array) -> Array:
        """log10 p of each row's last word after the words before it."""

        def score(block: slice) -> Array:
            separated = np.full((block.stop - block.start, rows.shape[1] + 1), MISSING, np.int32)
            separated[:, 1:] = rows[block]
            scores = self.score(separated.ravel()).reshape(separated.shape)[:, -1]
            return np.where(separated[:, -1] == BOS, -np.inf, scores)

        return np.concatenate([np.zeros(0), *ordered_map(score, blocks_of(len(rows), 1 << 16))])

    def contexts(self, history: Array) -> list[tuple[slice, int, int]]:
        """(children, level, node) for each ending of `history` that is listed, shortest first."""
        trie = self.trie
        if trie.order == 1:
            return []
        nodes = _walk_ending(*self.tables[:3], np.array(history[1 - trie.order :], np.int32))
        return [
            (slice(trie.starts[level][node], trie.starts[level][node + 1]), level, node)
            for level, node in enumerate(nodes.tolist())
            if node != MISSING
        ]

    def distribution(self, history: Array) -> Array:
        """p of every word after `history`."""
        scores = self.probabilities[0].astype(np.float64)
        for children, level, node in self.contexts(history):
            scores += self.weights[level][node]
            words = self.trie.words[level + 1][children]
            scores[words] = self.probabilities[level + 1][children]
        scores[BOS] = -np.inf
        return np.exp(scores * np.log(10))  # type: ignore[no-any-return]


@kernel
def _walk_ending(offsets: Array, words: Array, starts: Array, history: Array) -> Array:
    """Entry k is the node of the last k + 1 words."""
    nodes, parents = history.copy(), history.copy()
    ending = np.empty(len(history), np.int32)
    scratch = np.empty(4 * TILE, np.uint32)
    for level in range(len(history)):
        size = len(history) - level
        if level:
            bounds, children = starts[offsets[level - 1] + level - 1 :], words[offsets[level] :]
            search_tile(bounds, children, parents[:size], history[level:], nodes, scratch)
        ending[level] = nodes[size - 1]
        nodes, parents = parents, nodes
    return ending


@kernel
def _score(
    offsets: Array,
    words: Array,
    starts: Array,
    probabilities: Array,
    weights: Array,
    tokens: Array,
    scores: Array,
) -> None:
    scratch = np.empty(SCRATCH, np.uint32)
    score_tokens(offsets, words, starts, probabilities, weights, tokens, scores, scratch)


@inline
def score_tokens(
    offsets: Array,
    words: Array,
    starts: Array,
    probabilities: Array,
    weights: Array,
    tokens: Array,
    scores: Array,
    scratch: Array,
) -> None:
    """Score a tile of positions at a time, and each tile a level at a time."""
    order = len(offsets) - 1
    signed = scratch[4 * TILE :].view(np.int32)
    nodes, parents, carried = signed[:TILE], signed[TILE:], signed[2 * TILE :]
    carried[:order] = MISSING
    zero = np.float32(0)
    for first in range(0, len(tokens), TILE):
        tile, out = tokens[first : first + TILE], scores[first:]
        size = len(tile)
        for i in range(size):
            nodes[i] = tile[i]
            out[i] = probabilities[np.uint32(tile[i])] if tile[i] >= 0 else -np.inf
        for level in range(1, order):
            parents[0], carried[level] = carried[level], nodes[size - 1]
            for i in range(1, size):
                parents[i] = nodes[i - 1]
            for i in range(size):
                parents[i] = MISSING if tile[i] == BOS else parents[i]
            below, here = offsets[level - 1], offsets[level]
            if below == here:
                break
            bounds = starts[below + level - 1 :]
            search_tile(bounds, words[here:], parents[:size], tile, nodes, scratch)
            # Masks in place of branches: an entry that is not needed reads the first one.
            for i in range(size):
                listed = nodes[i] >= 0
                backs_off = (parents[i] >= 0) & ~listed
                weight = weights[np.uint64((below + parents[i]) * backs_off)]
                own = probabilities[np.uint64((here + nodes[i]) * listed)]
                out[i] = own if listed else out[i] + (weight if backs_off else zero)
        for i in range(size):
            out[i] = zero if tile[i] == BOS else out[i]
