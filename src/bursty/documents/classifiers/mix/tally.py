"""How many documents of each class have each feature, and what follows from that in closed form."""

import math
from typing import NamedTuple

import numpy as np

from bursty.documents.classifiers.targets import Targets
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.text.feature_counts import FeatureCounts

_PRIOR = 2.0
_LEAST_DIVERGENCE = 0.02


class Tally(NamedTuple):
    """Class c has `features[edges[c]:edges[c + 1]]`, each in so many `documents`."""

    edges: Array
    features: Array
    documents: Array
    totals: Array
    """Each feature's sum over the classes."""
    shares: Array
    """Each class's share of all the sums."""


def tally(counts: FeatureCounts, targets: Targets, usable: Array) -> Tally:
    """Of the features marked `usable`."""
    by_class = targets.members.tocsc()
    edges, rows = by_class.indptr.astype(np.int64), by_class.indices.astype(np.int64)
    return _tally(counts, edges, rows, targets.weights, usable)


@kernel
def _tally(
    counts: FeatureCounts, classes: Array, rows: Array, weights: Array, usable: Array
) -> Tally:
    room, n_classes = 1, len(classes) - 1
    for row in rows:
        room += counts.edges[row + 1] - counts.edges[row]
    room = min(room, n_classes * len(usable) + 1)
    features, documents = np.empty(room, np.int32), np.empty(room, np.float32)
    sums, totals = np.zeros(len(usable), np.float32), np.zeros(len(usable), np.float32)
    edges, shares = np.zeros(n_classes + 1, np.int64), np.zeros(n_classes)
    for label in range(n_classes):
        size = kept = edges[label]
        for row in rows[classes[label] : classes[label + 1]]:
            weight = np.float32(weights[row])
            if weight > 0:
                for feature in counts.features[counts.edges[row] : counts.edges[row + 1]]:
                    features[np.uint64(size)] = feature
                    size += sums[np.uint32(feature)] == 0
                    sums[np.uint32(feature)] += weight
        for i in range(edges[label], size):
            feature = features[i]
            if usable[feature]:
                features[kept], documents[kept] = feature, sums[feature]
                totals[feature] += sums[feature]
                shares[label] += sums[feature]
                kept += 1
            sums[feature] = 0
        edges[label + 1] = kept
    for label in range(n_classes):
        shares[label] = max(shares[label], 0.5)
    return Tally(edges, features[:kept], documents[:kept], totals, shares / shares.sum())


def _lifts(seen: Tally) -> Array:
    """How many documents would have the feature if all classes used it as this one does."""
    shares = np.repeat(seen.shares.astype(np.float32), np.diff(seen.edges))
    return np.asarray(seen.documents / shares)


def generative_weights(seen: Tally) -> Array:
    """For each entry, the logarithm of the class's EDCM parameter over that of a class without it.

    The parameters are shares of document frequency, shrunk towards the corpus's.
    """
    return np.asarray(np.log1p(_lifts(seen) / (np.float32(_PRIOR) * seen.totals[seen.features])))


def step_sizes(seen: Tally) -> Array:
    """Each feature's, averaging 1 over the text: larger the more it tells of the class.

    What it tells is the divergence of its classes from the corpus's, in units of log(classes),
    after adding half an occurrence that is spread as the corpus is.
    """
    half = np.float32(0.5)
    unseen = half / (seen.totals + half)
    lifts = (_lifts(seen) + half) * (2 * unseen[seen.features])
    unseen *= np.log(unseen)
    lifts *= np.log(lifts)
    lifts -= unseen[seen.features]
    lifts *= np.repeat(seen.shares.astype(np.float32), np.diff(seen.edges))
    np.add.at(unseen, seen.features, lifts)
    sizes = np.maximum(unseen, 0) / math.log(max(len(seen.shares), 2)) + _LEAST_DIVERGENCE
    sizes *= seen.totals > 0
    mean = (sizes * seen.totals).sum() / max(seen.totals.sum(), 1e-9)
    return np.asarray(sizes / (mean or 1), np.float32)
