"""The one formula that every smoothing method is a case of.

After a context with total count C and T distinct followers, a word with count c has the mass

    (c - discount(c)) / (C + extra),   extra = per_follower T + per_context + odds(C) C,

and the rest goes to the next lower order. A method is a choice of these numbers for each order.
Building a model (estimate.py) and trying a rule on held-out text (tuning.py) both call the
functions at the end of this file.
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


class Weights(NamedTuple):
    """What one context multiplies by, to make a word's probability."""

    own: float
    """For the word's discounted count: 1 / (C + extra)."""
    seen: float
    """For its probability one order down, if the context has seen it; 0 when backing off."""
    unseen: float
    """The same, if not: the back-off weight."""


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
def discount_of(rule: Rule, count: int) -> float:
    return rule.discounts[np.uint64(min(count, LARGEST_COUNT))]  # type: ignore[no-any-return]


@inline
def set_aside(rule: Rule, total: float, followers: float, discounted: float) -> tuple[float, float]:
    """The lower order's share of a context, as a numerator and the denominator C + extra."""
    extra = rule.per_follower * followers + rule.per_context + rule.odds[bucket(total)] * total
    if not extra + discounted > 0:
        extra = rule.last_resort
    return discounted + extra, total + extra


@inline
def context_weights(
    own: float, share: float, covered: float, backs_off: bool, unseen_words: float
) -> Weights:
    """Spread the lower order's `share` over all words or, backing off, over the unseen ones.

    `covered` is the probability that the lower order gives to the seen words.
    """
    # A context that saw every word has no unseen word to back off for, so it interpolates.
    if backs_off and unseen_words > 0:
        return Weights(own, 0.0, share / (1 - covered))
    return Weights(own, share, share)


@inline
def probability(rule: Rule, weights: Weights, count: int, lower: float) -> float:
    """Of a word seen `count` times after a context, given its probability one order down."""
    if count > 0:
        return min(1.0, (count - discount_of(rule, count)) * weights.own + weights.seen * lower)
    return weights.unseen * lower
