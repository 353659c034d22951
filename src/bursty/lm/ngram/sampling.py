"""Drawing words from a back-off model without computing the whole distribution."""

import numpy as np

from bursty.lm.ngram.backoff import Backoff
from bursty.runtime.arrays import Array
from bursty.text.vocabulary import BOS

_MOST_REJECTIONS = 8
_CACHED_FROM = 64


class Sampler:
    def __init__(self, model: Backoff) -> None:
        self._model = model
        self._cumulative: dict[tuple[int, int], Array] = {}

    def draw(self, ending: Array, generator: np.random.Generator) -> int:
        """A listed word with its probability; else a shorter context's word that is not listed.

        `ending` holds the nodes of a state.
        """
        runs = [(0, slice(0, self._model.trie.sizes[0]))]
        runs += [(level + 1, children) for children, level, _ in self._model.contexts(ending)]
        return self._draw(runs, ending, generator)

    def _draw(
        self, runs: list[tuple[int, slice]], ending: Array, generator: np.random.Generator
    ) -> int:
        level, nodes = runs[-1]
        listed = self._model.trie.words[level][nodes]
        cumulative = self._running_sums(level, nodes)
        point = generator.random() * (1 if level else cumulative[-1])
        if (place := cumulative.searchsorted(point, side="right")) < len(listed):
            return int(listed[place])
        for _ in range(_MOST_REJECTIONS):
            word = self._draw(runs[:-1], ending, generator)
            place = listed.searchsorted(np.int32(word))
            if place == len(listed) or listed[place] != word:
                return word
        probabilities = self._model.distribution_at(ending[:level])
        # A context that leaves nothing for other words comes here by rounding alone.
        probabilities[listed] *= 1e-30
        return int(generator.choice(len(probabilities), p=probabilities / probabilities.sum()))

    def _running_sums(self, level: int, nodes: slice) -> Array:
        sums = self._cumulative.get((level, nodes.start)) if nodes.stop > nodes.start else None
        if sums is None:
            probabilities = 10 ** self._model.probabilities[level][nodes].astype(np.float64)
            sums = np.cumsum(probabilities * (self._model.trie.words[level][nodes] != BOS))
            if len(sums) >= _CACHED_FROM:
                self._cumulative[level, nodes.start] = sums
        return sums
