"""A labelled corpus as counts, with its divisions into training and test documents."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.outputs import PathLike

_KIND = "folds"


class Fold(NamedTuple):
    train: Array
    """Document numbers, as is `test`."""
    test: Array
    train_counts: Any
    """Sparse, [training documents, words], as is `test_counts`."""
    test_counts: Any
    train_labels: Array
    test_labels: Array
    columns: Array
    """The word id of each column, chosen on the training documents alone."""
    words: list[str]


@dataclass(frozen=True)
class Folds:
    counts: Any
    """Sparse, [documents, every word id]."""
    words: list[str]
    labels: Array
    """Each document's place in `classes`."""
    classes: list[str]
    tested: Array
    """[folds, documents]: whether a document is on the test side."""
    trained: Array
    """Likewise for the training side. With groups, a few documents may be on neither."""
    kept: Array
    """[folds + 1, word ids]: the protocol's words for each fold, then for the whole corpus."""
    min_count: int
    scheme: str
    """How the corpus was divided, in words: `its own split`, `10 random splits`."""
    members: Array = field(default_factory=lambda: np.zeros((0, 0), bool))
    """[documents, labels]: which labels each has. Empty unless a document has several."""

    @property
    def n_folds(self) -> int:
        return len(self.tested)

    def fold(self, number: int, size: float = 1, seed: int | None = None) -> Fold:
        """With a `size`, only that share of the training documents, and only their words."""
        train, test = np.flatnonzero(self.trained[number]), np.flatnonzero(self.tested[number])
        columns = np.flatnonzero(self.kept[number])
        if size < 1:
            train = train[self._sample(number, size, seed)]
            totals = np.asarray(self.counts[train].sum(axis=0)).ravel()
            columns = columns[totals[columns] >= self.min_count]
        counts, labels = self.counts[:, columns], self.labels
        words = [self.words[column] for column in columns]
        return Fold(
            train, test, counts[train], counts[test], labels[train], labels[test], columns, words
        )

    def training_size(self, number: int, size: float) -> int:
        return int(self._quotas(number, size).sum())

    def _quotas(self, number: int, size: float) -> Array:
        """That share of each class, and at least one document of it."""
        sizes = np.bincount(self.labels[self.trained[number]])
        return np.asarray(np.clip(np.round(size * sizes), np.minimum(sizes, 1), None), int)

    def _sample(self, number: int, size: float, seed: int | None) -> Array:
        """Places among the training documents. A smaller sample is part of each larger one."""
        labels = self.labels[self.trained[number]]
        shuffled = np.random.default_rng([seed or 0, number, 1]).permutation(len(labels))
        quotas = enumerate(self._quotas(number, size))
        return np.sort(np.concatenate([shuffled[labels[shuffled] == c][:n] for c, n in quotas]))

    def whole(self) -> tuple[Any, list[str]]:
        """The counts of all documents over the protocol's words, and those words."""
        columns = np.flatnonzero(self.kept[-1])
        return self.counts[:, columns], [self.words[column] for column in columns]

    def save(self, path: PathLike) -> None:
        settings = {
            name: getattr(self, name) for name in ("words", "classes", "min_count", "scheme")
        }
        arrays = {name: getattr(self.counts, name) for name in ("data", "indices", "indptr")}
        for name in "labels", "tested", "trained", "kept", "members":
            arrays[name] = getattr(self, name)
        storage.save(path, _KIND, settings, arrays)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        _, settings, arrays = storage.load(path, _KIND)
        parts = arrays.pop("data"), arrays.pop("indices"), arrays.pop("indptr")
        shape = len(arrays["labels"]), len(settings["words"])
        fields: dict[str, Any] = {**settings, **arrays}
        return cls(sparse.csr_matrix(parts, shape=shape), **fields)
