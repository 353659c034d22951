"""Choosing lines or documents by their scores."""

import math
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from bursty.lm.rows import Rows
from bursty.lm.scoring import DIFFERENCE
from bursty.runtime.arrays import Array


@dataclass
class Selection:
    """Those with a perplexity from `least` to `most`; and of them, perhaps only the best `share`.

    The best have the lowest cross-entropy difference if there is one, or else perplexity.
    """

    least: float = 0
    most: float = math.inf
    share: float | None = None
    seen: int = 0
    kept: int = 0

    def __call__(self, batches: Iterable[Rows]) -> Iterator[tuple[Rows, Array]]:
        """Each batch, in order, with a mask of the rows to keep."""
        masked: Iterator[tuple[Rows, Array]] = ((rows, self._within(rows)) for rows in batches)
        for rows, mask in masked if self.share is None else _best(masked, self.share):
            self.seen, self.kept = self.seen + len(mask), self.kept + int(mask.sum())
            yield rows, mask

    def _within(self, rows: Rows) -> Array:
        perplexity = np.asarray(rows.results["perplexity"])
        return (self.least <= perplexity) & (perplexity <= self.most)


def _best(masked: Iterable[tuple[Rows, Array]], share: float) -> Iterator[tuple[Rows, Array]]:
    """Only the scores stay in memory. The records wait in a temporary file."""
    with tempfile.TemporaryFile() as waiting:
        scores = []
        for rows, mask in masked:
            pickle.dump((rows, mask), waiting)
            scores.append(
                np.asarray(rows.results.get(DIFFERENCE, rows.results["perplexity"]))[mask]
            )
        ranked = np.argsort(np.concatenate([np.zeros(0), *scores]), kind="stable")
        is_best = np.zeros(len(ranked), bool)
        # As a float, 0.07 of 100 would round up to 8.
        is_best[ranked[: math.ceil(Fraction(str(share)) * len(ranked))]] = True
        waiting.seek(0)
        for own in scores:
            rows, mask = pickle.load(waiting)
            mask[mask.copy()], is_best = is_best[: len(own)], is_best[len(own) :]
            yield rows, mask
