"""What every classifier of counts promises."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import bursty
from bursty import BurstyError, Vectorizer
from bursty.documents.classifiers.registry import CLASSIFIER_NAMES, make_classifier
from bursty.documents.counts import as_counts
from bursty.documents.saving import load_classifier, save_classifier
from tests.documents.samples import COUNT_CLASSIFIERS, bursty_counts, texts_and_labels


@pytest.fixture(params=COUNT_CLASSIFIERS)
def estimator(request):
    return make_classifier(request.param)


def test_passes_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_skip=None, on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize("name", CLASSIFIER_NAMES)
def test_is_exported(name):
    kind = type(make_classifier(name))
    assert getattr(bursty, kind.__name__) is kind


@pytest.mark.parametrize("factor", [1, 0.7])
def test_classifies_new_documents(estimator, factor):
    counts, labels = bursty_counts((80, 60, 60), contrast=1.5)
    counts = counts * factor
    assert estimator.fit(counts[::2], labels[::2]).score(counts[1::2], labels[1::2]) > 0.85


def test_works_in_a_pipeline_and_a_grid_search(estimator):
    texts, labels = texts_and_labels()
    pipeline = make_pipeline(Vectorizer(), estimator)
    search = GridSearchCV(pipeline, {"vectorizer__min_length": [1, 3]}, cv=2, error_score="raise")
    assert search.fit(texts, labels).predict(["pear", "saw hammer"]).tolist() == ["fruit", "007"]


@pytest.mark.parametrize(
    ("counts", "labels"),
    [
        pytest.param([[2, 0], [0, 1]], [0, 1], id="a document a class"),
        pytest.param([[2, 0], [3, 0], [1, 0], [4, 1], [0, 1]], [0, 0, 0, 0, 1], id="one lone"),
        pytest.param([[2, 1], [0, 0], [0, 0], [1, 1]], [0, 1, 1, 0], id="a class without words"),
        pytest.param([[0, 0]] * 4, [0, 1, 0, 1], id="no words"),
        pytest.param([[1, 2]] * 4, [0, 1, 0, 1], id="all the same"),
        pytest.param([[1], [2], [3], [4]], [0, 1, 0, 1], id="one word"),
        pytest.param([[1e9, 1], [3, 1e9], [1e8, 0], [0, 5]], [0, 1, 0, 1], id="huge"),
        pytest.param([[1e-9, 0], [0, 1e-9], [1e-8, 0], [0, 1]], [0, 1, 0, 1], id="minute"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_degenerate_training_data_give_probabilities(estimator, counts, labels):
    tested = np.vstack([counts, np.zeros(len(counts[0])), np.full(len(counts[0]), 1000)])
    logarithms = estimator.fit(counts, labels).predict_log_proba(tested)
    assert np.isfinite(logarithms).all()
    assert np.exp(logarithms).sum(axis=1) == pytest.approx(1)


def test_result_depends_on_neither_threads_nor_format(estimator, monkeypatch):
    counts, labels = bursty_counts()
    wide = sparse.csr_array(counts)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    results = []
    for threads, given in (("1", counts), ("3", counts.toarray()), ("2", wide)):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        results.append(estimator.fit(given, labels).class_scores(given))
    assert (results[0] == results[1]).all() and (results[0] == results[2]).all()


def test_word_scores_and_bias_add_up_to_the_class_scores(estimator):
    counts, labels = bursty_counts()
    scores = estimator.fit(counts, labels).class_scores(counts[3])[0]
    assert estimator.word_scores(as_counts(counts[3])).sum(0) + estimator.bias_ == pytest.approx(
        scores
    )


@pytest.mark.parametrize("names", [["NA", "1.0", "é"], [5, 7, 9], np.array(["a", "b", "c"], "O")])
def test_saving_changes_nothing(estimator, names, tmp_path):
    counts, labels = bursty_counts()
    save_classifier(estimator.fit(counts, np.asarray(names)[labels]), tmp_path / "model")
    loaded = load_classifier(tmp_path / "model")
    assert loaded.get_params() == estimator.get_params()
    assert (loaded.class_scores(counts) == estimator.class_scores(counts)).all()
    assert loaded.predict(counts).tolist() == estimator.predict(counts).tolist()


def test_every_parameter_refuses_a_bad_value(estimator):
    for name, default in estimator.get_params().items():
        for bad in [(), (-1,), 0.5] if isinstance(default, tuple) else [-1, np.nan, "x"]:
            with pytest.raises(BurstyError, match=name):
                type(estimator)(**{name: bad}).fit(*bursty_counts())


def test_one_class_is_refused(estimator):
    with pytest.raises(BurstyError, match="only one class"):
        estimator.fit([[1, 2], [2, 1]], ["a", "a"])
