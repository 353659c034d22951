"""Adam (Kingma and Ba, 2015), with weight decay apart from the gradient."""

from collections.abc import Sequence

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel

_MEAN_RATE, _SQUARE_RATE = np.float32(0.1), np.float32(0.005)
_FLOOR = np.float32(1e-12)


class Adam:
    """Changes contiguous float32 `weights` in place."""

    def __init__(self, weights: Sequence[Array], decay: float) -> None:
        self._weights, self._decay, self._steps = [one.reshape(-1) for one in weights], decay, 0
        self._moments = [np.zeros((2, one.size), np.float32) for one in weights]

    def step(self, gradients: Sequence[Array], rate: float) -> None:
        """Up the `gradients`."""
        self._steps += 1
        size = np.float32(rate * np.sqrt(1 - (1 - _SQUARE_RATE) ** self._steps))
        kept = np.float32(1 - rate * self._decay)
        for weights, moments, gradient in zip(self._weights, self._moments, gradients, strict=True):
            _step(weights, moments[0], moments[1], gradient.reshape(-1), size, kept)


@kernel
def _step(
    weights: Array, mean: Array, square: Array, gradient: Array, size: np.float32, kept: np.float32
) -> None:
    for i in range(len(weights)):
        slope = gradient[i] + _FLOOR  # or an idle weight's moments would turn subnormal, and slow
        mean[i] += _MEAN_RATE * (slope - mean[i])
        square[i] += _SQUARE_RATE * (slope * slope - square[i])
        weights[i] = kept * weights[i] + size * mean[i] / (np.sqrt(square[i]) + np.float32(1e-6))
