"""Ranking a collection for each query, by subject and by wording together.

With `subject` the cosine of two learnt vectors, `wording` the mean of tf-idf cosine and BM25, each
as a share of the query's best, and `excerpt` a high power of the share of the query's words that
the document has (weighted by idf), the similarity is

    (1 - excerpt) (0.6 subject + 0.3 wording^4) + excerpt (0.9 + 0.1 wording).

So a document that holds the whole query comes first, the very best matches of wording are lifted,
and the subject orders the rest.
"""

from typing import NamedTuple

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel


class Stored(NamedTuple):
    """The collection in CSR form, by document and then by word."""

    edges: Array
    words: Array
    tfidf: Array
    bm25: Array
    word_edges: Array
    word_documents: Array
    word_bm25: Array


class Asked(NamedTuple):
    """Queries in CSR form. A query's words are in order of rarity, the rarest first."""

    edges: Array
    words: Array
    weights: Array
    """[stored words, 3]: tf-idf, the count, and the share of the query's idf."""
    own: Array
    """Each query's row in the collection, which is left out; or -1."""


@kernel
def rank(
    stored: Stored, asked: Asked, subjects: Array, shortlist: int, postings: int, top: int
) -> tuple[Array, Array]:
    """Each query's `top` documents and similarities. `subjects` is [queries, documents].

    Only the best `shortlist` by subject are scored, and as many by BM25 over the query's rarest
    words, which may have `postings` in all. A `shortlist` of 0 scores every document.
    """
    queries, size = subjects.shape
    found, scores = np.zeros((queries, top), np.int64), np.full((queries, top), -np.inf)
    weights = np.zeros((len(stored.word_edges) - 1, 3), np.float32)
    candidates, totals = np.empty(size + 1, np.int64), np.zeros(size, np.float32)
    matches = np.empty((size, 3))
    for query in range(queries):
        start, end = asked.edges[query], asked.edges[query + 1]
        if shortlist:
            count = _shortlist(
                stored, asked, query, subjects[query], shortlist, postings, (candidates, totals)
            )
        else:
            count = 0
            for document in range(size):
                candidates[count] = document
                count += _is_eligible(stored, document, asked.own[query])
        for place in range(start, end):
            for kind in range(3):
                weights[asked.words[place], kind] = asked.weights[place, kind]
        best_tfidf = best_bm25 = 1e-30
        for i in range(count):
            tfidf, bm25, covered = _match(stored, candidates[i], weights)
            matches[i, 0], matches[i, 1], matches[i, 2] = tfidf, bm25, covered
            best_tfidf, best_bm25 = max(best_tfidf, tfidf), max(best_bm25, bm25)
        for place in range(start, end):
            for kind in range(3):
                weights[asked.words[place], kind] = 0
        leaders, leading = found[query], scores[query]
        for i in range(count):
            wording = (matches[i, 0] / best_tfidf + matches[i, 1] / best_bm25) / 2
            score = _similarity(subjects[query, candidates[i]], wording, matches[i, 2])
            _offer(leaders, leading, candidates[i], score)
    return found, scores


@inline
def _similarity(subject: float, wording: float, covered: float) -> float:
    excerpt = min(covered, 1.0) ** 8
    return (1 - excerpt) * (0.6 * subject + 0.3 * wording**4) + excerpt * (0.9 + 0.1 * wording)


@inline
def _match(stored: Stored, document: int, weights: Array) -> tuple[float, float, float]:
    tfidf = bm25 = covered = 0.0
    for place in range(np.uint64(stored.edges[document]), np.uint64(stored.edges[document + 1])):
        word = np.uint64(stored.words[place])
        tfidf += weights[word, 0] * stored.tfidf[place]
        bm25 += weights[word, 1] * stored.bm25[place]
        covered += weights[word, 2]
    return tfidf, bm25, covered


@inline
def _is_eligible(stored: Stored, document: int, own: int) -> bool:
    return bool((document != own) & (stored.edges[document + 1] > stored.edges[document]))


@kernel
def _shortlist(
    stored: Stored,
    asked: Asked,
    query: int,
    subjects: Array,
    length: int,
    postings: int,
    scratch: tuple[Array, Array],
) -> int:
    """Put the candidates first in `scratch`, and count them. Its totals start and end as zeros."""
    (candidates, totals), own, touched = scratch, asked.own[query], 0
    for place in range(asked.edges[query], asked.edges[query + 1]):
        word, repeats = asked.words[place], asked.weights[place, 1]
        start, end = stored.word_edges[word], stored.word_edges[word + 1]
        postings -= end - start
        if postings < 0 and touched > length:
            break
        for posting in range(np.uint64(start), np.uint64(end)):
            holder = np.uint64(stored.word_documents[posting])
            candidates[np.uint64(touched)] = holder
            touched += totals[holder] == 0
            totals[holder] += repeats * stored.word_bm25[posting]
    by_subject, cosines = np.zeros(length, np.int64), np.full(length, -np.inf)
    least = np.float32(-np.inf)
    for document in range(len(subjects)):
        if subjects[document] > least and _is_eligible(stored, document, own):
            _offer(by_subject, cosines, document, subjects[document])
            least = np.float32(cosines[-1])
    for taken in by_subject:
        totals[taken] = 0
    by_wording, sums = np.full(length, -1, np.int64), np.zeros(length)
    for document in candidates[:touched]:
        if totals[document] > sums[-1] and document != own:
            _offer(by_wording, sums, document, totals[document])
        totals[document] = 0
    count = length
    for i in range(length):
        candidates[i], candidates[count] = by_subject[i], by_wording[i]
        count += by_wording[i] >= 0
    return count


@inline
def _offer(documents: Array, scores: Array, document: int, score: float) -> None:
    """Keep the best documents in order. Ties go to the earlier one."""
    last = place = len(scores)
    while place and (
        score > scores[place - 1]
        or (score == scores[place - 1] and document < documents[place - 1])
    ):
        place -= 1
        if place + 1 < last:
            documents[place + 1], scores[place + 1] = documents[place], scores[place]
    if place < last:
        documents[place], scores[place] = document, score
