"""Why a classifier answers as it does."""

from typing import NamedTuple

import numpy as np

from bursty.documents.counts import Counts, document_frequencies
from bursty.runtime.arrays import Array


class Evidence(NamedTuple):
    word: str
    occurrences: int
    weight: float
    """What the word adds to the log odds of the chosen class against the runner-up, in nats."""


class Explanation(NamedTuple):
    """The words' weights and `bias` add up to the log odds of `label` against `runner_up`."""

    label: str
    probability: float
    runner_up: str
    bias: float
    words: list[Evidence]
    """Every known word of the document, the weightiest first, whichever side it takes."""


def rank_words(weights: Array, counts: Counts, labels: Array, top: int) -> Array:
    """Each class's most telling columns, [classes, top], padded with -1.

    By weight alone they would be words seen once. So a word's weight above the average class's is
    multiplied by how much more of the class's documents have it than of the others.
    """
    everywhere, average = document_frequencies(counts), weights.mean(axis=0)
    ranked = np.full((len(weights), top), -1, np.int32)
    for label, size in enumerate(np.bincount(labels)):
        words, inside = np.unique(counts[labels == label].indices, return_counts=True)
        lead = inside / size - (everywhere[words] - inside) / (len(labels) - size)
        merit = lead * (weights[label, words] - average[words])
        candidates = np.flatnonzero((lead > 0) & (merit > 0))
        best = candidates[np.argsort(-merit[candidates], kind="stable")[:top]]
        ranked[label, : len(best)] = words[best]
    return ranked
