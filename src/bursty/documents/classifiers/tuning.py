"""Tuning inside the training data: inner folds, and calibration of held-out scores."""

import numbers
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from bursty.documents.counts import Counts
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError


def check_seed(seed: object) -> None:
    if seed is not None and not (isinstance(seed, numbers.Integral) and int(seed) >= 0):
        raise BurstyError(f"random_state must be None or a whole number from 0 up, not {seed!r}")


def check_candidates(
    name: str, values: Any, allowed: Callable[[float], bool], in_words: str
) -> None:
    """Refuse anything but a non-empty sequence of `allowed` numbers."""
    given = np.asarray(values)
    if not (
        given.ndim == 1 and given.size and given.dtype.kind in "iuf" and all(map(allowed, given))
    ):
        raise BurstyError(f"{name} must be a list of numbers {in_words}, not {values!r}")


def copy_groups(counts: Counts) -> Array:
    """For each document, the row of the first one with the same counts."""
    # Equal rows have equal projections. A chance tie would only keep two documents together.
    projections = counts @ np.random.default_rng(0).random(counts.shape[1])
    _, first, group = np.unique(projections, return_index=True, return_inverse=True)
    return np.asarray(first[group])


def inner_folds(
    counts: Counts, labels: Array, folds: int = 3, seed: int | None = 0
) -> Iterator[tuple[Array, Array]]:
    """Stratified (training rows, held-out rows), with identical documents on one side.

    Every training part has every class, so a class of one document is never held out. Tiny data
    may give fewer folds than were asked for, or none.
    """
    check_seed(seed)
    groups = copy_groups(counts)
    leaders = np.random.default_rng(seed).permutation(np.unique(groups))
    leaders = leaders[np.argsort(labels[leaders], kind="stable")]
    fold_of_leader = np.empty(len(labels), np.int64)
    fold_of_leader[leaders] = np.arange(len(leaders)) % folds
    for fold in range(folds):
        held = fold_of_leader[groups] == fold
        emptied = ~np.isin(labels, labels[~held])
        held &= ~np.isin(groups, groups[emptied])
        if held.any():
            yield np.flatnonzero(~held), np.flatnonzero(held)


def correct(scores: Array, labels: Array) -> int:
    """How many documents' own classes have their highest score."""
    return int(np.count_nonzero(scores.argmax(axis=1) == labels))


def calibrate(scores: Array, labels: Array) -> tuple[float, float]:
    """The factor on held-out scores that minimises log-loss, and that loss.

    As in Platt scaling, the targets allow for one more document that goes the other way, which
    keeps the factor finite when every held-out document is classified correctly.
    """
    margins = scores - scores[np.arange(len(labels)), labels][:, None]
    spread = float(np.abs(margins).mean()) or 1.0
    doubt = float(margins.mean()) / (len(labels) / 2 + 1)

    def loss(log_factor: float) -> float:
        factor = np.exp(log_factor) / spread
        return float(logsumexp(factor * margins, axis=1).mean() - factor * doubt)

    best = minimize_scalar(loss, bounds=(-4, 6), method="bounded", options={"xatol": 1e-2})
    return float(np.exp(best.x) / spread), float(best.fun)
