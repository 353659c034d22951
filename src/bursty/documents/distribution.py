"""The Dirichlet compound multinomial (DCM), or Polya distribution, over vectors of counts."""

import math
from typing import Any, Self

import numpy as np

from bursty.documents.counts import as_counts
from bursty.documents.dcm_fit import fit_alpha
from bursty.documents.dcm_score import log_coefficient, sequence_log_probabilities
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError, NotFittedError

PUBLISHED_SMOOTHING = 0.01


def smoothed(alpha: Array, smoothing: float = PUBLISHED_SMOOTHING) -> Array:
    """Add `smoothing` times the smallest non-zero parameter to all (Madsen et al. 2005)."""
    if not 0 <= smoothing < math.inf:
        raise BurstyError(f"smoothing must be a number from 0 up, not {smoothing}")
    seen = alpha[np.flatnonzero(alpha > 0)]
    # Documents without words say nothing, which leaves the uniform Dirichlet.
    return np.asarray(alpha + (smoothing * seen.min() if len(seen) else 1.0))


class DirichletMultinomial:
    """p(x) = n! / prod(x_w!) * Gamma(s) / Gamma(s + n) * prod(Gamma(x_w + a_w) / Gamma(a_w)).

    Give `alpha`, or call `fit`. Counts are dense or sparse, and may be fractional.
    """

    def __init__(self, alpha: Any = None) -> None:
        self._alpha = None if alpha is None else np.array(alpha, np.float64)
        given = self._alpha
        if given is not None and not (
            given.ndim == 1 and np.all(given >= 0) and 0 < given.sum() < math.inf
        ):
            raise BurstyError("alpha must be a vector of finite numbers from 0 up, not all 0")

    @property
    def alpha(self) -> Array:
        """The parameters, [words]."""
        if self._alpha is None:
            raise NotFittedError(
                "this DirichletMultinomial has no parameters; give alpha or call fit"
            )
        return self._alpha

    @property
    def precision(self) -> float:
        """The sum of alpha. The smaller it is, the burstier the words."""
        return float(self.alpha.sum())

    @property
    def mean(self) -> Array:
        """Each word's expected share of a document."""
        return self.alpha / self.precision

    def fit(self, counts: Any, smoothing: float = PUBLISHED_SMOOTHING) -> Self:
        """Maximum likelihood on [documents, words].

        A word that no document has gets `smoothing` times the smallest fitted parameter.
        """
        checked = as_counts(counts)
        if not checked.nnz:
            raise BurstyError("cannot fit a DCM: every count is 0")
        alpha = fit_alpha(checked)
        self._alpha = np.where(alpha > 0, alpha, smoothed(alpha, smoothing))
        return self

    def logpmf(self, counts: Any, coefficient: bool = True) -> Any:
        """The natural logarithm of p(x): a number for a vector, an array for a matrix.

        Without the multinomial `coefficient`, it is the probability of one order of the words.
        """
        checked = as_counts(counts)
        if checked.shape[1] != len(self.alpha):
            raise BurstyError(
                f"the counts have {checked.shape[1]} words and alpha has {len(self.alpha)}"
            )
        scores = sequence_log_probabilities(checked, self.alpha[None], np.array([self.precision]))
        result = scores[:, 0] + (log_coefficient(checked) if coefficient else 0)
        return float(result[0]) if np.ndim(counts) == 1 else result

    def sample(self, length: int, size: int | None = None, seed: Any = None) -> Array:
        """Counts of a document of `length` words, or [size, words] for `size` documents."""
        if size is not None and size < 0:
            raise BurstyError(f"size must be a whole number from 0 up, not {size}")
        generator = np.random.default_rng(seed)
        counts = np.zeros((1 if size is None else size, len(self.alpha)), np.int64)
        for row in counts:
            np.add.at(row, self.sample_words(length, generator), 1)
        return counts[0] if size is None else counts

    def sample_words(self, length: int, seed: Any = None) -> Array:
        """One document's word numbers in order, by Polya's urn.

        After i draws, the next copies one of them with probability i / (i + s).
        """
        if length < 0 or length != int(length):
            raise BurstyError(f"a document's length must be a whole number from 0 up, not {length}")
        generator = np.random.default_rng(seed)
        words = generator.choice(len(self.alpha), int(length), p=self.mean)
        positions = np.arange(len(words))
        balls = generator.random(len(words)) * (positions + self.precision)
        for position in np.flatnonzero(balls < positions):
            words[position] = words[int(balls[position])]
        return words
