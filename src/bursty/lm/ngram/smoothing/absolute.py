"""Absolute discounting (Ney, Essen and Kneser 1994): p = (max(c - D, 0) + D T q) / C."""

from bursty.lm.ngram.smoothing.rule import Choice, OrderStatistics, Rule, Smoother, discount_table
from bursty.lm.ngram.smoothing.tuning import HeldOut
from bursty.runtime.errors import BurstyError

FALLBACK = 0.5
TUNING_MARGIN = 0.001
"""A tuned discount stays this far from 0 and from its count, so that no word gets nothing."""


def discount(*amounts: float) -> Choice:
    values = [float(amount) for amount in amounts]
    return Choice(Rule(discounts=discount_table(*values)), {"discounts": values})


def default(order: OrderStatistics) -> Choice:
    t1, t2 = order.counts_of_counts[1:3]
    if t1 == 0 or t2 == 0:
        return discount(FALLBACK)._replace(fell_back=True)
    return discount(t1 / (t1 + 2 * t2))


def by_hand(amount: float, _order: OrderStatistics) -> Choice:
    if not 0 < amount < 1:
        raise BurstyError(f"the discount must lie between 0 and 1, not {amount}")
    return discount(amount)


def tune(held_out: HeldOut) -> list[Choice]:
    return held_out.optimise(
        lambda amounts: [discount(amount) for amount in amounts],
        start=[default(order).rule.discounts[1] for order in held_out.orders],
        bounds=[(TUNING_MARGIN, 1 - TUNING_MARGIN)] * len(held_out.orders),
    )


SMOOTHER = Smoother(default, tune, option=("discount", by_hand))
