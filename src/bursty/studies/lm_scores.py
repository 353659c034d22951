"""Fitting a language model of any kind, and keeping all that the tables need of it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from bursty.lm.base import LanguageModel
from bursty.lm.ngram.counting.counts import NgramCounts
from bursty.lm.perplexity import Evaluation, sums_between
from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.outputs import PathLike
from bursty.text.store import TokenStore


class SplitCorpus(NamedTuple):
    """A corpus in one vocabulary."""

    name: str
    train: TokenStore
    valid: TokenStore
    test: TokenStore
    counts: NgramCounts | None = None
    """Of `train`, if they have been made."""

    @classmethod
    def load(
        cls,
        name: str,
        train: PathLike,
        valid: PathLike,
        test: PathLike,
        counts: PathLike | None = None,
    ) -> Self:
        corpus = cls(name, TokenStore.load(train), TokenStore.load(valid), TokenStore.load(test))
        return corpus._replace(counts=NgramCounts.load(counts)) if counts else corpus


class Fitted(NamedTuple):
    model: LanguageModel
    tuned: bool
    """Whether it has learnt from the validation text."""


Fitter: TypeAlias = Callable[[SplitCorpus, str, int], Fitted]
"""Fits the method of that name at that order."""


class SentenceScores(NamedTuple):
    """Several fits of one method. Every interval and test is computed from these."""

    rows: list[dict[str, Any]]
    """Each fit's row of perplexity.csv."""
    scores: Array
    """[fits, test sentences]: log10 probabilities."""

    def save(self, path: PathLike) -> None:
        storage.save(path, "sentence-scores", {"rows": self.rows}, {"scores": self.scores})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        stored = storage.load(path, "sentence-scores")
        return cls(stored.settings["rows"], stored.arrays["scores"])


class Tested(NamedTuple):
    sentences: SentenceScores
    model: LanguageModel
    """Of the highest order."""
    tokens: Array
    """That model's log10 probability at each position of the test text."""


def fit_and_test(fit: Fitter, corpus: SplitCorpus, method: str, orders: Sequence[int]) -> Tested:
    test, rows, sentences = corpus.test, [], []
    for order in sorted(orders):
        model, tuned = fit(corpus, method, order)
        scores = model.log10_probabilities(test)
        fitted = {"corpus": corpus.name, "method": method, "order": order}
        rows.append(fitted | _measures(test, scores) | {"tuned": tuned})
        sentences.append(sums_between(scores, test.sentences))
    return Tested(SentenceScores(rows, np.array(sentences)), model, scores)


def _measures(test: TokenStore, scores: Array) -> dict[str, Any]:
    total = Evaluation.of(test.tokens, test.unknown, scores)
    return {
        "perplexity": total.perplexity,
        "oov_rate": total.oov / total.tokens,
        "perplexity_known": total.perplexity_known,
        "zero_rate": total.zeros / total.tokens,
        "tokens": total.tokens,
    }
