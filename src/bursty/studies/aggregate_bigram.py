"""The aggregate bigram of Saul and Pereira: p(w | v) = sum over classes c of p(c | v) p(w | c)."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from bursty.lm.ngram.counting.counts import count_ngrams
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.text.store import TokenStore
from bursty.text.vocabulary import BOS, UNK

_MOST_ITERATIONS = 200
_PATIENCE = 10
# Keeps products clear of denormal numbers, which are a hundred times slower.
_FLOOR = 1e-100


class AggregateBigram(NamedTuple):
    classes: Array
    """[words, classes]: p(c | v); each row sums to 1."""
    emissions: Array
    """[words, classes]: p(w | c); each column sums to 1."""
    iterations: int

    def log10_probabilities(self, tokens: Array) -> Array:
        """A score per position, 0 at `<s>`."""
        following = np.einsum("ic,ic->i", self.classes[tokens[:-1]], self.emissions[tokens[1:]])
        return np.where(tokens == BOS, 0, np.log10(np.append(1, following)))


class _Bigrams(NamedTuple):
    """The words seen after `v` are `followers[starts[v]:starts[v + 1]]`, each with its count."""

    starts: Array
    followers: Array
    counts: Array


def fit_aggregate_bigram(
    train: TokenStore, valid: TokenStore, n_classes: int, seed: int | tuple[int, int]
) -> AggregateBigram:
    """EM from a random start. It overfits rare words, so the step best on `valid` is kept."""
    tokens = valid.with_vocabulary(train.vocabulary).tokens
    known = (tokens != UNK) & (np.roll(tokens, 1) != UNK)
    steps = em_steps(train, n_classes, seed)
    best = next(steps)
    best_score = -np.inf
    for model in islice(steps, _MOST_ITERATIONS):
        if (score := model.log10_probabilities(tokens)[known].sum()) > best_score:
            best, best_score = model, score
        elif model.iterations >= best.iterations + _PATIENCE:
            break
    return best


def em_steps(
    train: TokenStore, n_classes: int, seed: int | tuple[int, int]
) -> Iterator[AggregateBigram]:
    """The random start, then the model after each iteration."""
    counted = count_ngrams(train.tokens, len(train.vocabulary), 2)
    bigrams = _Bigrams(counted.trie.starts[0], counted.trie.words[1], counted.counts[1])
    by_context, by_word = np.random.default_rng(seed).random((2, len(train.vocabulary), n_classes))
    iterations = 0
    while True:
        by_context += _FLOOR
        by_word += _FLOOR
        classes = by_context / by_context.sum(axis=1, keepdims=True)
        emissions = by_word / by_word.sum(axis=0)
        model = AggregateBigram(classes, emissions, iterations)
        yield model
        by_context[:] = by_word[:] = 0
        _add_expected_counts(bigrams, model, by_context, by_word)
        iterations += 1


@kernel
def _add_expected_counts(
    bigrams: _Bigrams, model: AggregateBigram, by_context: Array, by_word: Array
) -> None:
    """Share each bigram's count among the classes, in proportion to p(c | v) p(w | c)."""
    starts, followers, counts = bigrams
    classes, emissions = model.classes, model.emissions
    for context in range(len(starts) - 1):
        for bigram in range(starts[context], starts[context + 1]):
            word = followers[bigram]
            total = 0.0
            for c in range(classes.shape[1]):
                total += classes[context, c] * emissions[word, c]
            scale = counts[bigram] / total
            for c in range(classes.shape[1]):
                share = scale * classes[context, c] * emissions[word, c]
                by_context[context, c] += share
                by_word[word, c] += share
