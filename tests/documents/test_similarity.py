import numpy as np
import pytest
from scipy import stats
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity

from bursty import BurstyError, DirichletMultinomial
from bursty.documents import similarity
from bursty.documents.similarity import METHODS, nearest

SOURCE = DirichletMultinomial(np.linspace(0.2, 1, 8))


@pytest.fixture(scope="module")
def counts():
    return np.array([SOURCE.sample(5 + seed, seed=seed) for seed in range(34)])


def dense_kernel(found):
    kernel = np.empty(found.similarities.shape)
    np.put_along_axis(kernel, found.documents, found.similarities, axis=1)
    return kernel


def test_the_fisher_kernel_equals_numerical_derivatives_of_scipy(counts, monkeypatch):
    monkeypatch.setattr(similarity, "_BLOCK_CELLS", 60)
    collection, queries = counts[:30], counts[30:]
    alpha = DirichletMultinomial().fit(collection).alpha
    steps = 1e-4 * np.eye(8)

    def log_p(shift):
        return stats.dirichlet_multinomial.logpmf(counts, alpha + shift, counts.sum(axis=1))

    def curvature(u, v):
        return (log_p(u + v) - log_p(u - v) - log_p(v - u) + log_p(-u - v))[:30].sum() / 4e-8

    scores = np.array([log_p(step) - log_p(-step) for step in steps]).T
    # The Hessian is a diagonal plus a constant, which any cell off the diagonal gives.
    diagonal = np.array([curvature(steps[0], steps[1]) - curvature(step, step) for step in steps])
    whitened = scores / np.sqrt(diagonal + 30 / alpha**2)
    expected = cosine_similarity(whitened[30:], whitened[:30])
    assert dense_kernel(nearest(collection, queries, 99, "dcm-fisher")) == pytest.approx(
        expected, abs=1e-5
    )


def test_tfidf_is_scikit_learns(counts):
    vectors = TfidfTransformer(sublinear_tf=True).fit(counts[:30]).transform(counts)
    found = nearest(counts[:30], counts[30:], 30, "tf-idf")
    assert dense_kernel(found) == pytest.approx(cosine_similarity(vectors[30:], vectors[:30]))
    assert (np.diff(found.similarities) <= 0).all()


@pytest.mark.parametrize("method", ["dcm-fisher", "tf-idf", "lsa"])
def test_a_document_finds_its_copy_but_not_itself(counts, method):
    found = nearest(np.vstack([counts, counts[:1]]), top=99, method=method)
    assert found.documents.shape == (35, 34)
    assert (found.documents != np.arange(35)[:, None]).all()
    assert found.documents[0, 0] == 34 and found.similarities[0, 0] == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
def test_words_outside_the_collection_count_for_nothing(method):
    found = nearest([[2, 1, 0], [0, 3, 0], [0, 0, 0]], [[0, 0, 5]], method=method)
    assert found.similarities.tolist() == [[0, 0]] and found.documents.tolist() == [[0, 1]]


@pytest.mark.parametrize("method", METHODS)
def test_a_document_with_no_words_is_nobodys_neighbour(counts, method):
    found = nearest(np.vstack([np.zeros((2, 8)), counts]), top=99, method=method)
    assert found.documents.shape == (36, 33) and found.documents.min() == 2
    assert not found.similarities[:2].any()


def test_bm25_by_hand():
    found = nearest([[2, 1], [0, 1]], [[1, 0]], 1, "bm25")
    # The word is in one document of two, which has 3 words where the mean is 2.
    expected = np.log(1 + 1.5 / 1.5) * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 3 / 2))
    assert found.similarities.item() == pytest.approx(expected)


def test_refusals():
    with pytest.raises(BurstyError, match="nothing to search"):
        nearest([[1, 2]])
    with pytest.raises(BurstyError, match="queries have 1 words"):
        nearest([[1, 2]], [[1]])
