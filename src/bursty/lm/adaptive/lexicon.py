"""What is learnt about words by clustering: their classes, their topics and their tree."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from bursty.lm.adaptive.exchange import membership, word_classes
from bursty.lm.adaptive.history import CLASS_SIZES
from bursty.lm.adaptive.topics import fit_topics, shares_and_lifts
from bursty.lm.adaptive.tree import WordTree, build_tree
from bursty.runtime.arrays import Array
from bursty.text.vocabulary import BOS, FIRST_WORD

_COMMON_WORDS = 100


class Lexicon(NamedTuple):
    classes: Array
    """[len(CLASS_SIZES), words]"""
    is_common: Array
    topic_shares: Array
    topic_lifts: Array


def learn_lexicon(
    tokens: Array, held_out: Array, size: int, rng: np.random.Generator
) -> tuple[Lexicon, WordTree]:
    """Cluster the words of `tokens`. `held_out` serves only to place those that they lack."""
    words, others = tokens[tokens != BOS], held_out[held_out != BOS]
    counts = np.bincount(words, minlength=size)
    unseen = np.flatnonzero((counts[others[:-1]] == 0) | (counts[others[1:]] == 0))
    pairs = np.append(words[:-1], others[unseen]), np.append(words[1:], others[unseen + 1])
    bigrams = sparse.csr_array((np.ones(len(pairs[0]), np.int32), pairs), shape=(size, size))
    classes = word_classes(bigrams, CLASS_SIZES, rng)

    is_common = np.arange(size) < FIRST_WORD
    is_common[np.argsort(-counts, kind="stable")[: min(_COMMON_WORDS, size // 8)]] = True
    by_topic = fit_topics(words[~is_common[words]], size, rng)

    # Words that share a branch should be alike in grammar, and also in subject.
    members = membership(classes[1], CLASS_SIZES[1])
    subjects = sparse.csr_array(np.rint(by_topic).astype(np.int32))
    contexts = sparse.hstack([bigrams @ members, bigrams.T @ members, subjects], format="csr")
    tree = build_tree(contexts, classes[-1], rng)
    return Lexicon(classes, is_common, *shares_and_lifts(by_topic)), tree
