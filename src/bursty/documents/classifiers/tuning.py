"""Tuning inside the training data: a grid search on inner folds, and calibration."""

import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from bursty.documents.counts import Counts
from bursty.documents.splitting import Strata
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.text.copies import first_equal_rows

Trial: TypeAlias = Callable[[Counts, Array, Counts], Iterable[Array]]
"""Trains on counts and labels, and gives each candidate's scores of the held-out counts."""


class Choice(NamedTuple):
    value: float
    factor: float = 1.0
    """What calibrates the scores, if that was asked for."""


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


def grid_search(
    candidates: Sequence[float],
    trial: Trial,
    counts: Counts,
    labels: Array,
    *,
    seed: int | None,
    goal: Literal["accuracy", "accuracy, then calibrate", "calibrated log-loss"] = "accuracy",
    enough_held_out: float = math.inf,
) -> Choice:
    """The candidate that best meets `goal` on the inner folds. Ties go to the earliest."""
    hits, rows = np.zeros(len(candidates)), np.zeros(0, int)
    kept: list[list[Array]] = [[] for _ in candidates]
    for train, held in inner_folds(counts, labels, seed=seed):
        for i, scores in enumerate(trial(counts[train], labels[train], counts[held])):
            hits[i] += np.count_nonzero(scores.argmax(axis=1) == labels[held])
            # With many classes the scores are large, and only calibration needs them.
            if goal != "accuracy":
                kept[i].append(scores)
        rows = np.append(rows, held)
        if len(rows) >= enough_held_out:
            break
    best = int(hits.argmax())
    if goal == "accuracy" or not len(rows):
        return Choice(float(candidates[best]))
    if goal == "accuracy, then calibrate":
        order = np.argsort(rows)
        factor, _ = calibrate(np.vstack(kept[best])[order], labels[rows[order]])
        return Choice(float(candidates[best]), factor)
    factors, losses = np.transpose([calibrate(np.vstack(each), labels[rows]) for each in kept])
    return Choice(float(candidates[losses.argmin()]), float(factors[losses.argmin()]))


def inner_folds(
    counts: Counts, labels: Array, folds: int = 3, seed: int | None = 0
) -> Iterator[tuple[Array, Array]]:
    """Stratified (training rows, held-out rows), with identical documents on one side.

    Every training part has every class, so a class of one document is never held out. Tiny data
    may give fewer folds than were asked for, or none.
    """
    return stratified_folds(first_equal_rows(counts), labels, folds, seed)


def stratified_folds(
    groups: Array, labels: Array, folds: int, seed: int | None
) -> Iterator[tuple[Array, Array]]:
    """`inner_folds`, given each document's first copy."""
    check_seed(seed)
    dealt = Strata(labels, groups, favour_small=False).deal(folds, np.random.default_rng(seed))
    for fold in range(folds):
        held = dealt == fold
        emptied = ~np.isin(labels, labels[~held])
        held &= ~np.isin(groups, groups[emptied])
        if held.any():
            yield np.flatnonzero(~held), np.flatnonzero(held)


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
