"""Perplexity, from the scores of tokens."""

import math
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np

from bursty.runtime.arrays import Array
from bursty.text.vocabulary import BOS


@dataclass(frozen=True)
class Evaluation:
    """Totals over scored tokens: every word and each `</s>`."""

    tokens: int = 0
    oov: int = 0
    """Words that had to be mapped to `<unk>`."""
    zeros: int = 0
    """Tokens with probability 0."""
    log10_probability: float = 0.0
    log10_probability_known: float = 0.0

    @classmethod
    def of(cls, tokens: Array, unknown: Array, scores: Array) -> "Evaluation":
        known = scores.copy()
        known[unknown] = 0
        known_total = float(known.sum(dtype=np.float64))
        total = known_total + float(scores[unknown].sum(dtype=np.float64))
        zeros = int(np.count_nonzero(np.isinf(scores))) if math.isinf(total) else 0
        return cls(int(np.count_nonzero(tokens != BOS)), len(unknown), zeros, total, known_total)

    def __add__(self, other: "Evaluation") -> "Evaluation":
        return Evaluation(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def perplexity(self) -> float:
        return float(perplexity(self.log10_probability, self.tokens))

    @property
    def perplexity_known(self) -> float:
        return float(perplexity(self.log10_probability_known, self.tokens - self.oov))


class Totals(NamedTuple):
    """An entry for each of some texts."""

    log10_probability: Array
    perplexity: Array
    tokens: Array
    oov: Array


def perplexity(log10_probability: float | Array, tokens: int | Array) -> Array:
    """NaN where there is no token."""
    with np.errstate(all="ignore"):
        return np.asarray(10 ** -np.divide(log10_probability, tokens))


def sums_between(values: Array, bounds: Array) -> Array:
    """The float64 sum of each `values[bounds[i]:bounds[i + 1]]`, for bounds that cover `values`."""
    sums = np.zeros(len(bounds) - 1)
    filled = np.flatnonzero(np.diff(bounds))
    sums[filled] = np.add.reduceat(values, bounds[filled], dtype=np.float64)
    return sums
