import numpy as np
import pytest
from scipy.special import gammaln
from sklearn.metrics import normalized_mutual_info_score

from bursty import BurstyError, DirichletMultinomial
from bursty.documents import neighbourhood_mixture
from bursty.documents.clustering import METHODS, cluster
from bursty.documents.counts import as_counts
from bursty.documents.edcm import edcm_logpmf, fit_edcm
from bursty.documents.neighbourhood_mixture import left_out_evidence

SIZES = [60, 40, 20]
NEVER_EMPTY = ["neighbourhood-mixture", "lsa-k-means"]


@pytest.fixture(scope="module")
def topics():
    """Three bursty topics that share half of their words."""
    parts = []
    for topic, size in enumerate(SIZES):
        alpha = np.full(300, 0.05)
        alpha[50 * topic : 50 * topic + 50] = 0.4
        parts.append(DirichletMultinomial(alpha).sample(60, size, seed=topic))
    return np.vstack(parts)


@pytest.mark.parametrize("method", METHODS)
def test_planted_topics_are_found_and_numbered_by_size(topics, method):
    found = cluster(topics, 3, method, restarts=2).assignments
    assert normalized_mutual_info_score(np.repeat(range(3), SIZES), found) > 0.9
    assert np.bincount(found).tolist() == sorted(np.bincount(found), reverse=True)


def test_one_edcm_component_is_the_edcm_fit(topics):
    # The objective leaves out the terms that hold no parameter.
    constant = gammaln(np.maximum(topics, 1)).sum(axis=1)
    expected = edcm_logpmf(topics, fit_edcm(topics) + 1e-300, coefficient=False) - constant
    assert cluster(topics, 1, "edcm-mixture").objective == pytest.approx(expected.mean(), rel=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_fixes_the_result_and_restarts_keep_the_best(topics, method):
    once, again = (cluster(topics, 7, method, seed=3) for _ in range(2))
    assert np.array_equal(once.assignments, again.assignments)
    assert cluster(topics, 7, method, seed=4).objective != once.objective
    assert cluster(topics, 7, method, seed=3, restarts=3).objective >= once.objective


@pytest.mark.parametrize("method", [each for each in METHODS if each not in NEVER_EMPTY])
def test_empty_and_identical_documents(method):
    found = cluster([[2, 0, 0], [2, 0, 0], [2, 0, 0], [0, 0, 0]], 3, method)
    assert np.isfinite(found.objective) and len(set(found.assignments[:3])) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clusters": 3}, "3 clusters of 2 documents"),
        ({"clusters": 2, "method": "lda"}, "choose from neighbourhood-mixture"),
        ({"clusters": 2, "restarts": 0}, "restarts"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(BurstyError, match=message):
        cluster([[1, 0], [0, 1], [0, 0]], **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", NEVER_EMPTY)
@pytest.mark.parametrize(
    "counts",
    [[[2, 0]] * 3 + [[0, 0]], np.eye(5), [[0.2, 1]] * 600, np.eye(3).repeat(200, axis=0)],
    ids=["copies", "strangers", "many copies", "three islands"],
)
def test_no_cluster_is_empty(counts, method):
    for clusters in 1, 3:
        found = cluster(counts, clusters, method)
        assert set(found.assignments) == set(range(clusters)) and np.isfinite(found.objective)


@pytest.mark.parametrize("method", ["neighbourhood-mixture", "multinomial-mixture"])
def test_the_number_of_planted_topics_is_chosen(topics, method):
    assert cluster(topics, method=method).assignments.max() == 2


@pytest.mark.parametrize("counts", [[[1, 2]], np.eye(9), [[1, 2]] * 40])
def test_without_groups_one_cluster_is_chosen(counts):
    assert not cluster(counts).assignments.any()


def test_evidence_leaves_the_document_out_of_its_cluster(topics, monkeypatch):
    monkeypatch.setattr(neighbourhood_mixture, "_CLUSTERS_AT_ONCE", 2)
    counts = topics[:12, topics[:12].any(axis=0)]
    found, background = np.arange(12) % 3, counts.sum(axis=0) / counts.sum()
    expected = np.empty((12, 3))
    for row, each in np.ndindex(12, 3):
        others = counts[(found == each) & (np.arange(12) != row)].sum(axis=0)
        expected[row, each] = counts[row] @ np.log(0.7 * others / others.sum() / background + 0.3)
    assert left_out_evidence(as_counts(counts), found, 3) == pytest.approx(expected, abs=1e-3)
