"""The default similarity: its word vectors, its ranking and its shortlists."""

import numpy as np
import pytest
from scipy.special import log_softmax

from bursty.documents import neighbourhoods
from bursty.documents.counts import as_counts
from bursty.documents.similarity import nearest, search
from bursty.documents.word_vectors import matching_slope

SUBJECTS = np.arange(400) % 4


@pytest.fixture(scope="module")
def counts():
    """Short documents, each with 6 of its subject's 100 words, so that few pairs share any."""
    generator, counts = np.random.default_rng(0), np.zeros((400, 400))
    for row, subject in enumerate(SUBJECTS):
        counts[row, 100 * subject + generator.choice(100, 6, replace=False)] = 1
    return counts


def test_the_slope_is_that_of_the_matching_loss():
    sums = np.random.default_rng(0).normal(size=(2, 5, 3))

    def loss(sums):
        first, second = sums / np.linalg.norm(sums, axis=2, keepdims=True)
        return -sum(np.trace(log_softmax(first @ second.T / 0.5, axis)) for axis in (0, 1))

    steps = 1e-6 * np.eye(30).reshape(30, 2, 5, 3)
    expected = [0.5 * (loss(sums + step) - loss(sums - step)) / 2e-6 for step in steps]
    assert matching_slope(sums).ravel() == pytest.approx(expected, abs=1e-6)


def test_documents_with_no_word_in_common_are_found_by_subject(counts):
    def precision(method):
        return (SUBJECTS[nearest(counts, None, 70, method).documents] == SUBJECTS[:, None]).mean()

    assert precision("neighbourhood") > 0.95 and precision("tf-idf") < 0.7


def test_a_document_that_holds_the_whole_query_comes_first(counts):
    queries = counts * (counts.cumsum(axis=1) <= 3)
    first = nearest(counts, queries, 1).documents[:, 0]
    assert (counts[first] >= queries).all()


def test_a_document_finds_its_copy_but_not_itself(counts):
    found = nearest(np.vstack([counts, counts[:1]]))
    assert (found.documents != np.arange(401)[:, None]).all()
    assert found.documents[0, 0] == 400 and found.similarities[0, 0] == pytest.approx(1)


def test_the_stated_recall_is_the_share_of_exact_neighbours_found(counts, monkeypatch):
    counts = np.vstack([counts, np.zeros((3, 400))])
    fitted = neighbourhoods.Neighbourhoods(as_counts(counts), np.random.default_rng(0))
    exact = fitted.search(None, 5)
    monkeypatch.setattr(neighbourhoods, "_RECALL_QUERIES", 400)
    monkeypatch.setattr(fitted, "_shortlist", lambda queries, length: 5)
    found, recall = fitted.search(None, 5)
    shared = list(map(np.isin, found.documents[:400], exact.neighbours.documents))
    assert exact.recall is None and 0.6 < recall < 1
    assert recall == pytest.approx(np.mean(shared), abs=0.005)
    assert found.documents.max() < 400 and (found.documents != np.arange(403)[:, None]).all()
    assert all(len(set(row)) == 5 for row in found.documents)


def test_threads_change_nothing(counts, monkeypatch):
    monkeypatch.setattr(neighbourhoods, "_WORK", 0)
    results = []
    for threads in "1", "3":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        results.append(search(counts))
    assert results[0].recall > 0.95
    assert np.array_equal(results[0].neighbours, results[1].neighbours)
