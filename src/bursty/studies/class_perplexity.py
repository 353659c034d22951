"""Multinomial, DCM and EDCM as models of one class: per-word perplexity on held-out documents."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from bursty.documents.counts import Counts, as_counts, with_values
from bursty.documents.dcm_fit import fit_alpha
from bursty.documents.distribution import DirichletMultinomial, smoothed
from bursty.documents.edcm import edcm_logpmf, fit_edcm
from bursty.evaluation.folds import Fold, Folds
from bursty.runtime.arrays import Array

MODELS = ("multinomial", "multinomial-tuned", "dcm", "edcm")


def class_perplexity(folds: Folds) -> pd.DataFrame:
    """Each test document under its own class's model, as one order of its words."""
    by_fold = pd.DataFrame(
        [_perplexities(folds.fold(number)) for number in range(folds.n_folds)], columns=MODELS
    )
    table = pd.DataFrame({"perplexity": by_fold.mean(), "sd": by_fold.std()})
    table["ratio"] = table["perplexity"] / by_fold["multinomial"].mean()
    ratios = by_fold.div(by_fold["multinomial"], axis=0)
    table = table.assign(lowest_ratio=ratios.min(), highest_ratio=ratios.max())
    return table.reset_index(names="model")


def _perplexities(fold: Fold) -> Array:
    train, test = as_counts(fold.train_counts), as_counts(fold.test_counts)
    if not test.nnz:
        return np.full(len(MODELS), np.nan)
    total, in_training = np.zeros(len(MODELS)), train.sum(axis=0)
    for label in np.unique(fold.test_labels):
        own_train, own_test = train[fold.train_labels == label], test[fold.test_labels == label]
        total += list(_log_probabilities(own_train, own_test, in_training))
    return np.asarray(np.exp(-total / test.sum()))


def _log_probabilities(train: Counts, test: Counts, in_training: Array) -> Iterator[float]:
    """In the order of `MODELS`."""
    totals, tested = train.sum(axis=0), test.sum(axis=0)
    for pseudocount in (1.0, best_pseudocount(train, in_training)):
        shares = (totals + pseudocount) / (totals.sum() + pseudocount * len(totals))
        yield tested @ np.log(shares)
    yield DirichletMultinomial(smoothed(fit_alpha(train))).logpmf(test, coefficient=False).sum()
    yield edcm_logpmf(test, smoothed(fit_edcm(train)), coefficient=False).sum()


def best_pseudocount(counts: Counts, in_training: Array) -> float:
    """The pseudocount under which each of a class's documents is likeliest, given the others.

    A test document is scored on the training vocabulary alone. So here a word is scored only if
    its count `in_training`, over all classes, would keep it there without the document.
    """
    totals, lengths = counts.sum(axis=0), counts.sum(axis=1)
    known = in_training[counts.indices] - counts.data >= in_training.min()
    if not known.any():
        return 1.0
    scored = with_values(counts, counts.data * known)
    elsewhere, which = np.unique(totals[counts.indices] - counts.data, return_inverse=True)
    by_count, by_document = np.bincount(which, scored.data), scored.sum(axis=1)

    def loss(log_pseudocount: float) -> float:
        pseudocount = np.exp(log_pseudocount)
        sizes = lengths.sum() - lengths + pseudocount * len(totals)
        return float(by_document @ np.log(sizes) - by_count @ np.log(elsewhere + pseudocount))

    return float(np.exp(minimize_scalar(loss, bounds=(-12, 8), method="bounded").x))
