"""A labelled corpus as counts, with its divisions into training and test documents."""

from dataclasses import dataclass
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
    kept: Array
    """[folds + 1, word ids]: the protocol's words for each fold, then for the whole corpus."""
    fixed: bool
    """Whether the one split came with the corpus."""

    @property
    def n_folds(self) -> int:
        return len(self.tested)

    def fold(self, number: int) -> Fold:
        train, test = np.flatnonzero(~self.tested[number]), np.flatnonzero(self.tested[number])
        columns = np.flatnonzero(self.kept[number])
        counts, labels = self.counts[:, columns], self.labels
        words = [self.words[column] for column in columns]
        return Fold(
            train, test, counts[train], counts[test], labels[train], labels[test], columns, words
        )

    def whole(self) -> tuple[Any, list[str]]:
        """The counts of all documents over the protocol's words, and those words."""
        columns = np.flatnonzero(self.kept[-1])
        return self.counts[:, columns], [self.words[column] for column in columns]

    def save(self, path: PathLike) -> None:
        settings = {"words": self.words, "classes": self.classes, "fixed": self.fixed}
        arrays = {name: getattr(self.counts, name) for name in ("data", "indices", "indptr")}
        arrays |= {"labels": self.labels, "tested": self.tested, "kept": self.kept}
        storage.save(path, _KIND, settings, arrays)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        _, settings, arrays = storage.load(path, _KIND)
        parts = arrays.pop("data"), arrays.pop("indices"), arrays.pop("indptr")
        shape = len(arrays["labels"]), len(settings["words"])
        fields: dict[str, Any] = {**settings, **arrays}
        return cls(sparse.csr_matrix(parts, shape=shape), **fields)
