"""Finding identical documents, which must stay on one side of a split."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from bursty.runtime.arrays import Array


def first_copies(contents: Iterable[Hashable]) -> Array:
    """For each item, the position of the first that equals it."""
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(content, i) for i, content in enumerate(contents)], int)


def first_equal_rows(counts: Any) -> Array:
    """For each row of sparse counts, the first row with the same counts."""
    counts = counts if counts.has_sorted_indices else counts.sorted_indices()
    # Equal rows have equal projections, so only the few rows that share one need comparing.
    projections = counts @ np.random.default_rng(0).random(counts.shape[1])
    _, which, sharing = np.unique(projections, return_inverse=True, return_counts=True)
    suspects = np.flatnonzero(sharing[which] > 1)
    first = np.arange(counts.shape[0])
    first[suspects] = suspects[first_copies(_row_bytes(counts[suspects]))]
    return first


def _row_bytes(counts: Any) -> Iterator[bytes]:
    for start, end in pairwise(counts.indptr):
        yield counts.indices[start:end].tobytes() + counts.data[start:end].tobytes()
