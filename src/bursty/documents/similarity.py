"""Document similarity: the DCM's Fisher kernel (Elkan 2005), and tf-idf cosine.

A document's Fisher score is the gradient of its log-probability in alpha,

    digamma(x_w + alpha_w) - digamma(alpha_w) - (digamma(n + s) - digamma(s)),

and the kernel is the product of two scores, each word's divided by its Fisher information (the
diagonal, as observed on the collection). It is normalised to 1 for a document with itself.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import digamma, polygamma
from sklearn.feature_extraction.text import TfidfTransformer

from bursty.documents.counts import Counts, as_counts, with_values
from bursty.documents.dcm_fit import fit_alpha
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError

# A word's information is about its document frequency over alpha squared. Adding to that frequency
# (a normal prior on log alpha) keeps one shared misprint from outweighing a shared topic.
_PRIOR_DOCUMENTS = 30
_BLOCK_CELLS = 4_000_000


class _Vectors(NamedTuple):
    """Unit vectors, `sparse[d] + offset[d] * shared`: a Fisher score is dense, but only so."""

    sparse: Counts
    offset: Array
    shared: Array


_Embedding = Callable[[Counts], _Vectors]


class Neighbours(NamedTuple):
    documents: Array
    """[queries, top] rows of the collection, the most similar first."""
    similarities: Array


def nearest(
    collection: Any, queries: Any = None, top: int = 10, method: str = "dcm-fisher"
) -> Neighbours:
    """Each query's `top` neighbours; with no queries, each document's among the others.

    Only the collection is fitted, and only its words count.
    """
    if method not in METHODS:
        raise BurstyError(f"no similarity method {method!r}; choose from {', '.join(METHODS)}")
    collection, among_others = as_counts(collection), queries is None
    queries = collection if among_others else as_counts(queries)
    if queries.shape[1] != collection.shape[1]:
        raise BurstyError(
            f"the queries have {queries.shape[1]} words and the collection {collection.shape[1]}"
        )
    if top < 1:
        raise BurstyError(f"top must be 1 or more, not {top}")
    top = min(top, collection.shape[0] - among_others)
    if top < 1 or not collection.nnz:
        raise BurstyError("there is nothing to search: give two documents or more, with words")
    seen = np.flatnonzero(collection.sum(axis=0))
    collection, queries = collection[:, seen], queries[:, seen]
    embed = METHODS[method](collection)
    stored, asked = embed(collection), embed(queries)
    by_word, along = stored.sparse.T.tocsr(), stored.sparse @ stored.shared
    along += stored.offset * (stored.shared @ stored.shared)
    shape = queries.shape[0], top
    found = Neighbours(np.empty(shape, np.int64), np.empty(shape))
    step = max(1, _BLOCK_CELLS // collection.shape[0])
    for start in range(0, queries.shape[0], step):
        block = slice(start, start + step)
        kernel = (asked.sparse[block] @ by_word).toarray()
        kernel += np.outer(asked.offset[block], along)
        kernel += np.outer(asked.sparse[block] @ asked.shared, stored.offset)
        for query, row in enumerate(kernel, start):
            if among_others:
                row[query] = -np.inf
            # Ties go to the earlier document, on any machine.
            close = np.flatnonzero(row >= np.partition(row, -top)[-top])
            best = close[np.argsort(-row[close], kind="stable")[:top]]
            found.documents[query], found.similarities[query] = best, row[best]
    return found


def _fisher(collection: Counts) -> _Embedding:
    alpha = fit_alpha(collection)
    precision = alpha.sum()
    columns = collection.indices
    curvature = polygamma(1, alpha)[columns] - polygamma(1, alpha[columns] + collection.data)
    information = np.bincount(columns, curvature) + _PRIOR_DOCUMENTS / alpha**2
    scale = information**-0.5

    def embed(counts: Counts) -> _Vectors:
        rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        a, weight = alpha[counts.indices], scale[counts.indices]
        own = (digamma(a + counts.data) - digamma(a)) * weight
        offset = digamma(precision) - digamma(precision + counts.sum(axis=1))
        squares = with_values(counts, own * (own + 2 * offset[rows] * weight)).sum(axis=1)
        squares += offset**2 * (scale @ scale)
        norms = np.sqrt(np.where(squares > 0, squares, np.inf))
        return _Vectors(with_values(counts, own / norms[rows]), offset / norms, scale)

    return embed


def _tfidf(collection: Counts) -> _Embedding:
    weighting = TfidfTransformer(sublinear_tf=True).fit(collection)
    return lambda counts: _Vectors(
        sparse.csr_array(weighting.transform(counts)),
        np.zeros(counts.shape[0]),
        np.zeros(counts.shape[1]),
    )


METHODS = {"dcm-fisher": _fisher, "tf-idf": _tfidf}
