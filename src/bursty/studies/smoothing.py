"""The smoothing study, after Chen and Goodman: each method by order and by training size."""

from collections.abc import Sequence

import numpy as np

from bursty.lm.ngram.counting.counts import count_ngrams
from bursty.lm.ngram.model import NgramModel
from bursty.studies.lm_scores import Fitted, SentenceScores, SplitCorpus, fit_and_test


def fit(corpus: SplitCorpus, method: str, order: int) -> Fitted:
    """A method whose name ends in `-tuned` has its parameters fitted on the validation text."""
    smoothing = method.removesuffix("-tuned")
    tuned = smoothing != method
    model = NgramModel(order, smoothing)
    model.fit(corpus.train, corpus.valid if tuned else None, counts=corpus.counts)
    return Fitted(model, tuned)


def by_size(
    corpus: SplitCorpus, method: str, orders: Sequence[int], shares: Sequence[float], seed: int
) -> SentenceScores:
    """Fits on nested random samples of the training sentences, all in the whole vocabulary."""
    shuffled = np.random.default_rng(seed).permutation(len(corpus.train.sentences) - 1)
    rows, scores = [], []
    for size in sorted({max(1, round(share * len(shuffled))) for share in shares}):
        train = corpus.train.select_sentences(np.sort(shuffled[:size]))
        counts = count_ngrams(train.tokens, len(train.vocabulary), max(orders))
        sample = corpus._replace(train=train, counts=counts)
        fits = fit_and_test(fit, sample, method, orders).sentences
        rows += [row | {"train_tokens": len(train.tokens) - size} for row in fits.rows]
        scores.append(fits.scores)
    return SentenceScores(rows, np.vstack(scores))
