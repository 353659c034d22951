"""Whether two classifiers differ by more than chance. Every p-value is two-sided."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from bursty.runtime.arrays import Array

CONFIDENCE = 0.95


class Outcome(NamedTuple):
    statistic: float
    p: float


def corrected_standard_error(values: Array, test_to_train: float) -> float:
    """Of a mean over splits, allowing for their overlap (Nadeau and Bengio, 2003)."""
    return float(np.sqrt((1 / len(values) + test_to_train) * np.var(values, ddof=1)))


def splits_tie(values: Array, documents: int) -> bool:
    """Whether shares of that many test documents are all alike, and so show nothing of chance."""
    return bool(np.ptp(values) < 0.5 / documents)


def nadeau_bengio(differences: Array, test_to_train: float) -> Outcome:
    """The corrected resampled t-test, on one difference per split."""
    mean = float(np.mean(differences))
    error = corrected_standard_error(differences, test_to_train)
    t = mean / error if error else 0.0 if mean == 0 else np.copysign(np.inf, mean)
    return Outcome(float(t), float(2 * stats.t.sf(abs(t), len(differences) - 1)))


def mcnemar(only_first_right: int, only_second_right: int) -> Outcome:
    """The exact test. Its statistic is the number of documents that only the first got right."""
    discordant = only_first_right + only_second_right
    p = stats.binomtest(only_first_right, discordant).pvalue if discordant else 1.0
    return Outcome(float(only_first_right), float(p))


def holm(p_values: Array) -> Array:
    """Holm's step-down adjustment of a family of p-values, in their own order."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def interval_over_splits(accuracies: Array, test_to_train: float) -> tuple[float, float]:
    error = corrected_standard_error(accuracies, test_to_train)
    half = error * stats.t.ppf((1 + CONFIDENCE) / 2, len(accuracies) - 1)
    mean = float(np.mean(accuracies))
    return max(mean - half, 0.0), min(mean + half, 1.0)


def interval_on_one_split(correct: int, documents: int) -> tuple[float, float]:
    """Wilson's interval."""
    low, high = stats.binomtest(correct, documents).proportion_ci(CONFIDENCE, "wilson")
    return float(low), float(high)
