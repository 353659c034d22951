"""The smoothing study, after Chen and Goodman: each method by order and by training size."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from bursty.lm.ngram.counting.counts import NgramCounts, count_ngrams
from bursty.lm.ngram.model import NgramModel
from bursty.lm.perplexity import Evaluation, sums_between
from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.outputs import PathLike
from bursty.text.store import TokenStore

TUNED = "-tuned"


class Fits(NamedTuple):
    """Several fits of one method: a table row and the test sentences' log10 scores for each."""

    rows: list[dict[str, Any]]
    scores: Array

    def save(self, path: PathLike) -> None:
        storage.save(path, "sentence-scores", {"rows": self.rows}, {"scores": self.scores})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        stored = storage.load(path, "sentence-scores")
        return cls(stored.settings["rows"], stored.arrays["scores"])


class Parts(NamedTuple):
    """A corpus in one vocabulary."""

    name: str
    train: TokenStore
    valid: TokenStore
    test: TokenStore

    @classmethod
    def load(cls, name: str, *paths: PathLike) -> Self:
        return cls(name, *map(TokenStore.load, paths))


def perplexity_row(
    corpus: str, method: str, order: int, tuned: bool, store: TokenStore, scores: Array
) -> dict[str, Any]:
    total = Evaluation.of(store.tokens, store.unknown, scores)
    return {
        "corpus": corpus,
        "method": method,
        "order": order,
        "perplexity": total.perplexity,
        "oov_rate": total.oov / total.tokens,
        "perplexity_known": total.perplexity_known,
        "zero_rate": total.zeros / total.tokens,
        "tokens": total.tokens,
        "tuned": tuned,
    }


def by_order(
    parts: Parts, counts: NgramCounts, method: str, orders: Sequence[int]
) -> tuple[Fits, NgramModel]:
    """The fits of `method` (perhaps ending in `-tuned`), and the model of the highest order."""
    tuned = method.endswith(TUNED)
    rows, sentences = [], []
    for order in sorted(orders):
        model = NgramModel(order, method.removesuffix(TUNED))
        model.fit(parts.train, parts.valid if tuned else None, counts=counts)
        scores = model.log10_probabilities(parts.test)
        rows.append(perplexity_row(parts.name, method, order, tuned, parts.test, scores))
        sentences.append(sums_between(scores, parts.test.sentences))
    return Fits(rows, np.array(sentences)), model


def by_size(
    parts: Parts, method: str, orders: Sequence[int], shares: Sequence[float], seed: int
) -> Fits:
    """Fits on nested random samples of the training sentences, all in the whole vocabulary."""
    shuffled = np.random.default_rng(seed).permutation(len(parts.train.sentences) - 1)
    rows, scores = [], []
    for size in sorted({max(1, round(share * len(shuffled))) for share in shares}):
        train = parts.train.select_sentences(np.sort(shuffled[:size]))
        counts = count_ngrams(train.tokens, len(train.vocabulary), max(orders))
        fits, _ = by_order(parts._replace(train=train), counts, method, orders)
        rows += [row | {"train_tokens": len(train.tokens) - size} for row in fits.rows]
        scores.append(fits.scores)
    return Fits(rows, np.vstack(scores))
