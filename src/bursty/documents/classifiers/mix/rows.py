"""Weights by feature and output, in memory that follows the data.

A common feature has a full row. A rare one has a weight only for the classes it was seen with.
With few classes, all rows are full.
"""

from typing import NamedTuple

import numpy as np

from bursty.documents.classifiers.mix.tally import Tally
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel
from bursty.runtime.lanes import LANES, add_row, padded
from bursty.runtime.machine import prefetch
from bursty.text.feature_counts import FeatureCounts
from bursty.text.features import MOST_COUNT

# A neutral feature's alpha: its repeats count for 3/4, 3/5, ... of the first occurrence.
_NEUTRAL = 3.0
WORTH = np.cumsum([0, *(_NEUTRAL / (_NEUTRAL + np.arange(MOST_COUNT)))]).astype(np.float32)
"""By count x: the slope of a DCM's log-likelihood in log alpha, at the neutral alpha."""


class Rows(NamedTuple):
    """Feature f has the weights from `edges[f]` to `edges[f + 1]`: `width`, or of `outputs`."""

    edges: Array
    outputs: Array
    width: int


@inline
def length_scale(length: int) -> np.float32:
    """Keeps long documents from being overconfident."""
    return np.float32(1 / np.sqrt(max(length, 1)))


def lay_out(seen: Tally, n_outputs: int, values: Array) -> tuple[Rows, Array]:
    """Rows for the features seen, and the `values` of the tally's entries as their weights."""
    if n_outputs == 1:
        weights, last = np.zeros(len(seen.totals), np.float32), seen.edges[-2]
        weights[seen.features[last:]] = values[last:]
        weights[seen.features[:last]] -= values[:last]
        return Rows(np.arange(len(weights) + 1), np.zeros(len(weights), np.int16), 1), weights
    return _lay_out(seen, padded(n_outputs), values)


@kernel
def _lay_out(seen: Tally, width: int, values: Array) -> tuple[Rows, Array]:
    sizes = np.zeros(len(seen.totals), np.int32)
    for feature in seen.features:
        sizes[feature] += 1
    edges = np.zeros(len(sizes) + 1, np.int64)
    for feature in range(len(sizes)):
        is_full = width == LANES or 4 * sizes[feature] > width or 2 * seen.totals[feature] >= width
        edges[feature + 1] = edges[feature] + (width if is_full else sizes[feature])
        sizes[feature] = 0
    outputs, weights = np.zeros(edges[-1], np.int16), np.zeros(edges[-1], np.float32)
    for label in range(len(seen.edges) - 1):
        for i in range(seen.edges[label], seen.edges[label + 1]):
            feature = seen.features[i]
            is_full = edges[feature + 1] - edges[feature] == width
            at = edges[feature] + (label if is_full else sizes[feature])
            outputs[at], weights[at] = label, values[i]
            sizes[feature] += 1
    return Rows(edges, outputs, width), weights


@inline
def sum_rows(counts: FeatureCounts, row: int, rows: Rows, weights: Array, scores: Array) -> None:
    """Set `scores`, of `rows.width`, to what the features of one document add."""
    start, end = counts.edges[row], counts.edges[row + 1]
    features, repeats = counts.features[start:end], counts.counts[start:end]
    scale = length_scale(counts.lengths[row])
    if rows.width == 1:
        total = np.float32(0)
        for i in range(len(features)):
            total += WORTH[repeats[i]] * weights[np.uint32(features[i])]
        scores[0] = scale * total
        return
    edges, outputs, width = rows
    for k in range(width):
        scores[k] = 0
    if width == LANES:
        for i in range(len(features)):
            add_row(scores, 0, weights, features[i] * LANES, LANES, scale * WORTH[repeats[i]])
        return
    for feature in features:
        at = edges[np.uint32(feature)]
        prefetch(weights, at)
        prefetch(outputs, at)
    for i in range(len(features)):
        first, last = edges[np.uint32(features[i])], edges[np.uint32(features[i] + 1)]
        value = scale * WORTH[repeats[i]]
        if last - first == width:
            add_row(scores, 0, weights, first, width, value)
        else:
            for at in range(first, last):
                scores[np.uint16(outputs[np.uint64(at)])] += value * weights[np.uint64(at)]


@kernel
def score_documents(counts: FeatureCounts, documents: Array, rows: Rows, weights: Array) -> Array:
    """[documents, rows.width]."""
    scores = np.empty((len(documents), rows.width), np.float32)
    for i in range(len(documents)):
        sum_rows(counts, documents[i], rows, weights, scores[i])
    return scores
