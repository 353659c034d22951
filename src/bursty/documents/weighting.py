"""The classic weightings of a collection's words: tf-idf, BM25 and LSA."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from bursty.documents.counts import Counts, document_frequencies, with_values
from bursty.runtime.arrays import Array

_BM25_K1, _BM25_B = 1.2, 0.75


def fit_tfidf(collection: Counts) -> Callable[[Counts], Counts]:
    """From counts to unit vectors of scikit-learn's sublinear tf-idf."""
    weighting = TfidfTransformer(sublinear_tf=True).fit(collection)
    return lambda counts: sparse.csr_array(weighting.transform(counts))


def bm25_weights(collection: Counts) -> Counts:
    """What each of a document's words adds to its BM25 score, each time a query has it."""
    frequencies, lengths = document_frequencies(collection), collection.sum(axis=1)
    idf = np.log1p((len(lengths) - frequencies + 0.5) / (frequencies + 0.5))
    saturation = _BM25_K1 * (1 - _BM25_B + _BM25_B * lengths / lengths.mean())
    counts = collection.data
    damped = counts * (_BM25_K1 + 1) / (counts + saturation.repeat(np.diff(collection.indptr)))
    return with_values(collection, damped * idf[collection.indices])


def fit_lsa(collection: Counts, dimensions: int, seed: int = 0) -> Callable[[Counts], Array]:
    """From counts to unit vectors along tf-idf's leading singular directions."""
    tfidf = fit_tfidf(collection)
    vectors = tfidf(collection).astype(np.float32)
    rank = min(dimensions, *collection.shape)
    directions = randomized_svd(vectors, rank, n_iter=4, random_state=seed)[2]
    by_word = np.ascontiguousarray(directions.T)
    return lambda counts: np.asarray(normalize(tfidf(counts).astype(np.float32) @ by_word))
