"""The likelihood of held-out text under trial smoothing rules, without building a model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bursty.lm.ngram.counting.counts import NgramCounts
from bursty.lm.ngram.search import with_fences
from bursty.lm.ngram.smoothing.rule import LARGEST_COUNT, Choice, OrderStatistics, Rule, extra_count
from bursty.runtime.arrays import Array
from bursty.runtime.jit import kernel
from bursty.runtime.workspace import Workspace, blocks_of
from bursty.text.vocabulary import BOS

_LOOK_UPS = 256  # between two releases of mapped pages, as each look-up maps several


class HeldOutLevel(NamedTuple):
    """The held-out tokens whose context one order has seen, and what it knows of each context."""

    tokens: Array
    counts: Array
    contexts: Array
    """For each token, its row in the arrays below."""
    totals: Array
    histograms: Array
    """[context, count]: its followers by their count."""
    lower_totals: Array
    lower_histograms: Array
    """The same followers by their counts one order down, which back-off weights depend on."""


class HeldOut:
    def __init__(
        self,
        tokens: Array,
        ngrams: NgramCounts,
        counts: list[Array],
        orders: list[OrderStatistics],
        workspace: Workspace,
    ) -> None:
        self.orders = orders
        positions = np.flatnonzero(tokens != BOS)
        self.size = len(positions)
        step = None if workspace.limit is None else _LOOK_UPS // 4
        reach = ngrams.trie.order - 1
        if workspace.limit is not None:
            ngrams.trie.index = with_fences(ngrams.trie.all_words, workspace)

        def walk(block: slice) -> Array:
            start = max(0, block.start - reach)
            return ngrams.trie.walk(tokens[start : block.stop])[:, block.start - start :]

        nodes = np.hstack(workspace.each(walk, blocks_of(len(tokens), step)))
        self.levels = []
        for level in range(ngrams.trie.order):
            parents = nodes[level - 1, positions - 1] if level else np.zeros(self.size, np.int32)
            own = nodes[level, positions]
            self.levels.append(_describe(ngrams, counts, level, parents, own, workspace, step))

    def cross_entropy(self, choices: Sequence[Choice]) -> float:
        """In nats per token."""
        size = self.orders[0].vocabulary_size
        probability = np.full(self.size, 1 / size)
        below = np.zeros((self.size, 2))
        below[:, 1] = 1 / size
        lower = Rule()
        for level, choice in zip(self.levels, choices, strict=True):
            _apply(level, choice.rule, lower, self.orders[0].backs_off, size, probability, below)
            lower = choice.rule
        return float(-np.log(probability).mean())

    def optimise(
        self,
        choose: Callable[[Array], list[Choice]],
        start: list[float],
        bounds: list[tuple[float, float]],
    ) -> list[Choice]:
        """The choices, made by `choose` from a vector, with the least cross-entropy."""
        from scipy.optimize import minimize

        best = minimize(
            lambda values: self.cross_entropy(choose(values)),
            np.clip(start, *np.transpose(bounds)),
            method="L-BFGS-B",
            bounds=bounds,
            options={"ftol": 1e-8, "gtol": 1e-5, "eps": 1e-7},
        )
        return choose(best.x)


def _describe(
    ngrams: NgramCounts,
    counts: list[Array],
    level: int,
    parents: Array,
    nodes: Array,
    workspace: Workspace,
    step: int | None,
) -> HeldOutLevel:
    tokens = np.flatnonzero(parents >= 0)
    distinct, contexts = np.unique(parents[tokens], return_inverse=True)
    starts = ngrams.trie.starts[level - 1] if level else np.array([0, len(counts[0])], np.int32)
    totals = np.zeros((2, len(distinct)))
    histograms = np.zeros((2, len(distinct), LARGEST_COUNT + 1), np.int32)

    def summarise(block: slice) -> None:
        for side, (suffixes, values) in enumerate(sides):
            into = totals[side, block], histograms[side, block]
            _summarise(distinct[block], starts, suffixes, values, *into)

    sides = [(ngrams.suffixes[0], counts[level])]
    if level:
        sides.append((ngrams.suffixes[level], counts[level - 1]))
    workspace.each(summarise, blocks_of(len(distinct), step))
    seen = totals[0, contexts] > 0
    tokens, contexts = tokens[seen], contexts[seen]
    own = np.zeros(len(tokens), np.int32)
    present = np.flatnonzero(nodes[tokens] >= 0)

    def look_up(block: slice) -> None:
        own[present[block]] = counts[level][nodes[tokens[present[block]]]]

    workspace.each(look_up, blocks_of(len(present), step))
    return HeldOutLevel(tokens, own, contexts, totals[0], histograms[0], totals[1], histograms[1])


@kernel
def _summarise(
    contexts: Array, starts: Array, links: Array, counts: Array, totals: Array, histograms: Array
) -> None:
    """Sum and histogram the counts of each context's children, or of their `links` if given."""
    for row, context in enumerate(contexts):
        for node in range(starts[context], starts[context + 1]):
            count = counts[links[node]] if len(links) else counts[node]
            totals[row] += count
            histograms[row, min(count, LARGEST_COUNT)] += 1


@kernel
def _apply(
    level: HeldOutLevel,
    rule: Rule,
    lower: Rule,
    backs_off: bool,
    vocabulary_size: int,
    probability: Array,
    below: Array,
) -> None:
    """Raise `probability` by one order.

    For each token, `below` holds (a, b) such that one order down, a word that was seen after the
    token's context has the probability a (c - discount(c)) + b.
    """
    contexts = np.empty((len(level.totals), 4))
    for context in range(len(level.totals)):
        followers = discounted = 0.0
        lower_kept = level.lower_totals[context]
        for count in range(1, LARGEST_COUNT + 1):
            followers += level.histograms[context, count]
            discounted += level.histograms[context, count] * rule.discounts[count]
        if backs_off:
            for count in range(1, LARGEST_COUNT + 1):
                lower_kept -= level.lower_histograms[context, count] * lower.discounts[count]
        total = max(level.totals[context], 1.0)
        extra = extra_count(rule, total, followers, discounted)
        contexts[context, 0] = 1 / (total + extra)
        contexts[context, 1] = (discounted + extra) / (total + extra)
        contexts[context, 2], contexts[context, 3] = followers, lower_kept
    for i, token in enumerate(level.tokens):
        context, count = level.contexts[i], level.counts[i]
        scale, weight, followers = contexts[context, 0], contexts[context, 1], contexts[context, 2]
        mass = (count - rule.discounts[min(count, LARGEST_COUNT)]) * scale
        if not backs_off:
            probability[token] = mass + weight * probability[token]
        elif followers == vocabulary_size:
            probability[token] = mass + weight * probability[token]
            # Exact for unigrams. A longer context hardly ever sees every word and <unk>.
            below[token, 0], below[token, 1] = scale, weight / vocabulary_size
        else:
            covered = below[token, 0] * contexts[context, 3] + below[token, 1] * followers
            probability[token] = mass if count else weight / (1 - covered) * probability[token]
            below[token, 0], below[token, 1] = scale, 0.0
