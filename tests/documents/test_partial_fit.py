import numpy as np
import pytest
from sklearn.naive_bayes import ComplementNB, MultinomialNB

from bursty import BurstyError, ComplementClassifier, MultinomialClassifier, load
from bursty.documents.saving import save_classifier
from tests.documents.samples import bursty_counts


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(MultinomialClassifier, MultinomialNB), (ComplementClassifier, ComplementNB)],
)
def test_weighted_batches_equal_scikit_learns_one_fit(ours, theirs, tmp_path):
    counts, labels = bursty_counts()
    weights = np.random.default_rng(0).random(len(labels))
    save_classifier(
        ours().partial_fit(counts[:30], labels[:30], [0, 1, 2], weights[:30]), tmp_path / "m"
    )
    model = load(tmp_path / "m").partial_fit(counts[30:], labels[30:], sample_weight=weights[30:])
    expected = theirs().fit(counts, labels, weights).predict_log_proba(counts)
    assert model.predict_log_proba(counts) == pytest.approx(expected)


def test_classes_must_be_listed_first():
    with pytest.raises(BurstyError, match="needs `classes`"):
        MultinomialClassifier().partial_fit([[1, 0]], ["a"])
    with pytest.raises(BurstyError, match="'c' is not among"):
        MultinomialClassifier().partial_fit([[1, 0]], ["c"], ["a", "b"])
