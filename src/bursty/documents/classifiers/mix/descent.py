"""Stochastic gradient ascent on log p(class | document), for one family of features."""

import math
from typing import NamedTuple

import numpy as np

from bursty.documents.classifiers.mix.rows import WORTH, Rows, length_scale, sum_rows
from bursty.documents.classifiers.targets import Targets
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel
from bursty.runtime.lanes import LANES, add_row
from bursty.text.feature_counts import FeatureCounts

_RATE = 6.0
_BIAS_RATE = 0.1
# What the true class has to win by.
_MARGIN = 6.0
# A document whose class is this nearly certain would hardly move anything.
_NEGLIGIBLE_ERROR = 0.01


class Task(NamedTuple):
    """Document d's true outputs are `outputs[edges[d]:edges[d + 1]]`."""

    edges: Array
    outputs: Array
    compete: bool
    order: Array
    """The documents to visit."""


def plan(targets: Targets, epochs: int, seed: int | None) -> Task:
    """A document of weight 2 is visited twice as often, which is steadier than a longer step."""
    generator, weights = np.random.default_rng(seed), targets.weights
    visits = ((weights + generator.random(len(weights))).astype(np.int64) for _ in range(epochs))
    order = [generator.permutation(np.repeat(np.arange(len(weights)), each)) for each in visits]
    truth = targets.outputs()
    edges, outputs = truth.indptr.astype(np.int64), truth.indices.astype(np.int64)
    return Task(edges, outputs, targets.compete, np.concatenate(order))


@kernel
def descend(
    counts: FeatureCounts, task: Task, rows: Rows, steps: Array, model: tuple[Array, Array]
) -> None:
    """Train the weights and the bias of `model` in place.

    Over the last three quarters of the visits the rate falls to 0, which acts as averaging would.
    """
    (weights, bias), errors = model, np.zeros(rows.width, np.float32)
    # Log odds move by a softmax's steps for two classes at once.
    rate = _RATE if task.compete else 2 * _RATE
    for visit in range(len(task.order)):
        row = task.order[visit]
        sum_rows(counts, row, rows, weights, errors)
        scores, truth = errors[: len(bias)], task.outputs[task.edges[row] : task.edges[row + 1]]
        for k in range(len(bias)):
            scores[k] += bias[k]
        worst = _softmax_errors(scores, truth[0]) if task.compete else _odds_errors(scores, truth)
        if worst < _NEGLIGIBLE_ERROR:
            continue
        decay = min(1.0, (1 - visit / len(task.order)) / 0.75)
        for k in range(len(bias)):
            bias[k] += decay * _BIAS_RATE * errors[k]
        step = np.float32(decay * rate) * length_scale(counts.lengths[row])
        for k in range(len(bias)):
            errors[k] *= step
        _move(counts, row, rows, steps, errors, weights)


@inline
def _exp(value: float) -> float:
    # Cutting off the tail saves time, and keeps float32 clear of denormal numbers.
    return math.exp(value) if value > -12 else 0.0


@inline
def _softmax_errors(scores: Array, label: int) -> float:
    """Replace scores by the gradient of log softmax(scores)[label]. Returns its largest entry."""
    scores[label] -= _MARGIN
    best, total = scores[0], 0.0
    for score in scores:
        best = max(best, score)
    for k in range(len(scores)):
        scores[k] = _exp(scores[k] - best)
        total += scores[k]
    for k in range(len(scores)):
        scores[k] *= np.float32(-1 / total)
    scores[label] += 1
    return float(scores[label])


@inline
def _odds_errors(scores: Array, truth: Array) -> float:
    """The same for outputs that are each true or false."""
    for k in truth:
        scores[k] = -scores[k]
    worst = 0.0
    for k in range(len(scores)):
        odds = _exp(min(scores[k] + _MARGIN, 30.0))
        scores[k] = -odds / (1 + odds)
        worst = max(worst, -scores[k])
    for k in truth:
        scores[k] = -scores[k]
    return worst


@inline
def _move(
    counts: FeatureCounts, row: int, rows: Rows, steps: Array, errors: Array, weights: Array
) -> None:
    start, end = counts.edges[row], counts.edges[row + 1]
    features, repeats = counts.features[start:end], counts.counts[start:end]
    edges, outputs, width = rows
    if width == 1:
        error = errors[0]
        for i in range(len(features)):
            feature = np.uint32(features[i])
            weights[feature] += WORTH[repeats[i]] * steps[feature] * error
        return
    if width == LANES:
        for i in range(len(features)):
            step = WORTH[repeats[i]] * steps[np.uint32(features[i])]
            add_row(weights, features[i] * LANES, errors, 0, LANES, step)
        return
    for i in range(len(features)):
        feature = np.uint32(features[i])
        first, last, step = edges[feature], edges[feature + 1], WORTH[repeats[i]] * steps[feature]
        if last - first == width:
            add_row(weights, first, errors, 0, width, step)
        else:
            for at in range(first, last):
                weights[np.uint64(at)] += step * errors[np.uint16(outputs[np.uint64(at)])]
