"""Reading a text in order, and gathering every source's evidence on each decision."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bursty.lm.adaptive.counted import BURSTINESS_THRESHOLDS, Counted
from bursty.lm.adaptive.decisions import Decisions, along_paths, at_nodes
from bursty.lm.adaptive.design import NGRAM, UNIGRAM
from bursty.lm.adaptive.evidence import LEVELS, Evidence, as_base, by_row, surprise, weigh
from bursty.lm.adaptive.followers import follower_counts
from bursty.lm.adaptive.history import CLASS_SIZES, History
from bursty.lm.adaptive.topics import Topics, TopicUrn
from bursty.lm.adaptive.urns import ContextUrns, Events, WordUrn
from bursty.runtime.arrays import Array
from bursty.text.vocabulary import EOS

_NGRAM_SOURCES = 4
_COUNTED_STRENGTH = np.float32(1)
_URN_STRENGTH = np.float32(3)
_RARITIES = 20


class _Batch(NamedTuple):
    tokens: Array
    positions: Array
    starts: Array
    decisions: Decisions
    history: History
    bases: dict[str, Array]
    slots: Iterator[tuple[Array, Array]]
    """For each source in turn, where its two odds ratios and its grades go."""


class Reader:
    """Holds the urns of a text of up to `length` tokens, whose batches must come in order."""

    def __init__(self, counted: Counted, length: int) -> None:
        self._counted, design = counted, counted.design
        order, nodes = counted.backoff.trie.order, len(counted.tree.bounds)
        self._urn_bases = design.urn_contexts(order)
        self._context_urns = {context: ContextUrns(length) for context in self._urn_bases}
        self._word_urns = {span: WordUrn(span, nodes) for span in design.word_urn_spans}
        self._topic_urn = TopicUrn() if design.has("topics") else None
        self._sources = (
            _NGRAM_SOURCES
            + 2 * len(self._word_urns)
            + len(self._context_urns)
            + len(counted.followers)
            + design.has("topics")
        )
        self._gate_sizes = {
            "always": 1,
            "node": nodes,
            "rarity": 4 * _RARITIES,
            "n-grams matched": order**2,
            "urns matched": (len(self._context_urns) + 2) ** 2,
            "burstiness": (len(BURSTINESS_THRESHOLDS) + 1) ** 2,
        }
        if design.has("classes"):
            self._gate_sizes |= {"m1": CLASS_SIZES[1], "c2": CLASS_SIZES[0]}

    @property
    def gate_values(self) -> int:
        return sum(self._gate_sizes.values())

    def first_guess(self) -> Array:
        """Weights [sources, 2] before any learning: the n-gram model, nudged by the word urns."""
        weights = np.zeros((self._sources, 2), np.float32)
        weights[0, 0] = 1
        weights[_NGRAM_SOURCES + 1 : _NGRAM_SOURCES + 2 * len(self._word_urns) : 2, 1] = 0.1
        return weights

    def read(self, tokens: Array, positions: Array, starts: Array) -> tuple[Decisions, Evidence]:
        """The evidence along the path of each token at `positions`, which then join the urns."""
        decisions = along_paths(self._counted.tree, tokens[positions])
        return decisions, self._gather(tokens, positions, starts, decisions)

    def foresee(self, document: Array, nodes: Array) -> tuple[Decisions, Evidence]:
        """The evidence at `nodes` after `document`, which has been read. No urn changes."""
        decisions = at_nodes(self._counted.tree, nodes)
        tokens, position = np.append(document, np.int32(EOS)), np.array([len(document)])
        return decisions, self._gather(tokens, position, np.zeros(1, np.int64), decisions)

    def _gather(
        self, tokens: Array, positions: Array, starts: Array, decisions: Decisions
    ) -> Evidence:
        lexicon, rows = self._counted.lexicon, len(decisions.node)
        ratios = np.empty((self._sources, 2, rows), np.float32)
        grades = np.zeros((self._sources, rows), np.uint8)
        history = History(tokens, positions, starts, lexicon.classes, lexicon.is_common)
        bases = {UNIGRAM: self._counted.unigram.take(decisions.node, axis=1)}
        slots = zip(ratios, grades, strict=True)
        batch = _Batch(tokens, positions, starts, decisions, history, bases, slots)

        ngrams_matched = self._ngram(batch)
        urns_matched = self._words_so_far(batch) + self._contexts_so_far(batch)
        self._training_followers(batch)
        self._topics(batch)
        features = np.log(ratios, out=ratios).reshape(-1, rows)
        gates = self._gates(batch, ngrams_matched, urns_matched)
        return Evidence(by_row(features), gates, by_row(grades))

    def _ngram(self, batch: _Batch) -> Array:
        """Its odds and what each order adds; returns how many orders list each branch."""
        counted = self._counted
        masses, listed = counted.masses.by_order(
            counted.backoff, batch.tokens, batch.positions, batch.decisions
        )
        batch.bases[NGRAM] = as_base(masses[-1])
        np.maximum(masses, 1e-20, out=masses)
        odds = masses[:, 1] / masses[:, 0]
        orders = np.minimum(np.arange(4), len(odds) - 1)
        one, two, three, four = odds[orders]
        frequency = batch.bases[UNIGRAM][1] / batch.bases[UNIGRAM][0]
        pairs = [
            (odds[-1], np.e),  # whose log, 1, gives each gate a constant term
            (odds[-1] / frequency, one / frequency),
            (three / two, two / one),
            (four / three, odds[-1] / four),
        ]
        for pair, (left, right) in zip(pairs, np.minimum(listed[orders], LEVELS - 1), strict=True):
            ratios, grades = next(batch.slots)
            ratios[0], ratios[1] = pair
            grades[:] = left * LEVELS + right
        return np.asarray((listed > 0).sum(axis=0, dtype=np.uint32))

    def _words_so_far(self, batch: _Batch) -> Array:
        """Returns 1 for each branch that the longest-lived urn holds."""
        held = np.zeros((2, len(batch.decisions.node)), np.uint32)
        for span, urn in self._word_urns.items():
            counts = urn.read(
                batch.positions, batch.starts, batch.decisions, batch.bases[NGRAM][2:]
            )
            (ratios, grades), (rescaling, same_grades) = next(batch.slots), next(batch.slots)
            rescaling[0], rescaling[1] = surprise(counts, 0.1), surprise(counts, 1.5)
            counts[2] = 0  # nothing was discounted
            strength = np.float32(100 + 2 * span)
            weigh(counts[:3], batch.decisions.first, batch.bases[UNIGRAM], strength, ratios, grades)
            same_grades[:] = grades
            held[:] = counts[:2] > 0.1
        return held

    def _contexts_so_far(self, batch: _Batch) -> Array:
        """Returns how many of the urns hold each branch."""
        decisions, leaves = (
            batch.decisions,
            self._counted.tree.leaves[batch.tokens[batch.positions]],
        )
        held = np.zeros((2, len(decisions.node)), np.uint32)
        drawn = {NGRAM: batch.bases[NGRAM]}
        for context, urns in self._context_urns.items():
            hashes = batch.history.hashes(context).view(np.int64)
            counts = urns.read(Events(hashes, batch.positions, batch.starts, leaves), decisions)
            base = drawn[self._urn_bases[context]]
            drawn[context] = weigh(counts, decisions.first, base, _URN_STRENGTH, *next(batch.slots))
            held += counts[:2] > 0
        return held

    def _training_followers(self, batch: _Batch) -> None:
        counted, decisions = self._counted, batch.decisions
        for context, base in counted.design.counted_contexts.items():
            table, hashes = counted.followers[context], batch.history.hashes(context)
            counts = follower_counts(table, hashes, counted.tree.leaf_bits, decisions)
            batch.bases[context] = weigh(
                counts, decisions.first, batch.bases[base], _COUNTED_STRENGTH, *next(batch.slots)
            )

    def _topics(self, batch: _Batch) -> None:
        if self._topic_urn is None:
            return
        lexicon, decisions = self._counted.lexicon, batch.decisions
        topics = Topics(lexicon.topic_shares, lexicon.topic_lifts, self._counted.branch_lifts)
        words, opens = batch.tokens[batch.positions], batch.positions == batch.starts + 1
        lifts = self._topic_urn.read(topics, words, ~lexicon.is_common[words], opens, decisions)
        neutral = decisions.for_rows(lifts[0, decisions.first[:-1]])
        ratios, _ = next(batch.slots)
        ratios[0], ratios[1] = lifts[1] / lifts[0], (lifts[1] + neutral) / (lifts[0] + neutral)

    def _gates(self, batch: _Batch, ngrams_matched: Array, urns_matched: Array) -> Array:
        counted, nodes = self._counted, batch.decisions.node
        bits = np.minimum(-np.log2(batch.bases[UNIGRAM][1]), _RARITIES - 1).astype(np.uint32)
        is_word = counted.tree.children.take(nodes, axis=0) < 0
        values = {
            "always": 0,
            "node": nodes,
            "rarity": 4 * bits + 2 * is_word[:, 0] + is_word[:, 1],
        }
        for name, (left, right) in (
            ("n-grams matched", ngrams_matched),
            ("urns matched", urns_matched),
            ("burstiness", counted.burstiness.take(nodes, axis=1)),
        ):
            values[name] = left * round(self._gate_sizes[name] ** 0.5) + right
        for term in self._gate_sizes.keys() - values.keys():
            values[term] = batch.decisions.for_rows(batch.history.term(term))
        gates, offset = np.empty((len(nodes), len(values)), np.uint32), 0
        for column, (name, size) in enumerate(self._gate_sizes.items()):
            gates[:, column] = values[name] + np.uint32(offset)
            offset += size
        return gates
