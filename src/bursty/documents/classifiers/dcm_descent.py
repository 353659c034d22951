"""Stochastic gradient steps on log p(class | document), where each class is a DCM.

The classes share one precision, so the term for the document's length is the same in all and
drops out. What is left of class c's log-probability is the sum over words of
log Gamma(alpha_wc + x_w) - log Gamma(alpha_wc), and only the document's own words get a gradient.
"""

import math
from typing import NamedTuple

import numpy as np

from bursty.documents.rising import log_rise, rise_slopes
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel

# Within these bounds, a product of _FACTORS_PER_LOGARITHM + _MULTIPLIED_COUNTS factors fits a
# float64. Multiplying, with a logarithm now and then, is what makes a step cheap.
_SMALLEST, _LARGEST = np.float32(1e-3), np.float32(1e3)
_FACTORS_PER_LOGARITHM = 64
_MULTIPLIED_COUNTS = 32

# A document whose class is this nearly certain would hardly move anything.
_NEGLIGIBLE_ERROR = 0.01
_BIAS_RATE = 0.1


class Documents(NamedTuple):
    """Counts in CSR form, then each row's class and the factor on its log-probabilities."""

    edges: Array
    words: Array
    counts: Array
    labels: Array
    scales: Array


class Steps(NamedTuple):
    rates: Array
    """Each word's step size."""
    gain: float
    """Makes up for the counts that are dropped."""
    margin: float
    """What the true class has to win by."""


@kernel
def descend(
    documents: Documents, order: Array, kept: Array, steps: Steps, alpha: Array, bias: Array
) -> None:
    """One pass over the rows `order`, changing `alpha` [words, classes] and `bias` in place.

    Only the counts marked in `kept` are seen.
    """
    edges, words, counts, labels, scales = documents
    rates, gain, margin = steps
    classes = len(bias)
    scores, products = np.empty(classes), np.empty(classes)
    errors, slopes = np.empty(classes, np.float32), np.empty(classes, np.float32)
    seen = np.empty(len(alpha) + 1, np.int64)
    for row in order:
        size = 0
        for i in range(edges[row], edges[row + 1]):
            seen[size] = i
            size += kept[i]
        _log_likelihoods(seen[:size], words, counts, alpha, products, scores)
        for k in range(classes):
            scores[k] = gain * scales[row] * scores[k] + bias[k]
        scores[labels[row]] -= margin
        _softmax_errors(scores, labels[row], errors)
        if errors[labels[row]] < _NEGLIGIBLE_ERROR:
            continue
        for k in range(classes):
            bias[k] += _BIAS_RATE * errors[k]
        for i in seen[:size]:
            rate = np.float32(rates[words[i]] * scales[row])
            _step(alpha[words[i]], counts[i], rate, errors, slopes)


@inline
def _is_multiplied(count: float) -> bool:
    return count <= _MULTIPLIED_COUNTS and count == int(count)


@inline
def _log_likelihoods(
    seen: Array, words: Array, counts: Array, alpha: Array, products: Array, scores: Array
) -> None:
    classes, factors = len(scores), 0
    for k in range(classes):
        products[k], scores[k] = 1.0, 0.0
    for i in seen:
        word, count = alpha[words[i]], counts[i]
        if not _is_multiplied(count):
            for k in range(classes):
                scores[k] += log_rise(np.float64(word[k]), count)
            continue
        for earlier in range(int(count)):
            for k in range(classes):
                products[k] *= word[k] + np.float32(earlier)
        factors += int(count)
        if factors >= _FACTORS_PER_LOGARITHM:
            for k in range(classes):
                products[k], scores[k] = 1.0, scores[k] + math.log(products[k])
            factors = 0
    for k in range(classes):
        scores[k] += math.log(products[k])


@inline
def _softmax_errors(scores: Array, label: int, errors: Array) -> None:
    """The gradient of log softmax(scores)[label]."""
    best, total = scores[0], 0.0
    for score in scores:
        best = max(best, score)
    for k in range(len(scores)):
        # The floor keeps float32 clear of denormal numbers, which are slow.
        errors[k] = math.exp(max(scores[k] - best, -30.0))
        total += errors[k]
    for k in range(len(scores)):
        errors[k] = (k == label) - errors[k] / total


@inline
def _step(word: Array, count: float, rate: np.float32, errors: Array, slopes: Array) -> None:
    """Move one word's log alpha. Its slope is alpha * (digamma(alpha + x) - digamma(alpha))."""
    one, two = np.float32(1), np.float32(2)
    if _is_multiplied(count):
        for k in range(len(word)):
            slopes[k] = one
        for earlier in range(1, int(count)):
            for k in range(len(word)):
                slopes[k] += word[k] / (word[k] + np.float32(earlier))
    else:
        for k in range(len(word)):
            slopes[k] = word[k] * rise_slopes(np.float64(word[k]), count)[0]
    for k in range(len(word)):
        move = min(max(rate * errors[k] * slopes[k], -one), one)
        # (2 + move) / (2 - move) is exp(move) to second order, and vectorises.
        word[k] = min(max(word[k] * (two + move) / (two - move), _SMALLEST), _LARGEST)
