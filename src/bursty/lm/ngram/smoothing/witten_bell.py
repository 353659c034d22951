"""Witten and Bell 1991: p = (c + w T q) / (C + w T), with w = 1 unless tuned."""

import math

from bursty.lm.ngram.smoothing.rule import Choice, Rule, Smoother
from bursty.lm.ngram.smoothing.tuning import HeldOut


def weigh(weight: float) -> Choice:
    return Choice(Rule(per_follower=weight), {"follower_weight": weight})


def tune(held_out: HeldOut) -> list[Choice]:
    return held_out.optimise(
        lambda logs: [weigh(math.exp(log)) for log in logs],
        start=[0.0] * len(held_out.orders),
        bounds=[(math.log(0.01), math.log(100))] * len(held_out.orders),
    )


SMOOTHER = Smoother(lambda _order: weigh(1.0), tune)
