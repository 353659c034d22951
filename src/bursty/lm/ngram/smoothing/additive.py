"""Additive smoothing (Laplace, Lidstone): p = (c + k) / (C + k V), with no lower order."""

import math

from bursty.lm.ngram.smoothing.rule import Choice, OrderStatistics, Rule, Smoother
from bursty.lm.ngram.smoothing.tuning import HeldOut
from bursty.runtime.errors import BurstyError


def add(pseudocount: float, order: OrderStatistics) -> Choice:
    if not 1e-30 <= pseudocount <= 1e30:
        raise BurstyError(f"the pseudocount must be above 0, not {pseudocount}; 0 is smoothing mle")
    rule = Rule(per_context=float(pseudocount * order.vocabulary_size))
    return Choice(rule, {"pseudocount": pseudocount})


def tune(held_out: HeldOut) -> list[Choice]:
    return held_out.optimise(
        lambda logs: [add(math.exp(logs[0]), order) for order in held_out.orders],
        start=[math.log(0.01)],
        bounds=[(math.log(1e-8), math.log(1e3))],
    )


SMOOTHER = Smoother(
    lambda order: add(1.0, order), tune, lower_orders="none", option=("pseudocount", add)
)
