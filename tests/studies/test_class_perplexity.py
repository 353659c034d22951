import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import gammaln

from bursty import DirichletMultinomial
from bursty.documents.counts import as_counts
from bursty.evaluation.folds import Folds
from bursty.studies.class_perplexity import best_pseudocount, class_perplexity


def perplexities(counts, labels, tested):
    words = [str(word) for word in range(counts.shape[1])]
    kept = np.ones((2, len(words)), bool)
    folds = Folds(
        sparse.csr_matrix(counts),
        words,
        labels,
        ["a", "b"],
        tested[None],
        ~tested[None],
        kept,
        1,
        "its own split",
    )
    return class_perplexity(folds).set_index("model")


def test_each_document_is_scored_by_its_own_class_trained_without_it():
    sources = [DirichletMultinomial(alpha) for alpha in ([1, 0.3, 0.2], [0.2, 0.3, 1])]
    counts = np.vstack([source.sample(20, 30, seed=1) for source in sources])
    labels, tested = np.repeat([0, 1], 30), np.arange(60) % 3 == 0
    dcm = multinomial = 0
    for label in (0, 1):
        train, test = counts[(labels == label) & ~tested], counts[(labels == label) & tested]
        alpha = DirichletMultinomial().fit(train).alpha
        dcm += stats.dirichlet_multinomial.logpmf(test, alpha + 0.01 * alpha.min(), 20).sum()
        dcm -= len(test) * gammaln(21) - gammaln(test + 1).sum()
        multinomial += (test @ np.log((train.sum(axis=0) + 1) / (train.sum() + 3))).sum()
    table = perplexities(counts, labels, tested)
    assert table["perplexity"]["dcm"] == pytest.approx(np.exp(-dcm / 400))
    assert table["perplexity"]["multinomial"] == pytest.approx(np.exp(-multinomial / 400))
    assert table["ratio"]["dcm"] == pytest.approx(np.exp((multinomial - dcm) / 400))


def test_the_pseudocount_maximises_the_leave_one_out_likelihood():
    counts = np.random.default_rng(1).multinomial(15, 0.2 * 0.8 ** np.arange(40), 12)

    # Other classes hold the even words. An odd word that only one document has is not scored.
    in_training = np.maximum(counts.sum(axis=0) + 3 * (np.arange(40) % 2 == 0), 1)
    scored = counts * (in_training > counts)
    assert 0 < scored.sum() < counts.sum()

    def likelihood(pseudocount):
        others = counts.sum(axis=0) - counts + pseudocount
        return (scored * np.log(others / others.sum(axis=1, keepdims=True))).sum()

    best = best_pseudocount(as_counts(counts), in_training)
    assert likelihood(best) >= max(map(likelihood, np.geomspace(1e-4, 100, 60))) - 1e-6


def test_a_class_with_no_training_document_is_uniform():
    table = perplexities(np.array([[3, 1], [1, 0]]), np.array([0, 1]), np.array([False, True]))
    assert table["perplexity"].tolist() == pytest.approx([2] * 4)
