"""A collection in which words stand in for each other, and documents borrow from neighbours."""

from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from bursty.documents.classifiers.tfidf import unit_tfidf
from bursty.documents.counts import Counts, document_frequencies, with_values
from bursty.documents.ranking import Asked, Stored, rank
from bursty.documents.weighting import bm25_weights
from bursty.documents.word_vectors import learn_word_vectors
from bursty.runtime.arrays import Array
from bursty.runtime.parallel import ordered_map
from bursty.runtime.progress import progress

_LENDERS = 15
_LENDING_SHORTLIST, _SHORTLIST = 50, 100
_FEWEST_POSTINGS = 10_000
_WORK = 200_000_000
"""Stored words that a search may visit. Within that it is exact; beyond, it takes shortlists."""
_BLOCK_QUERIES, _BLOCK_CELLS = 256, 25_000_000
_RECALL_QUERIES = 100


class Neighbours(NamedTuple):
    documents: Array
    """[queries, top] rows of the collection, the most similar first."""
    similarities: Array


class Search(NamedTuple):
    neighbours: Neighbours
    recall: float | None
    """The share of the exact neighbours found, on a sample of queries. None if it was exact."""


class _Queries(NamedTuple):
    counts: Counts
    vectors: Array
    own: Array
    """Each one's row in the collection, or -1."""

    def part(self, rows: slice | Array) -> "_Queries":
        return _Queries(self.counts[rows], self.vectors[rows], self.own[rows])


class Neighbourhoods:
    """Fitted to `counts`, whose fractions are rounded up.

    `graph` is [documents, documents], and a row averages that document's nearest others.
    `vectors` holds each document's own vector, plus its neighbours' mean, plus the mean of theirs.
    """

    def __init__(self, counts: Counts, generator: np.random.Generator) -> None:
        self.counts = counts = with_values(counts, np.ceil(counts.data))
        size = counts.shape[0]
        self._idf = 1 + np.log((1 + size) / (1 + document_frequencies(counts)), dtype=np.float32)
        self._stored = self._index()
        with threadpool_limits(1):
            self._words = learn_word_vectors(counts, self._idf, generator)
        self._usable = int(np.count_nonzero(np.diff(counts.indptr)))
        self._plain = self._embed(counts)
        self.graph = self._lenders(_Queries(counts, self._plain, np.arange(size)))
        self._lent = self._plain + self.graph @ self._plain
        self.vectors: Array = normalize(self._plain + self.graph @ self._lent)

    def search(self, counts: Counts | None, top: int) -> Search:
        """The neighbours of new documents; with None, of each document among the others."""
        if counts is None:
            queries = _Queries(self.counts, self.vectors, np.arange(len(self.vectors)))
        else:
            counts = with_values(counts, np.ceil(counts.data))
            queries = _Queries(counts, self._embed(counts), np.full(counts.shape[0], -1))
            borrowed = self._lenders(queries) @ self._lent
            queries = queries._replace(vectors=normalize(queries.vectors + borrowed))
        shortlist = self._shortlist(queries, max(_SHORTLIST, 3 * top))
        found = self._rank(queries, self.vectors, top, shortlist, "finding neighbours")
        with_words = np.flatnonzero(np.diff(queries.counts.indptr))
        if not shortlist or not len(with_words):
            return Search(found, None)
        sample = np.random.default_rng(0).permutation(with_words)[:_RECALL_QUERIES]
        exact = self._rank(queries.part(sample), self.vectors, top, 0, "measuring recall")
        same = np.array(list(map(np.isin, found.documents[sample], exact.documents)))
        tied = np.isclose(found.similarities[sample], exact.similarities, rtol=0, atol=1e-6)
        return Search(found, float(np.mean(same | tied)))

    def _tfidf(self, counts: Counts) -> Counts:
        return unit_tfidf(counts, 1 + np.log(counts.data, dtype=np.float32), self._idf)

    def _embed(self, counts: Counts) -> Array:
        return np.asarray(normalize(self._tfidf(counts) @ self._words))

    def _index(self) -> Stored:
        counts, bm25 = self.counts, bm25_weights(self.counts).astype(np.float32)
        by_word = bm25.tocsc()
        by_document = counts.indptr, counts.indices, self._tfidf(counts).data, bm25.data
        return Stored(*by_document, by_word.indptr, by_word.indices, by_word.data)

    def _lenders(self, queries: _Queries) -> Counts:
        """[queries, documents]: equal shares for the nearest, if they have anything in common."""
        top = min(_LENDERS, isqrt(self._usable) // 2)
        shape = len(queries.own), len(self._plain)
        if not top:
            return sparse.csr_array(shape, dtype=np.float32)
        shortlist = self._shortlist(queries, _LENDING_SHORTLIST)
        found = self._rank(queries, self._plain, top, shortlist, "linking documents")
        shares = (found.similarities.ravel() > 0).astype(np.float32) / top
        edges = top * np.arange(shape[0] + 1)
        return sparse.csr_array((shares, found.documents.ravel(), edges), shape)

    def _shortlist(self, queries: _Queries, length: int) -> int:
        """`length`, or 0 where an exact search is cheap."""
        exact = len(queries.own) * self.counts.nnz <= _WORK or 2 * length >= self._usable
        return 0 if exact else length

    def _rank(
        self, queries: _Queries, vectors: Array, top: int, shortlist: int, work: str
    ) -> Neighbours:
        postings = max(_FEWEST_POSTINGS, _WORK // len(queries.own))
        step = max(1, min(_BLOCK_QUERIES, _BLOCK_CELLS // len(vectors)))
        starts = range(0, len(queries.own), step)

        def rank_block(start: int) -> tuple[Array, Array]:
            block = queries.part(slice(start, start + step))
            subjects = block.vectors @ vectors.T
            return rank(self._stored, self._asked(block), subjects, shortlist, postings, top)

        with threadpool_limits(1):
            blocks = list(progress(ordered_map(rank_block, starts), work, len(starts)))
        return Neighbours(*map(np.concatenate, zip(*blocks, strict=True)))

    def _asked(self, queries: _Queries) -> Asked:
        counts = queries.counts
        idf = self._idf[counts.indices]
        shares = normalize(with_values(counts, idf), "l1").data
        weights = np.column_stack([self._tfidf(counts).data, counts.data, shares])
        order = np.lexsort((-idf, np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))))
        weights = weights[order].astype(np.float32)
        return Asked(counts.indptr, counts.indices[order], weights, queries.own)
