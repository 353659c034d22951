"""Ranking the words that tell a class, or a cluster, from the other documents."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from bursty.documents.counts import Counts, document_frequencies
from bursty.runtime.arrays import Array


class ClassWords(NamedTuple):
    """Words of one class, with how many documents have each: `inside` it, and `everywhere`."""

    label: int
    size: float
    others: float
    """How many documents are outside the class."""
    words: Array
    inside: Array
    everywhere: Array

    @property
    def share_inside(self) -> Array:
        return self.inside / self.size

    @property
    def share_elsewhere(self) -> Array:
        return np.asarray((self.everywhere - self.inside) / self.others)

    def lead(self) -> Array:
        """How much more of the class's documents have each word than of the others."""
        return np.asarray(self.share_inside - self.share_elsewhere)


def telling_words(
    counts: Counts,
    labels: Array,
    merit: Callable[[ClassWords], Array],
    top: int,
    above: float = 0,
) -> Iterator[ClassWords]:
    """Each class's `top` words by `merit`, of those `above` a least merit. Ties keep word order."""
    frequencies = document_frequencies(counts)
    for label, size in enumerate(np.bincount(labels)):
        words, inside = np.unique(counts[labels == label].indices, return_counts=True)
        own = ClassWords(label, size, len(labels) - size, words, inside, frequencies[words])
        merits = merit(own)
        candidates = np.flatnonzero(merits > above)
        best = candidates[np.argsort(-merits[candidates], kind="stable")[:top]]
        yield own._replace(words=words[best], inside=inside[best], everywhere=own.everywhere[best])
