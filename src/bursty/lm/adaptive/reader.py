"""Reading a text in order, and gathering every source's evidence on each decision."""

import numpy as np

from bursty.lm.adaptive.counted import Counted
from bursty.lm.adaptive.decisions import Decisions
from bursty.lm.adaptive.evidence import Evidence, by_row
from bursty.lm.adaptive.frequencies import BURSTINESS_THRESHOLDS
from bursty.lm.adaptive.history import CLASS_SIZES, Events, History
from bursty.lm.adaptive.source import NGRAM, UNIGRAM, Batch, Columns, Journal, Sizes
from bursty.lm.adaptive.urns import ContextUrns
from bursty.runtime.arrays import Array

_RARITIES = 20


class Reader:
    """Holds the sources' memories of a text of up to `length` tokens, which must come in order."""

    def __init__(self, counted: Counted, length: int) -> None:
        self._counted, design = counted, counted.design
        sizes = Sizes(length, len(counted.tree.bounds), design.network_width)
        self._memories = {
            source.name: source.memory(counted.prepared[source.name], sizes)
            for source in design.sources
        }
        self._pairs = len(design.features) // 2
        self._levels = {
            "n-grams matched": len(counted.prepared[NGRAM].offsets) - 1,
            "urns matched": sum(isinstance(one, ContextUrns) for one in design.sources) + 2,
            "burstiness": len(BURSTINESS_THRESHOLDS) + 1,
        }
        self._gate_sizes = (
            *(1, sizes.nodes, 4 * _RARITIES),
            *(levels**2 for levels in self._levels.values()),
            *(CLASS_SIZES[term.view] for term in design.gates),
        )

    @property
    def gate_values(self) -> int:
        return sum(self._gate_sizes)

    def _batch(self, events: Events, decisions: Decisions, journal: Journal | None) -> Batch:
        kinds, tree = self._counted.kinds, self._counted.tree
        bases = {UNIGRAM: self._counted.frequencies.unigram.take(decisions.node, axis=1)}
        matched = np.zeros((2, 2, len(decisions.node)), np.uint32)
        return Batch(
            events, decisions, History(events, kinds), kinds, tree, journal, bases, *matched
        )

    def read(
        self, events: Events, decisions: Decisions, journal: Journal | None = None
    ) -> Evidence:
        """The evidence on each decision. Settled events then join the sources' memories."""
        batch = self._batch(events, decisions, journal)
        rows, pair = len(decisions.node), 0
        ratios = np.empty((self._pairs, 2, rows), np.float32)
        grades = np.zeros((self._pairs, rows), np.uint8)
        for source in self._counted.design.sources:
            own = slice(pair, pair := pair + len(source.features))
            tables, memory = self._counted.prepared[source.name], self._memories[source.name]
            source.read(batch, tables, memory, Columns(ratios[own], grades[own]))
        features = np.log(ratios, out=ratios).reshape(-1, rows)
        return Evidence(by_row(features), self._gates(batch), by_row(grades))

    def _gates(self, batch: Batch) -> Array:
        """[rows, gates]: facts that choose among the mixer's weights, numbered as one series."""
        counted, nodes = self._counted, batch.decisions.node
        bits = np.minimum(-np.log2(batch.bases[UNIGRAM][1]), _RARITIES - 1).astype(np.uint32)
        is_word = counted.tree.children.take(nodes, axis=0) < 0
        by_branch = {
            "n-grams matched": batch.ngrams_matched,
            "urns matched": batch.urns_matched,
            "burstiness": counted.frequencies.burstiness.take(nodes, axis=1),
        }
        values: list[Array | int] = [
            *(0, nodes, 4 * bits + 2 * is_word[:, 0] + is_word[:, 1]),
            *(left * self._levels[name] + right for name, (left, right) in by_branch.items()),
            *(batch.decisions.for_rows(batch.history.term(term)) for term in counted.design.gates),
        ]
        gates, offset = np.empty((len(nodes), len(values)), np.uint32), 0
        for column, (value, size) in enumerate(zip(values, self._gate_sizes, strict=True)):
            gates[:, column] = value + np.uint32(offset)
            offset += size
        return gates
