"""Word weighting for the baselines that do not read raw counts."""

from sklearn.preprocessing import normalize

from bursty.documents.counts import Counts, with_values
from bursty.runtime.arrays import Array


def unit_tfidf(counts: Counts, damped: Array, idf: Array) -> Counts:
    """Rows of length 1, from a `damped` value for each stored count and a weight for each word."""
    return normalize(with_values(counts, damped * idf[counts.indices]), copy=False)
