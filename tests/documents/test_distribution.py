import itertools
import math

import mpmath
import numpy as np
import pytest
from scipy import optimize, sparse, special, stats

from bursty import BurstyError, DirichletMultinomial
from bursty.documents.rising import log_rising, rise_slopes
from tests.documents.samples import bursty_counts

BURSTY_ALPHA = [0.394984, 0.373064, 0.527953]


def read(cases, name):
    return np.loadtxt(cases / "dcm-fit" / f"{name}.csv", delimiter=",", skiprows=1)


@mpmath.workdps(60)
def exact_logpmf(counts, alpha):
    x, a, log = [*map(mpmath.mpf, counts)], [*map(mpmath.mpf, alpha)], mpmath.loggamma
    words = sum(log(xw + aw) - log(aw) - log(xw + 1) for xw, aw in zip(x, a, strict=True))
    return float(log(sum(x) + 1) + log(sum(a)) - log(sum(a) + sum(x)) + words)


def test_fit_of_bursty_counts(cases):
    counts = read(cases, "bursty")
    model = DirichletMultinomial().fit(counts)
    assert model.alpha == pytest.approx(BURSTY_ALPHA, abs=1e-6)
    assert model.logpmf(counts).sum() == pytest.approx(-16.438337, abs=1e-6)


def test_identical_documents_end_at_the_multinomial(cases):
    counts = read(cases, "identical")
    model = DirichletMultinomial().fit(counts)
    assert model.mean == pytest.approx([0.2, 0.3, 0.5])
    assert model.logpmf(counts) == pytest.approx([-2.464516] * 5, abs=1e-6)


def test_an_empty_row_adds_nothing_and_an_unseen_word_gets_only_smoothing(cases):
    counts = read(cases, "unseen_word")
    model = DirichletMultinomial().fit(counts)
    assert model.alpha == pytest.approx([*BURSTY_ALPHA, 0.01 * min(BURSTY_ALPHA)], abs=1e-6)
    assert model.logpmf([0, 0, 0, 0]) == 0
    unsmoothed = DirichletMultinomial().fit(counts, smoothing=0)
    assert unsmoothed.logpmf(counts).sum() == pytest.approx(-16.438337, abs=1e-6)
    assert unsmoothed.logpmf([1, 0, 0, 1]) == -math.inf


@pytest.mark.parametrize("counts", [[[5, 0], [0, 3]], [[1, 0], [0, 1], [0, 1]], [[7]], [[1e9, 1]]])
def test_degenerate_counts_fit_no_worse_than_the_multinomial(counts):
    counts = np.array(counts, float)
    multinomial = stats.multinomial.logpmf(counts, counts.sum(1), counts.sum(0) / counts.sum())
    fitted = DirichletMultinomial().fit(counts).logpmf(counts)
    assert multinomial.sum() - 0.1 <= fitted.sum() <= 1e-9


@pytest.mark.parametrize("factor", [1, 0.37, 25])
@pytest.mark.parametrize("seed", range(3))
def test_fit_agrees_with_a_general_optimiser(seed, factor):
    counts = bursty_counts([60], words=8, seed=seed)[0].toarray() * factor
    counts = counts[:, counts.any(axis=0)]

    def cost(log_alpha):
        alpha, log = np.exp(log_alpha), special.gammaln
        lengths = log(alpha.sum()) - log(alpha.sum() + counts.sum(axis=1))
        return -(log(counts + alpha) - log(alpha)).sum() - lengths.sum()

    best = optimize.minimize(cost, np.zeros(counts.shape[1]), method="BFGS", jac="3-point")
    alpha = DirichletMultinomial().fit(counts).alpha
    assert cost(np.log(alpha)) <= best.fun + 1e-7
    assert alpha == pytest.approx(np.exp(best.x), rel=1e-3)


def test_probabilities_agree_with_scipy():
    counts = bursty_counts(length=400)[0].toarray()
    alpha = np.random.default_rng(0).gamma(0.5, size=counts.shape[1])
    expected = stats.dirichlet_multinomial.logpmf(counts, alpha, counts.sum(axis=1))
    assert DirichletMultinomial(alpha).logpmf(counts) == pytest.approx(expected, rel=1e-11)
    assert DirichletMultinomial(alpha).logpmf(sparse.coo_array(counts)) == pytest.approx(expected)


@pytest.mark.parametrize("precision", [1e-9, 1, 100, 1e8, 1e13, 1e20])
@pytest.mark.parametrize("counts", [[2, 3, 5], [0, 1, 700], [0.25, 1.5, 40.1]])
def test_probabilities_agree_with_mpmath(counts, precision):
    alpha = precision * np.array([0.2, 0.3, 0.5])
    assert DirichletMultinomial(alpha).logpmf(counts) == pytest.approx(
        exact_logpmf(counts, alpha), rel=1e-11
    )


@pytest.mark.parametrize("a", [1e-8, 0.3, 29.5, 30, 1e4, 1e12])
@pytest.mark.parametrize("x", [0.01, 1, 2.5, 30, 31, 1e6])
@mpmath.workdps(60)
def test_rising_factorial_and_its_slopes_agree_with_mpmath(a, x):
    end = mpmath.mpf(a) + x
    first, second = rise_slopes(float(a), float(x))
    exact = float(mpmath.loggamma(end) - mpmath.loggamma(a))
    assert log_rising(a, x) == pytest.approx(exact, rel=1e-11, abs=0)
    assert first == pytest.approx(float(mpmath.psi(0, end) - mpmath.psi(0, a)), rel=1e-12, abs=0)
    assert second == pytest.approx(float(mpmath.psi(1, a) - mpmath.psi(1, end)), rel=1e-8, abs=0)


def documents_of_length(length, words):
    every = itertools.product(range(length + 1), repeat=words)
    return np.array([counts for counts in every if sum(counts) == length])


@pytest.mark.parametrize("length", [0, 1, 5])
@pytest.mark.parametrize("precision", [0.01, 2, 1e12])
def test_probabilities_sum_to_one(length, precision):
    model = DirichletMultinomial(precision * np.array([0.1, 0.2, 0.3, 0.4]))
    assert np.exp(model.logpmf(documents_of_length(length, 4))).sum() == pytest.approx(1, abs=1e-12)


def test_the_urn_draws_from_the_distribution():
    model, documents = DirichletMultinomial([0.3, 0.5, 1.2]), documents_of_length(4, 3)
    drawn = model.sample(4, size=3000, seed=1)
    observed = [(drawn == document).all(axis=1).sum() for document in documents]
    assert stats.chisquare(observed, 3000 * np.exp(model.logpmf(documents))).pvalue > 0.01
    assert (model.sample(4, seed=1) == drawn[0]).all()


def test_unsorted_and_repeated_entries_are_summed_without_changing_the_input():
    untidy = sparse.csr_array(([1.0, 2.0, 0.0, 1.0], [2, 0, 1, 2], [0, 4]), shape=(1, 3))
    model = DirichletMultinomial([1, 2, 3])
    assert model.logpmf(untidy)[0] == model.logpmf([2, 0, 2])
    assert untidy.indices.tolist() == [2, 0, 1, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DirichletMultinomial([1, -1]), "alpha must be"),
        (lambda: DirichletMultinomial([1, math.nan]), "alpha must be"),
        (lambda: DirichletMultinomial().logpmf([1]), "give alpha or call fit"),
        (lambda: DirichletMultinomial([1, 1]).logpmf([1, 2, 3]), "3 words and alpha has 2"),
        (lambda: DirichletMultinomial().fit([[1, -1]]), "Negative"),
        (lambda: DirichletMultinomial().fit([[1, math.nan]]), "NaN"),
        (lambda: DirichletMultinomial().fit([[0, 0]]), "every count is 0"),
        (lambda: DirichletMultinomial([1, 1]).sample(2.5), "whole number"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(BurstyError, match=message):
        call()
