"""How often, and how unevenly, the words under each branch come in the training text."""

from typing import NamedTuple

import numpy as np

from bursty.lm.adaptive.evidence import as_base
from bursty.lm.adaptive.tree import WordTree
from bursty.runtime.arrays import Array
from bursty.text.store import TokenStore
from bursty.text.vocabulary import BOS

BURSTINESS_THRESHOLDS = (1.05, 1.12, 1.2, 1.3, 1.5, 1.8, 2.3)
_PASSAGE = 400
_PSEUDOCOUNT = 0.3


class BranchFrequencies(NamedTuple):
    unigram: Array
    """[4, nodes]: the relative frequency of each branch, as a base for an urn."""
    burstiness: Array
    """[2, nodes]: each branch's level among BURSTINESS_THRESHOLDS."""

    @classmethod
    def of(cls, text: TokenStore, tree: WordTree) -> "BranchFrequencies":
        counts = frequencies(text)
        totals = tree.branch_sums(counts)
        unigram = np.ascontiguousarray(as_base(totals.T / totals[0].sum()))
        return cls(unigram, _burstiness(text.tokens[text.tokens != BOS], counts, tree))


def frequencies(text: TokenStore) -> Array:
    """Each word's count, and a little more."""
    return np.asarray(text.word_counts() + _PSEUDOCOUNT)


def _burstiness(words: Array, counts: Array, tree: WordTree) -> Array:
    """How many passages a word would reach if scattered at random, over how many it does."""
    passages, size = max(len(words) / _PASSAGE, 1), len(counts)
    pairs = np.sort(np.arange(len(words)) // _PASSAGE * size + words)
    reached = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % size, minlength=size)
    scattered = -passages * np.expm1(-counts / passages)
    # Shrunk toward a typical 1.2, since a rare word's own ratio is mostly chance.
    ratio = (tree.branch_sums(scattered) + 3 * 1.2) / (tree.branch_sums(reached + _PSEUDOCOUNT) + 3)
    return np.ascontiguousarray(np.digitize(ratio, BURSTINESS_THRESHOLDS).T, np.uint8)
