"""Fitting a language model of any kind, and keeping all that the tables need of it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from bursty.lm.base import LanguageModel
from bursty.lm.ngram.counting.counts import NgramCounts, count_ngrams
from bursty.lm.ngram.smoothing import check_order
from bursty.lm.perplexity import Evaluation, sums_between
from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike
from bursty.studies.rows import Row
from bursty.text.store import TokenStore

ALONE, ON_PART = "-alone", "-on-"
"""In a row's name: each sentence was scored alone; only this share of the text was trained on."""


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

    def sample(self, share: float, seed: int | None, order: int) -> Self:
        """With that share of the training sentences. A smaller sample is part of each larger."""
        shuffled = np.random.default_rng(seed).permutation(len(self.train.sentences) - 1)
        train = self.train.select_sentences(np.sort(shuffled[: self.sample_size(share)]))
        counts = count_ngrams(train.tokens, len(train.vocabulary), order)
        return self._replace(train=train, counts=counts)

    def sample_size(self, share: float) -> int:
        return max(1, round(share * (len(self.train.sentences) - 1)))

    @property
    def train_tokens(self) -> int:
        return len(self.train.tokens) - (len(self.train.sentences) - 1)


class Fitted(NamedTuple):
    model: LanguageModel
    tuned: bool | None
    """Whether it has learnt from the validation text, if that is known."""
    share: float = 1
    """Of the training text, if memory would not hold it all. Its row's name then says so."""


Fitter: TypeAlias = Callable[..., Fitted]
"""Given a SplitCorpus, a method's name, an order and any parameters, it fits that model."""
# Each of these would have a row predict other events than the rest.
_SHARED = ("tokenizer", "vocabulary", "vocabulary_size", "min_count")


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


def fit_row(fit: Fitter, corpus: SplitCorpus, name: str, row: Row, orders: Sequence[int]) -> Tested:
    """The parameter `order` stands in for `orders`."""
    parameters = dict(row.parameters)
    if shared := [key for key in _SHARED if key in parameters]:
        raise BurstyError(f"all rows share one {shared[0]}, so that perplexities can be compared")
    own = [parameters.pop("order")] if "order" in parameters else orders
    check_order(max(own))
    if row.size < 1:
        corpus = corpus.sample(row.size, row.seed, max(own))
    elif max(own) > max(orders):
        corpus = corpus._replace(counts=None)
    tested = fit_and_test(partial(fit, **parameters), corpus, row.model, own)
    if tested.model.follows_documents and not row.is_point:
        tested = _with_sentences_alone(tested, corpus.test)
    for fitted in tested.sentences.rows:
        method = name + fitted["method"].removeprefix(row.model)
        fitted |= {"method": method, "train_tokens": corpus.train_tokens}
        if fitted["order"] not in orders:
            fitted["compared_at"] = max(orders)
    return tested


def fit_and_test(fit: Fitter, corpus: SplitCorpus, method: str, orders: Sequence[int]) -> Tested:
    test, rows, sentences = corpus.test, [], []
    for order in sorted(orders):
        model, tuned, share = fit(corpus, method, order)
        scores = model.log10_probabilities(test)
        name = method if share == 1 else f"{method}{ON_PART}{int(100 * share)}%"
        fitted = {"corpus": corpus.name, "method": name, "order": order}
        rows.append(fitted | _measures(test, scores) | {"tuned": tuned})
        sentences.append(sums_between(scores, test.sentences))
    return Tested(SentenceScores(rows, np.array(sentences)), model, scores)


def _with_sentences_alone(tested: Tested, test: TokenStore) -> Tested:
    """One more row, which compares with models that cannot use the text already read."""
    rows, sums = tested.sentences
    scores = tested.model.log10_probabilities(replace(test, documents=test.sentences))
    row = rows[-1] | _measures(test, scores) | {"method": rows[-1]["method"] + ALONE}
    sums = np.vstack([sums, sums_between(scores, test.sentences)])
    return tested._replace(sentences=SentenceScores([*rows, row], sums))


def _measures(test: TokenStore, scores: Array) -> dict[str, Any]:
    total = Evaluation.of(test.tokens, test.unknown, scores)
    return {
        "perplexity": total.perplexity,
        "oov_rate": total.oov / total.tokens,
        "perplexity_known": total.perplexity_known,
        "zero_rate": total.zeros / total.tokens,
        "tokens": total.tokens,
    }
