"""The smoothing study, after Chen and Goodman: each method by order and by training size."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bursty.lm.ngram.model import NgramModel
from bursty.studies.lm_scores import Fitted, SentenceScores, SplitCorpus, fit_and_test


def fit(corpus: SplitCorpus, method: str, order: int, **parameters: Any) -> Fitted:
    """A method whose name ends in `-tuned` has its parameters fitted on the validation text."""
    smoothing = method.removesuffix("-tuned")
    tuned = smoothing != method
    model = NgramModel(order, smoothing, **parameters)
    model.fit(corpus.train, corpus.valid if tuned else None, counts=corpus.counts)
    return Fitted(model, tuned)


def by_size(
    corpus: SplitCorpus, method: str, orders: Sequence[int], shares: Sequence[float], seed: int
) -> SentenceScores:
    """Fits on nested random samples of the training sentences, all in the whole vocabulary."""
    rows, scores = [], []
    for share in {corpus.sample_size(share): share for share in sorted(shares)}.values():
        sample = corpus.sample(share, seed, max(orders))
        fits = fit_and_test(fit, sample, method, orders).sentences
        rows += [row | {"train_tokens": sample.train_tokens} for row in fits.rows]
        scores.append(fits.scores)
    return SentenceScores(rows, np.vstack(scores))
