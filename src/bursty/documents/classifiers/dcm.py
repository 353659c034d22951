"""The DCM classifier of Madsen, Kauchak and Elkan (2005)."""

import numpy as np

from bursty.documents.classifiers.base import CountClassifier, check_smoothing, log_priors
from bursty.documents.counts import Counts
from bursty.documents.dcm_fit import fit_alpha
from bursty.documents.dcm_score import sequence_log_probabilities
from bursty.documents.distribution import PUBLISHED_SMOOTHING, smoothed
from bursty.documents.rising import log_rising
from bursty.runtime.arrays import Array
from bursty.runtime.parallel import ordered_map


class PolyaClassifier(CountClassifier):
    """A DCM for each class: `alpha_` is [classes, words] and `precision_` holds its sums.

    A score is the document's `_scale` times its log-probability, plus the class's `bias_`.
    """

    alpha_: Array
    precision_: Array
    bias_: Array

    def _scale(self, counts: Counts) -> Array:
        return np.ones(counts.shape[0])

    def _scores(self, counts: Counts) -> Array:
        likelihoods = sequence_log_probabilities(counts, self.alpha_, self.precision_)
        return np.asarray(self._scale(counts)[:, None] * likelihoods + self.bias_)

    def word_scores(self, document: Counts) -> Array:
        repeats = document.data[:, None]
        # The term for the document's length is shared out among its words, by their counts.
        length = log_rising(self.precision_, repeats.sum()) * (repeats / repeats.sum())
        words = log_rising(self.alpha_.T[document.indices], repeats)
        return np.asarray(self._scale(document) * (words - length))

    def word_weights(self) -> Array:
        means: Array = self.alpha_ / self.precision_[:, None]
        return np.asarray(np.log(means, out=means))


class DCMClassifier(PolyaClassifier):
    """`dcm`: maximum likelihood for each class, and Bayes' rule.

    `smoothing` times a class's smallest non-zero parameter is added to all its parameters.
    """

    def __init__(self, smoothing: float = PUBLISHED_SMOOTHING) -> None:
        self.smoothing = smoothing

    def _fit(self, counts: Counts, labels: Array) -> None:
        check_smoothing("smoothing", self.smoothing)
        self.alpha_ = fit_each_class(counts, labels)
        for alpha in self.alpha_:
            alpha[:] = smoothed(alpha, self.smoothing)
        self.precision_ = self.alpha_.sum(axis=1)
        self.bias_ = log_priors(labels)


def fit_each_class(counts: Counts, labels: Array) -> Array:
    """Unsmoothed maximum-likelihood parameters, [classes, words]."""
    alpha = np.empty((labels.max() + 1, counts.shape[1]))
    fits = ordered_map(lambda label: fit_alpha(counts[labels == label]), range(len(alpha)))
    for row, fitted in zip(alpha, fits, strict=True):
        row[:] = fitted
    return alpha
