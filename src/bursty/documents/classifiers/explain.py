"""Why a classifier answers as it does."""

from typing import NamedTuple

import numpy as np

from bursty.documents.counts import Counts
from bursty.documents.telling_words import ClassWords, telling_words
from bursty.runtime.arrays import Array

MAX_TOP_WORDS = 1000


class Evidence(NamedTuple):
    word: str
    """A word, or a phrase."""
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
    average = weights.mean(axis=0)

    def merit(own: ClassWords) -> Array:
        excess = weights[own.label, own.words] - average[own.words]
        return np.asarray(np.maximum(own.lead(), 0) * excess)

    ranked = np.full((len(weights), top), -1, np.int32)
    for best in telling_words(counts, labels, merit, top):
        ranked[best.label, : len(best.words)] = best.words
    return ranked
