import numpy as np
import pandas as pd
import pytest

from bursty.evaluation import significance


def test_nadeau_bengio_allows_for_the_overlap_of_training_sets(cases):
    folds = pd.read_csv(cases / "significance" / "folds.csv")
    differences = (folds["dcm"] - folds["multinomial"]).to_numpy()
    assert significance.nadeau_bengio(differences, 1 / 9) == pytest.approx(
        (1.632322, 0.137047), abs=1e-6
    )
    assert significance.nadeau_bengio(differences, 0).p == pytest.approx(0.042, abs=1e-3)


@pytest.mark.parametrize(("difference", "p"), [(0.0, 1.0), (0.25, 0.0), (-0.25, 0.0)])
def test_a_constant_difference_gives_no_nan(difference, p):
    assert significance.nadeau_bengio(np.full(4, difference), 0.25).p == p


def test_mcnemar_is_exact(cases):
    first, second = pd.read_csv(cases / "significance" / "paired.csv").iloc[0]
    assert significance.mcnemar(first, second).p == pytest.approx(0.076813, abs=1e-6)
    assert significance.mcnemar(second, first).p == pytest.approx(0.076813, abs=1e-6)
    assert significance.mcnemar(0, 0).p == 1


def test_holm_steps_down_and_keeps_the_order():
    adjusted = significance.holm(np.array([0.04, 0.01, 0.6, 0.03, 0.7]))
    assert adjusted == pytest.approx([0.12, 0.05, 1, 0.12, 1])
    assert len(significance.holm(np.array([]))) == 0


def test_intervals():
    # t(0.975; 2) = 4.302653, and the corrected variance is (1/3 + 1/4) * 0.01^2.
    half = 4.302653 * 0.01 * (7 / 12) ** 0.5
    over_splits = significance.interval_over_splits(np.array([0.79, 0.8, 0.81]), 0.25)
    assert over_splits == pytest.approx((0.8 - half, 0.8 + half))
    assert significance.interval_on_one_split(10, 10) == pytest.approx((10 / (10 + 1.959964**2), 1))
