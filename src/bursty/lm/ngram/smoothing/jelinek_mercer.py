"""Jelinek and Mercer 1980: p = w c / C + (1 - w) q, with a weight per order and octave of C."""

import numpy as np

from bursty.lm.ngram.smoothing.rule import BUCKETS, Choice, Rule, Smoother
from bursty.lm.ngram.smoothing.tuning import HeldOut
from bursty.runtime.arrays import Array

DEFAULT_WEIGHT = 0.5
_MOST_STEPS = 200
_TOLERANCE = 1e-6


def weigh(weights: Array) -> Choice:
    return Choice(Rule(odds=(1 - weights) / weights), {"weights": weights.tolist()})


def tune(held_out: HeldOut) -> list[Choice]:
    """EM. Each bucket has one imagined token at its order's overall weight, so none reaches 1."""
    weights = np.full((len(held_out.levels), BUCKETS), DEFAULT_WEIGHT)
    totals = [level.followers.totals[level.contexts] for level in held_out.levels]
    buckets = [np.minimum(np.frexp(total)[1] - 1, BUCKETS - 1).astype(np.intp) for total in totals]
    previous = -np.inf
    for _ in range(_MOST_STEPS):
        probability = np.full(held_out.size, 1 / held_out.orders[0].vocabulary_size)
        own_shares = []
        for k, level in enumerate(held_out.levels):
            weight = weights[k, buckets[k]]
            own = weight * level.counts / totals[k]
            mixed = own + (1 - weight) * probability[level.tokens]
            probability[level.tokens] = mixed
            own_shares.append(own / mixed)
        reaching = np.ones(held_out.size)
        for k, level in reversed(list(enumerate(held_out.levels))):
            arrived = reaching[level.tokens]
            stopped = arrived * own_shares[k]
            reaching[level.tokens] = arrived - stopped
            overall = (stopped.sum() + DEFAULT_WEIGHT) / (arrived.sum() + 1)
            weights[k] = np.bincount(buckets[k], stopped, BUCKETS) + overall
            weights[k] /= np.bincount(buckets[k], arrived, BUCKETS) + 1
        likelihood = np.log(probability).mean()
        if abs(likelihood - previous) < _TOLERANCE:
            break
        previous = likelihood
    return [weigh(row) for row in weights.clip(1e-9, 1 - 1e-9)]


SMOOTHER = Smoother(lambda _order: weigh(np.full(BUCKETS, DEFAULT_WEIGHT)), tune)
