"""The maximum-likelihood DCM, from histograms of counts.

With s the sum of alpha, the likelihood is stationary where, for every word w (Minka 2000),

    sum_d digamma(x_dw + alpha_w) - digamma(alpha_w) = sum_d digamma(n_d + s) - digamma(s).

Given s, each word's equation stands alone. That leaves one unknown: the s at which the words'
solutions add up to s. Bracketed Newton steps find it in a handful of passes, where the usual
fixed point takes hundreds and never ends on data that are not bursty.
"""

import math

import numpy as np

from bursty.documents.counts import Counts
from bursty.documents.rising import rise_slopes
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel

# The likelihood can rise for ever: towards s = 0 if no document has two different words, and
# towards the multinomial, s = infinity, if words repeat no more than by chance.
MIN_PRECISION = 1e-6
MAX_PRECISION = 1e10

_TALLIED_COUNTS = 64


def fit_alpha(counts: Counts) -> Array:
    """alpha, [words]. It is 0 for a word that no document has."""
    by_word = counts.tocsc()
    seen = np.flatnonzero(np.diff(by_word.indptr) > 0)
    alpha = np.zeros(counts.shape[1])
    if len(seen):
        edges = np.append(by_word.indptr[seen], counts.nnz).astype(np.int64)
        lengths, documents = np.unique(counts.sum(axis=1), return_counts=True)
        histograms = _histograms(edges, by_word.data)
        alpha[seen] = _solve(*histograms, lengths, documents.astype(np.float64))
    return alpha


@kernel
def _histograms(edges: Array, counts: Array) -> tuple[Array, Array, Array]:
    """Word w has the count `values[i]` in `times[i]` documents, for i from `starts[w]` on."""
    starts = np.zeros(len(edges), np.int64)
    values, times = np.empty(len(counts)), np.empty(len(counts))
    slots = np.full(_TALLIED_COUNTS, -1)
    size = 0
    for word in range(len(edges) - 1):
        for i in range(edges[word], edges[word + 1]):
            count = counts[i]
            if count < _TALLIED_COUNTS and count == int(count):
                if slots[int(count)] >= starts[word]:
                    times[slots[int(count)]] += 1
                    continue
                slots[int(count)] = size
            values[size], times[size] = count, 1
            size += 1
        starts[word + 1] = size
    return starts, values, times


@inline
def _slopes(a: float, values: Array, times: Array, start: int, end: int) -> tuple[float, float]:
    first = second = 0.0
    for i in range(start, end):
        slope, curvature = rise_slopes(a, values[i])
        first += times[i] * slope
        second += times[i] * curvature
    return first, second


@kernel
def _solve(starts: Array, values: Array, times: Array, lengths: Array, documents: Array) -> Array:
    alpha = np.empty(len(starts) - 1)
    # Most words never repeat. For those, alpha is their number of documents over `target`.
    repeating, size, single_total = np.empty(len(alpha), np.int64), 0, 0.0
    for word in range(len(alpha)):
        alpha[word] = times[starts[word]]
        repeats = (starts[word + 1] - starts[word] > 1) | (values[starts[word]] != 1)
        repeating[size] = word
        size += repeats
        single_total += alpha[word] * (1 - repeats)
    low, high = math.log(MIN_PRECISION), math.log(MAX_PRECISION)
    log_s = math.log(200.0)
    # `alpha` is kept multiplied by `target`: it is then a good start for the next s.
    for _ in range(200):
        s = math.exp(log_s)
        target, target_curvature = _slopes(s, lengths, documents, 0, len(lengths))
        total = single_total / target
        sensitivity = total * target_curvature / target
        for word in repeating[:size]:
            start, end = starts[word], starts[word + 1]
            a = alpha[word] / target
            for _ in range(100):
                # The slope is nearly proportional to 1 / a, so Newton works on its reciprocal.
                slope, curvature = _slopes(a, values, times, start, end)
                step = (slope / target - 1) * slope / curvature
                a = max(a + step, a / 10)
                if abs(step) < 1e-5 * a:
                    break
            alpha[word] = a * target
            total += a
            sensitivity += target_curvature / curvature
        excess = math.log(total / s)
        if excess > 0:
            low = log_s
        else:
            high = log_s
        move = excess / (1 - sensitivity * s / total)
        if abs(excess) < 1e-14 or abs(move) < 1e-7 or high - low < 1e-9:
            break
        log_s = log_s + move if low < log_s + move < high else (low + high) / 2
    for word in range(len(alpha)):
        alpha[word] *= s / (total * target)
    return alpha
