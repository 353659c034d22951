"""Are a document's nearest neighbours of its own class?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from bursty.documents.counts import Counts
from bursty.documents.neighbourhoods import Neighbours
from bursty.documents.similarity import METHODS, nearest
from bursty.evaluation.folds import Folds
from bursty.evaluation.significance import CONFIDENCE
from bursty.runtime.arrays import Array

BASELINE = "tf-idf"


def similarity_table(corpus: str, folds: Folds, top: int, queries: int, seed: int) -> pd.DataFrame:
    """Up to `queries` test documents of the first split, among its training documents."""
    fold = folds.fold(0)
    asked = np.random.default_rng(seed).permutation(len(fold.test))[:queries]
    table = compare_methods(
        fold.train_counts, fold.train_labels, fold.test_counts[asked], fold.test_labels[asked], top
    )
    table.insert(0, "corpus", corpus)
    return table


def compare_methods(
    collection: Counts, labels: Array, queries: Counts | None, query_labels: Array, top: int
) -> pd.DataFrame:
    """Precision at `top`. `difference` is from tf-idf's, with a paired t interval over queries."""
    found = {method: nearest(collection, queries, top, method).documents for method in METHODS}
    precision = {
        m: (labels[rows] == query_labels[:, None]).mean(axis=1) for m, rows in found.items()
    }
    rows = [
        (
            method,
            each.mean(),
            *((0.0, 0.0, 0.0) if method == BASELINE else _interval(each - precision[BASELINE])),
            *found[method].shape,
        )
        for method, each in precision.items()
    ]
    columns = ["method", "precision", "difference", "low", "high", "queries", "top"]
    return pd.DataFrame(rows, columns=columns)


def neighbour_columns(
    found: Neighbours, names: Sequence[str], known: Array
) -> dict[str, list[Any]]:
    """`neighbour_1`, `similarity_1` and so on, with None for a query that is not `known`."""
    by_row = np.array(names, object)
    return {
        f"{heading}_{place}": np.where(known, values.astype(object), np.array(None)).tolist()
        for place, (rows, scores) in enumerate(
            zip(found.documents.T, found.similarities.T, strict=True), 1
        )
        for heading, values in (("neighbour", by_row[rows]), ("similarity", scores.round(6)))
    }


def _interval(differences: Array) -> tuple[float, float, float]:
    mean = float(differences.mean())
    if len(differences) < 2:
        return mean, np.nan, np.nan
    if np.allclose(differences, mean):
        # So large a share of other queries could differ, by any amount, and none have been drawn.
        unseen = 1 - ((1 - CONFIDENCE) / 2) ** (1 / len(differences))
        return mean, mean - unseen * (1 + mean), mean + unseen * (1 - mean)
    half = stats.sem(differences) * stats.t.ppf((1 + CONFIDENCE) / 2, len(differences) - 1)
    return mean, mean - half, mean + half
