"""The classifier comparison's tables, from the answers that the fits kept."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bursty.evaluation import metrics, significance
from bursty.evaluation.answers import LENGTHS, Answers
from bursty.evaluation.folds import Folds
from bursty.runtime.arrays import Array
from bursty.studies.rows import SIZE

Rows = Iterator[tuple[Any, ...]]
_MEANS = "accuracy sd macro_f1 log_loss calibration_error micro_f1 folds low high"


class Comparison(NamedTuple):
    """Every model's answers on one corpus, by fold."""

    folds: Folds
    answers: dict[str, list[Answers]]

    @property
    def test_to_train(self) -> float:
        return float(self.folds.tested.sum() / self.folds.trained.sum())


def accuracy_tables(
    comparisons: Mapping[str, Comparison], baselines: Sequence[str]
) -> dict[str, pd.DataFrame]:
    layouts = {
        "accuracy": (_means, _MEANS),
        "accuracy_folds": (_by_fold, "fold accuracy macro_f1 log_loss calibration_error micro_f1"),
        "accuracy_by_length": (_by_length, "words accuracy sd"),
        "calibration": (_calibration, "bin confidence accuracy documents"),
        "confusion": (_confusion, "true predicted documents"),
    }
    tables = {
        name: pd.DataFrame(
            [
                (corpus, model, *row)
                for corpus, comparison in comparisons.items()
                for model, answers in comparison.answers.items()
                for row in rows(comparison, answers)
            ],
            columns=["corpus", "model", *columns.split()],
        )
        for name, (rows, columns) in layouts.items()
    }
    if not any(comparison.folds.members.size for comparison in comparisons.values()):
        for name in "accuracy", "accuracy_folds":
            del tables[name]["micro_f1"]
    tables["significance"] = pd.DataFrame(
        [
            (corpus, *row)
            for corpus, comparison in comparisons.items()
            for row in _significance(comparison, baselines)
        ],
        columns=["corpus", "model", "baseline", "difference", "test", "statistic", "p", "p_holm"],
    )
    return tables


def sweep_row(point: Mapping[str, Any], folds: Folds, answers: Sequence[Answers]) -> dict[str, Any]:
    """A row of sweep.csv. `point` has the corpus, the model, the parameter and its value."""
    (means,) = _means(Comparison(folds, {}), answers)
    size = point["value"] if point["parameter"] == SIZE else 1
    trained = np.mean([folds.training_size(number, size) for number in range(folds.n_folds)])
    cells = dict(zip(_MEANS.split(), means, strict=True))
    if not folds.members.size:
        del cells["micro_f1"]
    return {**point, **cells, "train_documents": trained}


def _by_fold(_: Comparison, answers: Sequence[Answers]) -> Rows:
    for number, fold in enumerate(answers):
        of_probabilities = (
            measure(fold.labels, fold.log_probabilities) if fold.log_probabilities.size else np.nan
            for measure in (metrics.log_loss, metrics.calibration_error)
        )
        accuracy = _right(fold).mean()
        if fold.labels.ndim == 1:
            macro_f1, micro_f1 = metrics.macro_f1(fold.labels, fold.predicted), accuracy
        else:
            summary = metrics.summarize_sets(fold.labels, fold.predicted)
            macro_f1, micro_f1 = summary["macro_f1"], summary["micro_f1"]
        yield number, accuracy, macro_f1, *of_probabilities, micro_f1


def _means(comparison: Comparison, answers: Sequence[Answers]) -> Rows:
    _, accuracies, *others = np.array(list(_by_fold(comparison, answers))).T
    right = _right(answers[0])
    if significance.splits_tie(accuracies, len(right)):
        low, high = significance.interval_on_one_split(int(right.sum()), len(right))
        interval = min(low, accuracies.mean()), max(high, accuracies.mean())
    else:
        interval = significance.interval_over_splits(accuracies, comparison.test_to_train)
    yield accuracies.mean(), _sd(accuracies), *np.mean(others, axis=1), len(answers), *interval


def _by_length(_: Comparison, answers: Sequence[Answers]) -> Rows:
    if not answers[0].by_length.size:
        return
    accuracies = np.array([(fold.by_length == fold.labels).mean(axis=1) for fold in answers])
    for words, of_folds in zip(LENGTHS, accuracies.T, strict=True):
        yield words, of_folds.mean(), _sd(of_folds)


def _calibration(_: Comparison, answers: Sequence[Answers]) -> Rows:
    if not answers[0].log_probabilities.size:
        return
    bins = [metrics.calibration_bins(fold.labels, fold.log_probabilities) for fold in answers]
    for number, (documents, confidence, correct) in enumerate(np.sum(bins, axis=0).T):
        if documents:
            yield number, confidence / documents, correct / documents, int(documents)


def _confusion(comparison: Comparison, answers: Sequence[Answers]) -> Rows:
    if comparison.folds.members.size:
        return
    classes = comparison.folds.classes
    pairs = np.concatenate([fold.labels * len(classes) + fold.predicted for fold in answers])
    for pair, documents in zip(*np.unique(pairs, return_counts=True), strict=True):
        true, predicted = divmod(pair, len(classes))
        yield classes[true], classes[predicted], documents


def _significance(comparison: Comparison, baselines: Sequence[str]) -> Rows:
    """Each model against each baseline, once a pair. A corpus's tests are one family for Holm."""
    present = [model for model in baselines if model in comparison.answers]
    ranked = list(dict.fromkeys([*present, *comparison.answers]))
    pairs = [
        (model, baseline) for baseline, model in combinations(ranked, 2) if baseline in present
    ]
    tests = [_test(comparison, *pair) for pair in pairs]
    adjusted = significance.holm(np.array([outcome.p for _, _, outcome in tests]))
    for pair, (difference, name, outcome), p_holm in zip(pairs, tests, adjusted, strict=True):
        yield *pair, difference, name, *outcome, p_holm


def _test(
    comparison: Comparison, model: str, baseline: str
) -> tuple[float, str, significance.Outcome]:
    first, second = ([_right(fold) for fold in comparison.answers[m]] for m in (model, baseline))
    differences = np.array([a.mean() - b.mean() for a, b in zip(first, second, strict=True)])
    if not significance.splits_tie(differences, len(first[0])):
        outcome = significance.nadeau_bengio(differences, comparison.test_to_train)
        return differences.mean(), "nadeau-bengio", outcome
    only_first, only_second = (first[0] & ~second[0]).sum(), (second[0] & ~first[0]).sum()
    return differences.mean(), "mcnemar", significance.mcnemar(int(only_first), int(only_second))


def _right(fold: Answers) -> Array:
    return np.asarray((fold.predicted == fold.labels).reshape(len(fold.labels), -1).all(axis=1))


def _sd(values: Array) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else np.nan
