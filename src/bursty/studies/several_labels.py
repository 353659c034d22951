"""Fitting a row of the comparison on documents that have several labels."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from bursty.documents.classifiers.decisions import choose_labels, tuned_threshold
from bursty.documents.classifiers.targets import Targets
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.studies.rows import Row
from bursty.text.store import TokenStore

_HELD_OUT = 0.2


def predict_labels(row: Row, estimator: Any, training: Any, truth: Array, test: Any) -> Array:
    """Fit, and say which labels each test document has. Both masks are [documents, labels].

    Each of our classifiers gets its threshold from held-out training documents.
    """
    if not row.is_ours:
        return _answers_of_theirs(estimator, training, truth, test)
    if row.reads == "text":
        targets = Targets(
            sparse.csr_array(truth, dtype=float), np.ones(len(truth)), multi_label=True
        )
        held, held_scores = estimator.learn(training, np.arange(truth.shape[1]), targets)
        scores = estimator.class_scores(test)
    else:
        order = np.random.default_rng(0).permutation(len(truth))
        held, kept = np.split(order, [math.ceil(_HELD_OUT * len(order))])
        held_scores = _log_odds(
            estimator, _pick(training, kept), truth[kept], _pick(training, held)
        )
        scores = _log_odds(estimator, training, truth, test)
    at_least_one = bool(truth.any(axis=1).all())
    threshold = tuned_threshold(held_scores, truth[held], np.ones(len(held)), at_least_one)
    return choose_labels(scores, np.array(threshold), at_least_one)


def _answers_of_theirs(estimator: Any, training: Any, truth: Array, test: Any) -> Array:
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        if not getattr(get_tags(last).classifier_tags, "multi_label", True):
            estimator.set_params(**{name: OneVsRestClassifier(last)})
    estimator.fit(training, truth.astype(int))
    said = np.asarray(estimator.predict(test))
    if said.shape != (len(test), truth.shape[1]) or not np.isin(said, (0, 1)).all():
        raise BurstyError(
            "the documents have several labels, so fit is given a matrix of 0 and 1 with a column "
            "for each label, and predict must return one"
        )
    return said.astype(bool)


def _log_odds(estimator: Any, training: Any, truth: Array, test: Any) -> Array:
    """From a classifier for each label, against the documents that lack it."""
    n_tested = test.n_documents if isinstance(test, TokenStore) else test.shape[0]
    scores = np.tile(np.where(truth.any(axis=0), np.inf, -np.inf), (n_tested, 1))
    for label in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0)):
        both = clone(estimator).fit(training, truth[:, label]).class_scores(test)
        scores[:, label] = both[:, 1] - both[:, 0]
    return scores


def _pick(documents: Any, rows: Array) -> Any:
    return documents.select(rows) if isinstance(documents, TokenStore) else documents[rows]
