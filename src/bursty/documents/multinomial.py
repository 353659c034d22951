"""Multinomial naive Bayes, the model that takes every occurrence of a word as independent."""

import numpy as np
from sklearn.naive_bayes import MultinomialNB

from bursty.arrays import Array
from bursty.documents.base import LinearClassifier, check_smoothing, log_priors
from bursty.documents.counts import Counts, class_totals
from bursty.documents.tuning import check_candidates, correct, inner_folds


class MultinomialClassifier(LinearClassifier):
    """`multinomial`: scikit-learn's MultinomialNB, with add-one smoothing by default."""

    def __init__(self, pseudocount: float = 1.0) -> None:
        self.pseudocount = pseudocount

    def _fit(self, counts: Counts, labels: Array) -> None:
        self.weights_, self.bias_ = _fit_multinomial(counts, labels, self.pseudocount)


class TunedMultinomialClassifier(LinearClassifier):
    """`multinomial-tuned`: the most accurate of `pseudocounts` on three inner folds.

    Ties go to the earliest.
    """

    def __init__(
        self,
        pseudocounts: tuple[float, ...] = (1.0, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001),
        random_state: int | None = 0,
    ) -> None:
        self.pseudocounts = pseudocounts
        self.random_state = random_state

    def _fit(self, counts: Counts, labels: Array) -> None:
        check_candidates("pseudocounts", self.pseudocounts, lambda a: 0 < a < np.inf, "above 0")
        hits = np.zeros(len(self.pseudocounts))
        for train, held in inner_folds(counts, labels, seed=self.random_state):
            # MultinomialNB would count again for every candidate.
            totals = class_totals(counts[train], labels[train], len(self.classes_))
            by_word, sizes, tested = totals.T.copy(), totals.sum(axis=1), counts[held]
            for i, pseudocount in enumerate(self.pseudocounts):
                weights = np.log((by_word + pseudocount) / (sizes + pseudocount * len(by_word)))
                hits[i] += correct(tested @ weights + log_priors(labels[train]), labels[held])
        self.pseudocount_ = float(self.pseudocounts[int(hits.argmax())])
        self.weights_, self.bias_ = _fit_multinomial(counts, labels, self.pseudocount_)


def _fit_multinomial(counts: Counts, labels: Array, pseudocount: float) -> tuple[Array, Array]:
    check_smoothing("pseudocount", pseudocount)
    model = MultinomialNB(alpha=pseudocount).fit(counts, labels)
    return np.asfortranarray(model.feature_log_prob_), model.class_log_prior_
