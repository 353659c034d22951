"""Logistic regression that joins the evidence on a decision, with weights that depend on counts.

A feature's weight is the sum of one entry per gate (a fact about the context, such as the longest
n-gram that matched) and one for how large its source's counts are.
"""

from typing import NamedTuple

import numpy as np

from bursty.lm.adaptive.evidence import GRADES, Evidence
from bursty.lm.adaptive.precision import halved, widened
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel

_LIMIT = np.float32(30)
_GATE_RATE = np.float32(0.015)
_GRADE_RATE = np.float32(0.03)
_CAUTION = 10
"""AdaGrad's starting sum of squares: a few examples move a weight only a little."""


class Mixer(NamedTuple):
    by_gate: Array
    """[gate values, 2 x pairs of features]; row 0 belongs to the gate that is always open."""
    by_grade: Array
    """[pairs, GRADES, 3]: a weight for each of the two features, and a constant."""

    @classmethod
    def starting_at(cls, weights: Array, gate_values: int) -> "Mixer":
        """`weights` is [pairs, 2]."""
        by_gate = np.zeros((gate_values, weights.size), np.float32)
        by_gate[0] = weights.ravel()
        return cls(by_gate, np.zeros((len(weights), GRADES, 3), np.float32))

    def rounded(self) -> "Mixer":
        return Mixer(**widened({name: halved(table) for name, table in self._asdict().items()}))

    def to_arrays(self) -> dict[str, Array]:
        """In 16 bits, where that changes nothing."""
        tables = self._asdict().items()
        return {name: halved(own) if (halved(own) == own).all() else own for name, own in tables}

    def log_odds(self, evidence: Evidence) -> Array:
        return _predict(self, evidence)


class _Squares(NamedTuple):
    """The sums of squared gradients so far."""

    by_gate: Array
    by_grade: Array


class Learner:
    """Improves a mixer in place, by AdaGrad on the log-likelihood (Duchi et al., 2011)."""

    def __init__(self, mixer: Mixer) -> None:
        self._mixer = mixer
        self._squares = _Squares(
            by_gate=np.full(mixer.by_gate.shape, _CAUTION, np.float32),
            by_grade=np.full(mixer.by_grade.shape[:2], _CAUTION, np.float32),
        )

    def learn(self, evidence: Evidence, went_right: Array, rows: Array, pace: float) -> None:
        """A step for each of `rows`; `pace`, from 0 to 1, scales the steps."""
        _learn(self._mixer, self._squares, evidence, went_right, rows, np.float32(pace))


@inline
def _log_odds(
    by_gate: Array, by_grade: Array, features: Array, gates: Array, grades: Array, summed: Array
) -> np.float32:
    for f in range(len(summed)):
        summed[f] = 0
    for gate in gates:
        weights = by_gate[gate]
        for f in range(len(summed)):
            summed[f] += weights[f]
    total = np.float32(0)
    for source in range(len(grades)):
        own = by_grade[source, grades[source]]
        total += (
            (summed[2 * source] + own[0]) * features[2 * source]
            + (summed[2 * source + 1] + own[1]) * features[2 * source + 1]
            + own[2]
        )
    return min(max(total, -_LIMIT), _LIMIT)


@kernel
def _predict(mixer: Mixer, evidence: Evidence) -> Array:
    (by_gate, by_grade), (features, gates, grades) = mixer, evidence
    log_odds = np.zeros(len(features), np.float32)
    summed = np.zeros(by_gate.shape[1], np.float32)
    for row in range(len(features)):
        log_odds[row] = _log_odds(by_gate, by_grade, features[row], gates[row], grades[row], summed)
    return log_odds


@kernel
def _learn(
    mixer: Mixer,
    sums: _Squares,
    evidence: Evidence,
    went_right: Array,
    rows: Array,
    pace: np.float32,
) -> None:
    (by_gate, by_grade), (gate_squares, grade_squares) = mixer, sums
    features, gates, grades = evidence
    summed = np.zeros(by_gate.shape[1], np.float32)
    for row in rows:
        x = features[row]
        log_odds = _log_odds(by_gate, by_grade, x, gates[row], grades[row], summed)
        error = np.float32(went_right[row] - 1 / (1 + np.exp(-log_odds)))
        for gate in gates[row]:
            weights, squares = by_gate[gate], gate_squares[gate]
            for f in range(len(weights)):
                gradient = error * x[f]
                squares[f] += gradient * gradient
                weights[f] += pace * _GATE_RATE * gradient / np.sqrt(squares[f])
        for source in range(grades.shape[1]):
            grade = grades[row, source]
            if grade:
                a, b = error * x[2 * source], error * x[2 * source + 1]
                grade_squares[source, grade] += a * a + b * b + error * error
                step = pace * _GRADE_RATE / np.sqrt(grade_squares[source, grade])
                by_grade[source, grade, 0] += step * a
                by_grade[source, grade, 1] += step * b
                by_grade[source, grade, 2] += step * error
