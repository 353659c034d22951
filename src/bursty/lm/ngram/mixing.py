"""Linear mixtures of n-gram models, and their merger into one back-off model."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from bursty.lm.base import Corpus
from bursty.lm.ngram.backoff import Backoff
from bursty.lm.ngram.editing import renormalise, trie_of
from bursty.lm.ngram.model import NgramModel
from bursty.lm.perplexity import perplexity
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.text.sources import documents_of
from bursty.text.store import TokenStore, tokenize
from bursty.text.vocabulary import BOS, UNK, Vocabulary

_MOST_STEPS = 10_000
_TOLERANCE = 1e-9
_LEAST_WEIGHT = 1e-9


class Mixture:
    """A weighted average of models over all their words. A model gives 0 to a word it lacks."""

    def __init__(
        self, models: Sequence[NgramModel], weights: Sequence[float] | None = None
    ) -> None:
        if len(models) < 2 or not all(isinstance(model, NgramModel) for model in models):
            raise BurstyError("mixing takes two n-gram models or more, fitted or loaded")
        if len(tokenizers := sorted({model.tokenizer for model in models})) > 1:
            raise BurstyError(f"models cannot be mixed across tokenizers: {', '.join(tokenizers)}")
        given = np.ones(len(models)) if weights is None else np.array(weights, float)
        if given.shape != (len(models),) or not ((given > 0) & np.isfinite(given)).all():
            raise BurstyError(f"give {len(models)} weights, one per model, each above 0")
        self.models, self.weights, self.tokenizer = list(models), given / given.sum(), tokenizers[0]
        self.vocabulary = Vocabulary()
        self._shared_ids = [
            self.vocabulary.interner.add(model.vocabulary.interner.spans()) for model in models
        ]
        self._own_ids = [self.vocabulary.ids_in(model.vocabulary) for model in models]

    def _probabilities(self, corpus: Corpus) -> Array:
        """[model, scored token]."""
        if not isinstance(corpus, TokenStore):
            corpus = tokenize(
                documents_of(corpus, self.models[0].columns), self.tokenizer, self.vocabulary
            )
        tokens = corpus.with_vocabulary(self.vocabulary).tokens
        if not len(tokens):
            raise BurstyError("the held-out text holds no words")
        rows = []
        for model, ids in zip(self.models, self._own_ids, strict=True):
            scores = model.backoff.score(np.maximum(ids[tokens], UNK)).astype(np.float64)
            rows.append((10**scores * (ids[tokens] >= 0))[tokens != BOS])
        return np.array(rows)

    def tune(self, corpus: Corpus) -> Self:
        """Fit the weights to held-out text by EM."""
        probabilities = self._probabilities(corpus)
        probabilities = probabilities[:, probabilities.any(axis=0)]
        for _ in range(_MOST_STEPS if probabilities.size else 0):
            shares = probabilities @ (1 / (self.weights @ probabilities)) * self.weights
            shares = np.maximum(shares / shares.sum(), _LEAST_WEIGHT)
            previous, self.weights = self.weights, shares / shares.sum()
            if np.abs(self.weights - previous).max() < _TOLERANCE:
                break
        return self

    def perplexity(self, corpus: Corpus) -> float:
        """Of the exact mixture, which the merged model only approaches."""
        with np.errstate(divide="ignore"):
            scores = np.log10(self.weights @ self._probabilities(corpus))
        return float(perplexity(scores.sum(), len(scores)))

    def merged(self) -> NgramModel:
        """One model: exact on every n-gram that any model lists, and backing off for the rest."""
        order = max(model.order for model in self.models)
        listed = [
            ids[model.backoff.trie.rows(level)]
            for model, ids in zip(self.models, self._shared_ids, strict=True)
            for level in range(1, model.order)
        ]
        trie = trie_of(listed, len(self.vocabulary), order)
        del listed
        merged = Backoff.allocate(trie)
        merged.all_weights[:] = 0
        for level in range(order):
            rows = trie.rows(level)
            total = np.zeros(len(rows))
            for model, ids, weight in zip(self.models, self._own_ids, self.weights, strict=True):
                own = ids[rows[:, -model.order :]]
                scores = model.backoff.conditional(np.maximum(own, UNK))
                total += weight * np.exp(scores * np.log(10)) * (own[:, -1] >= 0)
            with np.errstate(divide="ignore"):
                merged.probabilities[level][:] = np.log10(np.minimum(total, 1))
        renormalise(merged, all(model.backoff.has_zeros() for model in self.models))
        result = NgramModel.from_backoff(merged, self.vocabulary, self.tokenizer, "mixture")
        result.columns = self.models[0].columns
        return result
