"""Finding identical documents, which must stay on one side of a split."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from bursty.runtime.arrays import Array


def bags(counts: Any) -> Iterator[bytes]:
    """For each row of sparse counts, bytes that are equal exactly when the rows are."""
    counts = counts.sorted_indices()
    for start, end in pairwise(counts.indptr):
        yield counts.indices[start:end].tobytes() + counts.data[start:end].tobytes()


def first_copies(contents: Iterable[bytes]) -> Array:
    """For each item, the position of the first that equals it."""
    first: dict[bytes, int] = {}
    return np.array([first.setdefault(content, i) for i, content in enumerate(contents)], int)
