"""Stratified random splits that keep identical documents together."""

import numpy as np

from bursty.runtime.arrays import Array


class Strata:
    """Groups of copies, class by class. `originals` gives each document's first copy.

    A group with several labels counts for the class of its first document or, with
    `favour_small`, for the smallest of its classes.
    """

    def __init__(self, labels: Array, originals: Array, *, favour_small: bool) -> None:
        precedence = np.bincount(labels)[labels] if favour_small else np.zeros_like(labels)
        claimants = np.argsort(precedence, kind="stable")
        self._originals = originals
        self._groups, first = np.unique(originals[claimants], return_index=True)
        self._owners = labels[claimants[first]]
        self.groups_per_class = np.bincount(self._owners, minlength=labels.max() + 1)

    def hold_out(self, share: float, rng: np.random.Generator) -> Array:
        """A mask of about `share` of each class's documents. Each class needs two groups."""
        sizes = np.bincount(self._originals)
        held = np.zeros(len(sizes), bool)
        for groups in self._by_class(np.arange(len(self._groups))):
            shuffled = rng.permutation(groups)
            totals = np.cumsum(sizes[shuffled])
            last = np.abs(totals[:-1] - share * totals[-1]).argmin()
            held[shuffled[: last + 1]] = True
        return np.asarray(held[self._originals])

    def deal(self, folds: int, rng: np.random.Generator) -> Array:
        """Each document's fold. The groups are dealt like cards, one class after another."""
        pack = np.concatenate(self._by_class(rng.permutation(len(self._groups))))
        fold = np.empty(len(self._originals), np.int64)
        fold[pack] = np.arange(len(pack)) % folds
        return np.asarray(fold[self._originals])

    def _by_class(self, order: Array) -> list[Array]:
        order = order[np.argsort(self._owners[order], kind="stable")]
        return np.split(self._groups[order], np.cumsum(self.groups_per_class)[:-1])
