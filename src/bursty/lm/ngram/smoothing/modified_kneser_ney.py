"""Chen and Goodman 1998: Kneser-Ney with a discount each for counts of 1, 2, and 3 or more."""

import numpy as np

from bursty.lm.ngram.smoothing.absolute import TUNING_MARGIN, discount
from bursty.lm.ngram.smoothing.rule import Choice, OrderStatistics, Smoother
from bursty.lm.ngram.smoothing.tuning import HeldOut

FALLBACK = (0.5, 1.0, 1.5)
_COUNTS = np.array([1, 2, 3])


def default(order: OrderStatistics) -> Choice:
    """D_k = k - (k + 1) Y t_(k+1) / t_k, with Y = t1 / (t1 + 2 t2)."""
    t, k = order.counts_of_counts, _COUNTS
    if t[k].all():
        amounts = k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[k + 1] / t[k]
        # Backing off, a word whose whole count is discounted would get nothing.
        below_count = amounts < k if order.backs_off else amounts <= k
        if (amounts > 1e-12).all() and below_count.all():
            return discount(*amounts)
    return discount(*FALLBACK)._replace(fell_back=True)


def tune(held_out: HeldOut) -> list[Choice]:
    return held_out.optimise(
        lambda amounts: [discount(*three) for three in amounts.reshape(-1, 3)],
        start=[
            amount for order in held_out.orders for amount in default(order).rule.discounts[1:4]
        ],
        bounds=[(TUNING_MARGIN, k - TUNING_MARGIN) for k in (1, 2, 3)] * len(held_out.orders),
    )


SMOOTHER = Smoother(default, tune, lower_orders="continuation")
