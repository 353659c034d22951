"""The rising factorial Gamma(a + x) / Gamma(a), of which the DCM is built.

Differences of `lgamma` or `digamma` lose every digit once a is large, as it is near the
multinomial limit, so the differences are expanded directly.
"""

import math

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel

# From here up, the asymptotic series below are exact to double precision.
_ASYMPTOTIC = 30.0


@inline
def _stirling_remainder(a: float) -> float:
    r = 1 / (a * a)
    return (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r / 1680))) / a


@inline
def log_rise(a: float, x: float) -> float:
    """log Gamma(a + x) - log Gamma(a), for a >= 0 and x >= 0."""
    if x == 0:
        return 0.0
    if a < _ASYMPTOTIC:
        return math.lgamma(a + x) - math.lgamma(a)
    leading = (a - 0.5) * math.log1p(x / a) + x * (math.log(a + x) - 1)
    return leading + _stirling_remainder(a + x) - _stirling_remainder(a)


@inline
def rise_slopes(a: float, x: float) -> tuple[float, float]:
    """The first derivative of `log_rise` in a, and minus the second."""
    first = second = 0.0
    while 1 <= x <= _ASYMPTOTIC:
        x -= 1
        term = 1 / (a + x)
        first += term
        second += term * term
    if x == 0:
        return first, second
    while a < _ASYMPTOTIC:
        u, v = 1 / a, 1 / (a + x)
        first += x * u * v
        second += x * u * v * (u + v)
        a += 1
    u, v = 1 / a, 1 / (a + x)
    gap, uu, vv = x * u * v, u * u, v * v
    first += math.log1p(x * u) + gap * (1 / 2 + (u + v) * (1 / 12 - (uu + vv) / 120))
    first += (uu**3 - vv**3) / 252 - (uu**4 - vv**4) / 240
    second += gap * (1 + (u + v) / 2 + (uu + u * v + vv) / 6) - (uu * uu * u - vv * vv * v) / 30
    return first, second


def log_rising(a: Array | float, x: Array | float) -> Array:
    """`log_rise` over arrays, broadcast against each other."""
    starts, steps = (np.array(side, np.float64, order="C") for side in np.broadcast_arrays(a, x))
    _log_rise_in_place(starts.reshape(-1), steps.reshape(-1))
    return starts


@kernel
def _log_rise_in_place(starts: Array, steps: Array) -> None:
    for i in range(len(starts)):
        starts[i] = log_rise(starts[i], steps[i])
