"""Weighing models by their scores of held-out documents (Wolpert 1992), which also calibrates."""

import math

import numpy as np
from scipy.optimize import minimize

from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel

# The priors, in nats against the log-loss of all held-out documents. They decide on tiny data.
_TOWARDS_EQUAL = 2.0
_TOWARDS_ZERO = 2.0
_AWAY_FROM_NOTHING = 2.0


def stack(
    scores: Array, offsets: Array, truth: Array, weights: Array, compete: bool
) -> tuple[Array, Array]:
    """The factors on `scores` and on `offsets` whose sum has the least log-loss.

    `scores` is [models, documents, outputs], with factors from 0 up. `offsets` is [terms, outputs],
    the same for every document, with factors of either sign. `truth` is [documents, outputs].
    """
    n_models = len(scores)
    terms = np.concatenate([scores, np.repeat(offsets[:, None], len(truth), 1)], dtype=np.float32)
    if compete:
        terms -= terms.mean(axis=2, keepdims=True)
    # A model's unit is how far it sets true outputs from the rest.
    units = np.ones(len(terms))
    for model in range(n_models):
        own = terms[model] if compete else terms[model] - terms[model].mean()
        units[model] = math.sqrt(np.square(own[truth] if compete else own).mean()) or 1.0
    # As in Platt scaling, allow for a document that goes the other way, or perfect held-out
    # answers would ask for infinite factors.
    doubt = 1 / (weights.sum() / 2 + 2)
    uniform = 1 / truth.shape[1] if compete else (truth.sum() + 1) / (truth.size + 2)
    wanted = (truth * (1 - doubt) + doubt * uniform).astype(np.float32)
    norm = math.sqrt(weights.sum())

    def loss(point: Array) -> tuple[float, Array]:
        value, slopes = _log_loss(
            terms, (point / units).astype(np.float32), wanted, weights, compete
        )
        slopes /= units
        shares, free = point[:n_models], point[n_models:]
        total, uneven = shares.sum() + 1e-6, shares - shares.mean()
        value += _TOWARDS_EQUAL / 2 * (uneven @ uneven) + _TOWARDS_ZERO / 2 * (free @ free)
        value -= _AWAY_FROM_NOTHING * math.log(total)
        slopes[:n_models] += _TOWARDS_EQUAL * uneven - _AWAY_FROM_NOTHING / total
        slopes[n_models:] += _TOWARDS_ZERO * free
        return value / norm, slopes / norm

    start = np.append(np.full(n_models, 3 / n_models), np.zeros(len(offsets)))
    bounds = [(0, None)] * n_models + [(None, None)] * len(offsets)
    best = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-5)
    factors = best.x / units
    return factors[:n_models], factors[n_models:]


@kernel
def _log_loss(
    terms: Array, factors: Array, wanted: Array, weights: Array, compete: bool
) -> tuple[float, Array]:
    """Its sum over the documents, and its slope in each factor."""
    n_terms, n_documents, n_outputs = terms.shape
    flat, mixed = terms.reshape(n_terms, -1), np.zeros(n_documents * n_outputs, np.float32)
    for term in range(n_terms):
        for i in range(len(mixed)):
            mixed[i] += factors[term] * flat[term, i]
    loss, errors = 0.0, mixed.reshape(n_documents, n_outputs)
    for row in range(n_documents):
        best, total, own = -np.inf, 0.0, 0.0
        for k in range(n_outputs):
            best = max(best, errors[row, k])
            own -= wanted[row, k] * errors[row, k]
        for k in range(n_outputs):
            score = np.float64(errors[row, k])
            if compete:
                errors[row, k] = math.exp(max(score - best, -30.0))
                total += errors[row, k]
            else:
                odds = math.exp(-min(abs(score), 30.0))
                errors[row, k] = (1 if score > 0 else odds) / (1 + odds)
                own += max(score, 0.0) + math.log(1 + odds)
        loss += weights[row] * (own + best + math.log(total) if compete else own)
        share = 1 / total if compete else 1.0
        for k in range(n_outputs):
            errors[row, k] = weights[row] * (share * errors[row, k] - wanted[row, k])
    slopes = np.zeros(n_terms)
    for i in range(len(mixed)):
        for term in range(n_terms):
            slopes[term] += mixed[i] * flat[term, i]
    return loss, slopes
