"""Each classifier against its definition."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import log_loss
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from bursty import DirichletMultinomial
from bursty.documents.classifiers.registry import make_classifier
from bursty.documents.classifiers.tuning import calibrate, inner_folds
from bursty.documents.counts import as_counts
from bursty.documents.edcm import edcm_logpmf, fit_edcm
from tests.documents.samples import bursty_counts

SPARSE, LABELS = bursty_counts(words=150)
COUNTS = SPARSE.toarray()
PRIORS = np.log(np.bincount(LABELS) / len(LABELS))


def fitted(name, **parameters):
    return make_classifier(name, **parameters).fit(SPARSE, LABELS)


def assert_scores(name, columns, **parameters):
    expected = special.log_softmax(np.column_stack(columns), axis=1)
    assert fitted(name, **parameters).predict_log_proba(SPARSE) == pytest.approx(expected, abs=1e-8)


def dcm_logpmf(alpha):
    return stats.dirichlet_multinomial.logpmf(COUNTS, alpha, COUNTS.sum(axis=1))


def maximum_likelihood(rows):
    return DirichletMultinomial().fit(COUNTS[rows], smoothing=0).alpha


def smooth(alpha, factor):
    return alpha + factor * alpha[alpha > 0].min()


def test_multinomial_is_add_one():
    totals = [COUNTS[c == LABELS].sum(axis=0) + 1 for c in range(3)]
    columns = [COUNTS @ np.log(t / t.sum()) + p for t, p in zip(totals, PRIORS, strict=True)]
    assert_scores("multinomial", columns)


def test_tuned_multinomial_chooses_as_cross_validation_does():
    def hits(pseudocount):
        model, folds = MultinomialNB(alpha=pseudocount), inner_folds(as_counts(SPARSE), LABELS)
        return sum(
            (model.fit(COUNTS[a], LABELS[a]).predict(COUNTS[b]) == LABELS[b]).sum()
            for a, b in folds
        )

    candidates = (1000.0, 1e-9, 0.5)
    chosen = fitted("multinomial-tuned", pseudocounts=candidates).pseudocount_
    assert chosen == max(candidates, key=hits) != candidates[0]


def test_complement_is_scikit_learns():
    assert_scores("complement", ComplementNB().fit(COUNTS, LABELS).predict_log_proba(COUNTS).T)


def test_twcnb_follows_rennies_steps():
    idf = np.log(len(COUNTS) / np.maximum((COUNTS > 0).sum(axis=0), 1))
    features = np.log1p(COUNTS) * idf
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    totals = [features[c != LABELS].sum(axis=0) + 1 for c in range(3)]
    weights = [np.log(t / t.sum()) for t in totals]
    assert_scores("twcnb", [-features @ w / np.abs(w).sum() for w in weights])


def test_dcm_is_as_published():
    alphas = [smooth(maximum_likelihood(c == LABELS), 0.01) for c in range(3)]
    assert_scores("dcm", [dcm_logpmf(a) + p for a, p in zip(alphas, PRIORS, strict=True)])


def test_edcm_is_bayes_rule():
    betas = [smooth(fit_edcm(COUNTS[c == LABELS]), 0.01) for c in range(3)]
    assert_scores("edcm", [edcm_logpmf(COUNTS, b) + p for b, p in zip(betas, PRIORS, strict=True)])


def test_complement_dcm_prefers_the_worst_fit():
    alphas = [smooth(maximum_likelihood(c != LABELS), 1) for c in range(3)]
    assert_scores("dcm-complement", [-dcm_logpmf(alpha) for alpha in alphas])


def test_hierarchical_dcm_is_shrunk_towards_the_corpus():
    corpus = smooth(maximum_likelihood(LABELS >= 0), 0.01)
    own = [maximum_likelihood(c == LABELS) for c in range(3)]
    alphas = [0.3 * corpus.sum() * a / a.sum() + 0.7 * corpus for a in own]
    columns = [dcm_logpmf(a) + p for a, p in zip(alphas, PRIORS, strict=True)]
    assert_scores("dcm-hierarchical", columns, shrinkages=(0.7,))
    # At 1, every class is the corpus.
    assert fitted("dcm-hierarchical", shrinkages=(1.0, 0.5)).shrinkage_ == 0.5


@pytest.mark.parametrize("labels", [LABELS, LABELS == 1])
def test_svm_is_scikit_learns_with_scaled_scores(labels):
    model = make_classifier("svm").fit(SPARSE, labels)
    peer = make_pipeline(
        TfidfTransformer(sublinear_tf=True), LinearSVC(C=model.cost_, random_state=0)
    ).fit(SPARSE, labels)
    scores = model.class_scores(SPARSE) / model.scale_
    margins = scores if scores.shape[1] > 2 else scores[:, 1] - scores[:, 0]
    assert margins == pytest.approx(peer.decision_function(SPARSE), abs=1e-6)


def test_discriminative_score_is_a_scaled_dcm_log_probability_plus_a_bias():
    model = fitted("dcm-discriminative")
    lengths = COUNTS.sum(axis=1)
    # The last word stands for those outside the vocabulary.
    padded = np.column_stack([COUNTS, np.zeros(len(COUNTS), int)])
    dcm = np.array([stats.dirichlet_multinomial.logpmf(padded, a, lengths) for a in model.alpha_])
    # The multinomial coefficient is the same in every class, and scores leave it out.
    dcm -= special.gammaln(lengths + 1) - special.gammaln(COUNTS + 1).sum(axis=1)
    expected = (model.scale_ / np.sqrt(lengths) * dcm).T + model.bias_
    assert model.class_scores(SPARSE) == pytest.approx(expected, abs=1e-7)
    assert (model.alpha_ > 0).all() and model.scale_ > 0


def test_discriminative_dcm_is_bursty():
    """A word's second occurrence is weaker evidence than its first; in a linear model it is not."""
    model = fitted("dcm-discriminative")
    word = int((model.word_weights()[0] - model.word_weights()[1]).argmax())
    lengths = np.arange(1, 4)
    documents = np.zeros((3, COUNTS.shape[1]))
    documents[:, word] = lengths
    odds = (model.class_scores(documents) - model.bias_) @ [1, -1, 0] * np.sqrt(lengths)
    first, second, third = np.diff(odds, prepend=0)
    assert first > 1.1 * second > 1.2 * third > 0


def test_discriminative_training_learns_what_the_generative_fit_cannot():
    """Ten words that always come together are one piece of evidence, not ten."""
    generator = np.random.default_rng(0)
    labels = generator.integers(2, size=1200)
    strong, weak = (labels ^ (generator.random(1200) < noise) for noise in (0.05, 0.3))
    counts = np.column_stack([strong, 1 - strong, *[weak, 1 - weak] * 10])
    counts = np.column_stack([counts, generator.poisson(0.3, (1200, 20))])
    ours, generative = (
        make_classifier(name).fit(counts[::2], labels[::2]).predict_proba(counts[1::2])
        for name in ("dcm-discriminative", "dcm")
    )
    assert (
        np.mean(ours.argmax(1) == labels[1::2])
        > 0.9
        > np.mean(generative.argmax(1) == labels[1::2])
    )
    assert log_loss(labels[1::2], ours) < 0.3


@pytest.mark.parametrize("seed", range(20))
def test_inner_folds_keep_copies_together_and_every_class_in_training(seed):
    generator = np.random.default_rng(seed)
    counts, labels = generator.integers(3, size=(25, 2)), generator.integers(8, size=25)
    for train, held in inner_folds(as_counts(counts), labels, seed=seed):
        assert sorted([*train, *held]) == list(range(25))
        assert set(labels[train]) == set(labels)
        assert not set(map(tuple, counts[train])) & set(map(tuple, counts[held]))


def test_inner_folds_hold_out_every_document_once_but_a_lone_one():
    labels = np.append(LABELS[:-1], 3)
    held = np.concatenate([held for _, held in inner_folds(as_counts(SPARSE), labels)])
    assert sorted(held) == list(range(len(labels) - 1))


def test_calibration_finds_the_true_factor_and_stays_modest_without_errors():
    generator = np.random.default_rng(0)
    scores = generator.normal(size=(5000, 4))
    labels = (2.5 * scores + generator.gumbel(size=scores.shape)).argmax(axis=1)
    assert calibrate(scores, labels)[0] == pytest.approx(2.5, rel=0.05)
    # Laplace's rule of succession: 8 right out of 8 gives 9 in 10.
    factor, _ = calibrate(np.tile([1.0, 0.0], (8, 1)), np.zeros(8, int))
    assert special.expit(factor) == pytest.approx(0.9, abs=0.005)
