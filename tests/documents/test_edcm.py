import numpy as np
import pytest
from scipy import optimize, special

from bursty import DirichletMultinomial
from bursty.documents.edcm import edcm_logpmf, fit_edcm
from tests.documents.samples import bursty_counts


def textbook_logpmf(counts, beta):
    s, n, log = beta.sum(), counts.sum(axis=1), special.gammaln
    words = ((counts > 0) * np.log(beta / np.maximum(counts, 1))).sum(axis=1)
    return log(n + 1) + log(s) - log(s + n) + words


@pytest.fixture
def counts():
    return bursty_counts([50], words=8)[0].toarray()


def test_probabilities_follow_the_formula_and_approach_the_dcm(counts):
    beta = np.linspace(0.1, 1, 8)
    assert edcm_logpmf(counts, beta) == pytest.approx(textbook_logpmf(counts, beta))
    small = beta * 1e-6
    assert edcm_logpmf(counts, small) == pytest.approx(
        DirichletMultinomial(small).logpmf(counts), abs=1e-4
    )


def test_fit_agrees_with_a_general_optimiser(counts):
    best = optimize.minimize(lambda z: -textbook_logpmf(counts, np.exp(z)).sum(), np.zeros(8))
    assert fit_edcm(counts) == pytest.approx(np.exp(best.x), rel=1e-4)


def test_a_weight_is_a_number_of_copies(counts):
    weights = np.arange(len(counts)) % 3
    assert fit_edcm(counts, weights) == pytest.approx(fit_edcm(np.repeat(counts, weights, axis=0)))


def test_fit_ends_when_no_word_repeats():
    beta = fit_edcm([[1, 1, 0], [0, 1, 1]])
    assert beta / beta.sum() == pytest.approx([0.25, 0.5, 0.25])
