"""Putting n-grams that come in any order into a model, a level at a time."""

from typing import NamedTuple

import numpy as np

from bursty.lm.ngram.backoff import Backoff
from bursty.lm.ngram.counting.counts import tally
from bursty.lm.ngram.editing import trie_of
from bursty.lm.ngram.trie import Trie
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.runtime.machine import prefetch
from bursty.runtime.parallel import ordered_map

_LOOK_AHEAD = 24


class Piece(NamedTuple):
    """Some n-grams of one level."""

    parents: Array
    words: Array
    values: Array
    """[n-gram, 2]: log10 probability and weight."""
    orphans: Array
    """The contexts, as rows of word ids, of those whose parent is MISSING."""


def fill_level(model: Backoff, level: int, pieces: list[Piece]) -> int:
    """Returns a node that is listed twice, or -1. The pieces' `parents` are used up."""
    starts, words = model.trie.starts[level - 1], model.trie.words[level]
    weights = model.weights[level] if level < len(model.weights) else model.all_weights[:0]
    targets = words, model.probabilities[level], weights
    # A counting sort by parent, which is all that most toolkits' orders need.
    starts[:] = 0
    for piece in pieces:
        tally(piece.parents, -2, starts)
    np.cumsum(starts, out=starts)
    for piece in pieces:
        _take_places(piece.parents, starts[1:])
    list(ordered_map(lambda piece: _scatter(*piece[:3], *targets), pieces))
    if _first_disorder(words, starts) < 0:
        return -1
    order = np.argsort(model.trie.parents(level).astype(np.int64) << 32 | words)
    for array in targets:
        array[:] = array[order[: len(array)]]
    return _first_disorder(words, starts)


def with_contexts(model: Backoff, level: int, pieces: list[Piece]) -> Backoff:
    """A copy of the levels below `level` that lists the pieces' missing contexts, and renumbers.

    Such a context has the probability that it backs off to, and a weight of 1.
    """
    old = model.trie.truncated(level)
    known = Backoff(old, model.all_probabilities, model.all_weights)
    rows = [old.rows(k) for k in range(level)]
    filled = trie_of([*rows, *(piece.orphans for piece in pieces)], old.sizes[0], level)
    larger = Backoff.allocate(Trie.allocate(filled.sizes + model.trie.sizes[level:]))
    larger.trie.all_words[: len(filled.all_words)] = filled.all_words
    larger.trie.all_starts[: len(filled.all_starts)] = filled.all_starts
    for k in range(level):
        moved = filled.find(rows[k])
        larger.probabilities[k][:] = known.conditional(filled.rows(k))
        larger.weights[k][:] = 0
        larger.weights[k][moved] = model.weights[k]
    for piece in pieces:
        is_orphan = piece.parents < 0
        piece.parents[~is_orphan] = moved[piece.parents[~is_orphan]]
        piece.parents[is_orphan] = filled.find(piece.orphans)
    return larger


@kernel
def _take_places(parents: Array, cursors: Array) -> None:
    """Replace each parent with the next free place among its children."""
    for i in range(len(parents)):
        prefetch(cursors, parents[min(i + _LOOK_AHEAD, len(parents) - 1)])
        parent = np.uint32(parents[i])
        parents[i] = cursors[parent]
        cursors[parent] += 1


@kernel
def _scatter(
    places: Array, words: Array, values: Array, to_words: Array, scores: Array, weights: Array
) -> None:
    for i in range(len(places)):
        ahead, place = places[min(i + _LOOK_AHEAD, len(places) - 1)], np.uint32(places[i])
        prefetch(to_words, ahead)
        prefetch(scores, ahead)
        to_words[place], scores[place] = words[i], values[i, 0]
        if len(weights):
            prefetch(weights, ahead)
            weights[place] = values[i, 1]


@kernel
def _first_disorder(words: Array, starts: Array) -> int:
    """The first node that does not follow its elder sibling in word order, or -1."""
    for parent in range(len(starts) - 1):
        for node in range(starts[parent] + 1, starts[parent + 1]):
            if words[node] <= words[node - 1]:
                return node
    return -1
