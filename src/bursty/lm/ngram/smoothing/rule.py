"""The one formula that every smoothing method is a case of.

After a context with total count C and T distinct followers, a word with count c has the mass

    (c - discount(c)) / (C + extra),   extra = per_follower T + per_context + odds(C) C,

and the rest goes to the next lower order. A method is a choice of these numbers for each order.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline

if TYPE_CHECKING:
    from bursty.lm.ngram.smoothing.tuning import HeldOut

LARGEST_COUNT = 11
"""Counts from here up share one discount."""
BUCKETS = 32


class Rule(NamedTuple):
    discounts: Array = np.zeros(LARGEST_COUNT + 1)
    """By count."""
    per_follower: float = 0.0
    per_context: float = 0.0
    odds: Array = np.zeros(BUCKETS)
    """By `bucket(C)`."""
    last_resort: float = 1.0
    """The `extra` of a context that would otherwise leave nothing for unseen words."""


class OrderStatistics(NamedTuple):
    """What a method may use to choose its rule for one order."""

    counts_of_counts: Array
    """Entry k is the number of n-grams with count k, up to LARGEST_COUNT."""
    vocabulary_size: int
    backs_off: bool


class Choice(NamedTuple):
    rule: Rule
    parameters: dict[str, float | list[float]]
    """The rule in the method's own terms, for `info`."""
    fell_back: bool = False


class Smoother(NamedTuple):
    default: Callable[[OrderStatistics], Choice]
    tune: Callable[["HeldOut"], list[Choice]] | None = None
    lower_orders: Literal["raw", "continuation", "none"] = "raw"
    """The counts below the top order. N-grams that begin with `<s>` always keep their own."""
    backs_off: bool = False
    option: tuple[str, Callable[[float, OrderStatistics], Choice]] | None = None
    """The name of a parameter that users may set by hand, and the choice for a value of it."""


def discount_table(*discounts: float) -> Array:
    """The discounts of counts 1, 2, ...; the last serves all higher counts."""
    return np.array([0.0, *discounts, *[discounts[-1]] * (LARGEST_COUNT - len(discounts))])


@inline
def bucket(total: float) -> int:
    """floor(log2(total)), for a total of at least 1."""
    return min(int(np.float64(total).view(np.int64) >> 52) - 1023, BUCKETS - 1)


@inline
def extra_count(rule: Rule, total: float, followers: float, discounted: float) -> float:
    extra = rule.per_follower * followers + rule.per_context + rule.odds[bucket(total)] * total
    return extra if extra + discounted > 0 else rule.last_resort
