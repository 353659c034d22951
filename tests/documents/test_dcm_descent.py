import numpy as np
import pytest
from scipy import optimize, special

from bursty.documents.classifiers.dcm_descent import Documents, Steps, descend


@pytest.mark.parametrize("counts", [[1, 2, 5], [30, 32, 31], [0.5, 1, 80]])
def test_a_step_follows_the_gradient_of_the_conditional_likelihood(counts):
    counts, scale, margin, rate = np.array(counts, float), 0.2, 1.0, 0.01
    start = np.random.default_rng(0).uniform(1, 3, (3, 4)).astype(np.float32)

    def objective(log_alpha):
        alpha = np.exp(log_alpha).reshape(3, 4)
        words = special.gammaln(alpha + counts[:, None]) - special.gammaln(alpha)
        return special.log_softmax(scale * words.sum(axis=0) - [0, 0, margin, 0])[2]

    alpha = start.copy()
    document = Documents(np.array([0, 3]), np.arange(3), counts, np.array([2]), np.array([scale]))
    order, kept = np.array([0]), np.ones(3, bool)
    descend(document, order, kept, Steps(np.full(3, rate), 1.0, margin), alpha, np.zeros(4))
    gradient = optimize.approx_fprime(np.log(start, dtype=float).ravel(), objective, 1e-6)
    assert np.log(alpha / start).ravel() / rate == pytest.approx(gradient, abs=1e-4)
