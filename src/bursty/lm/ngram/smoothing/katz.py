"""Katz 1987: back-off, with Good-Turing discounts for counts up to a cut-off."""

import numpy as np

from bursty.lm.ngram.smoothing.absolute import FALLBACK, discount
from bursty.lm.ngram.smoothing.rule import (
    LARGEST_COUNT,
    Choice,
    OrderStatistics,
    Rule,
    Smoother,
    discount_table,
)
from bursty.lm.ngram.smoothing.tuning import HeldOut

CUT_OFF = 5


def good_turing(order: OrderStatistics, cut_off: int = CUT_OFF) -> Choice:
    """A count r becomes r (r*/r - m) / (1 - m): r* = (r+1) t_(r+1) / t_r, m = (k+1) t_(k+1) / t_1.

    The cut-off k is the highest, up to `cut_off`, at which each such count lies in (0, r].
    """
    t = order.counts_of_counts
    for k in range(cut_off, 1, -1):
        r = np.arange(1, k + 1)
        if not t[r].all() or (common := (k + 1) * t[k + 1] / t[1]) >= 1:
            continue
        kept = ((r + 1) * t[r + 1] / (r * t[r]) - common) / (1 - common)
        if ((kept > 1e-12) & (kept <= 1)).all():
            amounts = np.where(kept < 1 - 1e-12, r * (1 - kept), 0.0).tolist()
            rule = Rule(discounts=discount_table(*amounts, 0.0))
            return Choice(rule, {"cut_off": k, "discounts": [*amounts, 0.0]})
    return discount(FALLBACK)._replace(fell_back=True)


def tune(held_out: HeldOut) -> list[Choice]:
    """Each order's best cut-off in turn, twice over."""
    choices = [good_turing(order) for order in held_out.orders]
    for level, order in 2 * list(enumerate(held_out.orders)):
        options = [choices[level], *(good_turing(order, k) for k in range(2, LARGEST_COUNT))]
        trials = [[*choices[:level], option, *choices[level + 1 :]] for option in options]
        choices = min(trials, key=held_out.cross_entropy)
    return choices


SMOOTHER = Smoother(good_turing, tune, backs_off=True)
