"""Polya urns over the document so far: what it has put after each context, fading with age."""

from functools import cache
from typing import NamedTuple

import numpy as np

from bursty.lm.adaptive.decisions import Decisions
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel

HORIZON = 1 << 15
"""A context's urn forgets tokens that are further back than this."""
_BALLS = 32
"""... and all but this many of its latest."""


@cache
def _power_law() -> Array:
    """A ball's weight by age. Words recur by a power law, not an exponential one."""
    return np.asarray((1 + np.arange(HORIZON) / 300) ** -0.7, np.float32)


class Events(NamedTuple):
    """The tokens to be predicted."""

    hashes: Array
    """int64: of each one's context."""
    positions: Array
    starts: Array
    """Where its document begins."""
    leaves: Array


class ContextUrns:
    """An urn per context, kept as a chain through the latest tokens."""

    def __init__(self, length: int) -> None:
        """`length` is that of the whole text, so that a short one costs little."""
        size = min(HORIZON, 1 << length.bit_length())
        self._latest = np.zeros(2 * size, np.int64)
        self._chain = np.zeros((size, 3), np.int64)

    def read(self, events: Events, decisions: Decisions) -> Array:
        """Counts for `evidence.weigh`. Each token joins its urn once it has been predicted."""
        return _read_chains(self._latest, self._chain, _power_law(), events, decisions)


@kernel
def _read_chains(
    latest: Array, chain: Array, fading: Array, events: Events, decisions: Decisions
) -> Array:
    """`chain` is a ring, by position, of (the slot's previous position, context, leaf)."""
    hashes, positions, starts, leaves = events
    first, _, middle, below, _, is_settled = decisions
    counts = np.zeros((3, len(middle)), np.float32)
    bounds = np.zeros((len(middle) + 1, 2), np.int32)  # the last takes what has no row
    balls, weights = np.zeros(_BALLS, np.int32), np.zeros(_BALLS, np.float32)
    ring = len(chain) - 1
    for event, now in enumerate(positions):
        slot = (hashes[event] >> 40) & (len(latest) - 1)
        then, oldest = latest[slot], max(starts[event], now - HORIZON)
        low = high = 0
        while then > oldest and high < _BALLS:
            if chain[then & ring, 1] == hashes[event]:
                balls[high], weights[high] = chain[then & ring, 2], fading[now - then]
                high += 1
            then = chain[then & ring, 0]
        if is_settled:
            chain[now & ring, 0], chain[now & ring, 1] = latest[slot], hashes[event]
            chain[now & ring, 2], latest[slot] = leaves[event], now
        if high == 0:
            continue
        bounds[first[event], 1] = high
        for row in range(first[event], first[event + 1]):
            low, high = bounds[row, 0], bounds[row, 1]
            if low == high:
                continue
            # Partition the balls as quicksort does, so that each child has a range of them.
            cut, left, right = low, np.float32(0), np.float32(0)
            for ball in range(np.uint64(low), np.uint64(high)):
                leaf, weight = balls[ball], weights[ball]
                balls[ball], weights[ball] = balls[cut], weights[cut]
                balls[cut], weights[cut] = leaf, weight
                is_left = leaf < middle[row]
                left += weight * np.float32(is_left)
                right += weight * np.float32(not is_left)
                cut += is_left
            bounds[below[row, 0], 0], bounds[below[row, 0], 1] = low, cut
            bounds[below[row, 1], 0], bounds[below[row, 1], 1] = cut, high
            counts[0, row], counts[1, row] = left, right
    return counts


class _NodeTotals(NamedTuple):
    totals: Array
    """[nodes, 4], as they stood at the positions `updated`."""
    updated: Array
    fading: Array
    """What is left of them, by age."""


class WordUrn:
    """The urn of no context: per branch, how often it was taken and how often that was expected."""

    def __init__(self, span: float, nodes: int) -> None:
        self._urn = _NodeTotals(
            np.zeros((nodes, 4), np.float32), np.zeros(nodes, np.int64), _decay(span)
        )

    def read(self, positions: Array, starts: Array, decisions: Decisions, expected: Array) -> Array:
        """[4, rows]: taken left and right, then `expected` left and right, before each row."""
        return _read_nodes(self._urn, positions, starts, decisions, expected)


@cache
def _decay(span: float) -> Array:
    return np.asarray(np.exp(-np.arange(12 * span) / span), np.float32)


@kernel
def _read_nodes(
    urn: _NodeTotals, positions: Array, starts: Array, decisions: Decisions, expected: Array
) -> Array:
    totals, updated, fading = urn
    first, nodes, _, _, went_right, is_settled = decisions
    counts = np.zeros((4, len(nodes)), np.float32)
    for event, now in enumerate(positions):
        oldest = max(starts[event], now - len(fading))
        for row in range(first[event], first[event + 1]):
            node = nodes[row]
            kept = fading[now - updated[node]] if updated[node] > oldest else np.float32(0)
            for i in range(4):
                counts[i, row] = totals[node, i] * kept
            if is_settled:
                for side in range(2):
                    totals[node, side] = counts[side, row] + np.float32(side == went_right[row])
                    totals[node, 2 + side] = counts[2 + side, row] + expected[side, row]
                updated[node] = now
    return counts
