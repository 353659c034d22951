"""From counts to probabilities, for any smoothing method."""

from collections.abc import Sequence

import numpy as np

from bursty.lm.ngram.backoff import Backoff
from bursty.lm.ngram.counting.counts import NgramCounts
from bursty.lm.ngram.smoothing.rule import (
    LARGEST_COUNT,
    OrderStatistics,
    Rule,
    Smoother,
    extra_count,
)
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.runtime.machine import prefetch
from bursty.runtime.parallel import ordered_map
from bursty.runtime.workspace import Workspace, runs_of
from bursty.text.vocabulary import BOS, FIRST_WORD

_LOOK_AHEAD = 32


def adjusted_counts(ngrams: NgramCounts, smoother: Smoother, workspace: Workspace) -> list[Array]:
    """The counts that `smoother` estimates each level from."""

    def adjust(level: int) -> Array:
        raw = ngrams.counts[level]
        if smoother.lower_orders == "raw" or level == ngrams.trie.order - 1:
            return raw if level else raw.copy()
        if smoother.lower_orders == "continuation":
            counts = ngrams.continuations(level, workspace)
        else:
            counts = workspace.empty(len(raw), np.int32)
            workspace.each(lambda block: counts[block].fill(0), len(raw))
        opening = ngrams.trie.descendants(BOS, level)
        workspace.copy(raw[opening], counts[opening])
        return counts

    threads = None if workspace.limit is None else 1
    counts = list(ordered_map(adjust, reversed(range(ngrams.trie.order)), threads))[::-1]
    counts[0][BOS] = 0
    return counts


def predicted_words(ngrams: NgramCounts, threshold: int) -> Array:
    """A mask of the words that have a probability: not `<s>`, nor a pruned word."""
    predicted = (ngrams.counts[0] > threshold) | (threshold == 0)
    predicted[:FIRST_WORD] = True
    predicted[BOS] = False
    return predicted


def order_statistics(
    counts: list[Array], vocabulary_size: int, backs_off: bool, workspace: Workspace
) -> list[OrderStatistics]:
    def histogram(level: Array) -> Array:
        parts = workspace.each(lambda block: _counts_of_counts(level[block]), len(level))
        return sum(parts, np.zeros(LARGEST_COUNT + 1, np.int64))

    return [OrderStatistics(histogram(level), vocabulary_size, backs_off) for level in counts]


def estimate(
    ngrams: NgramCounts,
    counts: list[Array],
    rules: Sequence[Rule],
    backs_off: bool,
    thresholds: Sequence[int],
    workspace: Workspace,
) -> Backoff:
    """The model. N-grams seen at most `thresholds[level]` times give their mass to the back-off."""
    trie = ngrams.trie
    model = Backoff.allocate(trie, workspace)
    predicted = predicted_words(ngrams, thresholds[0])
    n_words = int(predicted.sum())

    def raise_order(level: int, probabilities: Array) -> None:
        """Turn each n-gram's probability one order down into its own."""
        starts = trie.starts[level - 1] if level else np.array([0, trie.sizes[0]], np.int32)
        raw = ngrams.counts[level]
        if level == 0:
            raw = np.where(predicted, np.int32(thresholds[0] + 1), np.int32(0))
        settings = (rules[level], thresholds[level], backs_off, n_words)

        def smooth(run: slice) -> None:
            bounds = starts[run.start : run.stop + 1]
            weights = np.empty(len(bounds) - 1)
            _smooth(bounds, counts[level], raw, *settings, probabilities, weights)
            nodes = slice(bounds[0], bounds[-1])
            with np.errstate(divide="ignore"):
                np.log10(probabilities[nodes], out=model.probabilities[level][nodes])
                if level:
                    np.log10(weights, out=model.weights[level - 1][run])

        workspace.each(smooth, runs_of(starts))

    probabilities = predicted / n_words
    for level in range(trie.order):
        if level:
            probabilities = _gather(probabilities, ngrams.suffixes[level], workspace)
        raise_order(level, probabilities)
    return model


def _gather(values: Array, nodes: Array, workspace: Workspace) -> Array:
    gathered = workspace.empty(len(nodes), np.float64)

    def take(window: slice) -> None:
        part = workspace.resident(values[window])
        workspace.each(lambda run: _take(part, window.start, nodes[run], gathered[run]), len(nodes))

    for window in workspace.windows(len(values), 8):
        take(window)
    return gathered


@kernel
def _take(values: Array, first: int, nodes: Array, gathered: Array) -> None:
    for i in range(len(nodes)):
        prefetch(values, nodes[min(i + _LOOK_AHEAD, len(nodes) - 1)] - first)
        place = np.uint64(nodes[i] - first)
        if place < np.uint64(len(values)):
            gathered[i] = values[place]


@kernel
def _counts_of_counts(counts: Array) -> Array:
    histogram = np.empty(LARGEST_COUNT + 1, np.int64)
    # A vectorised pass per count beats one pass that keeps adding to the same entry.
    for wanted in range(LARGEST_COUNT + 1):
        matches = np.int32(0)
        for i in range(len(counts)):
            matches = np.int32(matches + np.int32(counts[i] == np.int32(wanted)))
        histogram[wanted] = matches
    return histogram


@kernel
def _smooth(
    bounds: Array,
    counts: Array,
    raw: Array,
    rule: Rule,
    threshold: int,
    backs_off: bool,
    n_words: int,
    probabilities: Array,
    weights: Array,
) -> None:
    """Apply `rule` to each context. `probabilities` holds the lower order's on entry."""
    for context in range(len(weights)):
        children = range(np.uint64(bounds[context]), np.uint64(bounds[context + 1]))
        total = followers = kept = dropped = 0
        discounted = covered = 0.0
        for node in children:
            count = counts[node]
            total += count
            followers += count > 0
            if raw[node] > threshold and count > 0:
                kept += 1
                discounted += rule.discounts[np.uint64(min(count, LARGEST_COUNT))]
                covered += probabilities[node]
            else:
                dropped += count
        if total == 0:
            weights[context] = 1.0
            continue
        discounted += dropped
        extra = extra_count(rule, float(total), followers, discounted)
        scale = 1 / (total + extra)
        weight = shared = (discounted + extra) * scale
        # A context that saw every word has no unseen word to back off for, so it interpolates.
        if backs_off and kept < n_words:
            weight, shared = weight / (1 - covered), 0.0
        for node in children:
            count = counts[node]
            if raw[node] > threshold and count > 0:
                mass = (count - rule.discounts[np.uint64(min(count, LARGEST_COUNT))]) * scale
                probabilities[node] = min(1.0, mass + shared * probabilities[node])
            else:
                probabilities[node] *= weight
        weights[context] = weight
