"""Fitting one classifier on one fold, and keeping all that later statistics need."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from bursty.documents.classifiers.base import Classifier
from bursty.documents.classifiers.registry import SEQUENCE_CLASSIFIERS, make_classifier
from bursty.documents.saving import save_classifier
from bursty.evaluation.answers import LENGTHS, Answers
from bursty.evaluation.folds import Folds
from bursty.runtime.arrays import Array
from bursty.runtime.outputs import PathLike
from bursty.text.bags import count_matrix
from bursty.text.store import TokenStore
from bursty.text.vocabulary import BOS, EOS


def fit_folds(
    model: str, folds: Folds, store: TokenStore, numbers: Iterable[int], folder: PathLike
) -> list[Answers]:
    """Fit and test on the folds `numbers`, and save each fitted classifier in `folder`."""
    answers = []
    for number in numbers:
        classifier, answer = fit_fold(model, folds, store, number)
        save_classifier(classifier, Path(folder, f"fold-{number}.model"))
        answers.append(answer)
    return answers


def fit_fold(
    model: str, folds: Folds, store: TokenStore, number: int
) -> tuple[Classifier, Answers]:
    fold = folds.fold(number)
    test = store.select(fold.test)
    openings = (first_words(test, length) for length in LENGTHS)
    if model in SEQUENCE_CLASSIFIERS:
        training, tests = store.select(fold.train), [test, *openings]
    else:
        training = fold.train_counts
        tests = [fold.test_counts, *(count_matrix(text, fold.columns) for text in openings)]
    classifier = make_classifier(model).fit(training, fold.train_labels)
    by_length = np.array([classifier.predict(text) for text in tests[1:]], np.int32)
    return classifier, Answers(fold.test_labels, classifier.predict_log_proba(tests[0]), by_length)


def first_words(store: TokenStore, length: int) -> TokenStore:
    """Each document cut after `length` words, with the sentence of the last one closed."""
    is_word = (store.tokens != BOS) & (store.tokens != EOS)
    words_before = _running_count(is_word)
    words_before = words_before[:-1] - np.repeat(
        words_before[store.documents[:-1]], np.diff(store.documents)
    )
    begun = np.repeat(words_before[store.sentences[:-1]] < length, np.diff(store.sentences))
    kept = np.where(is_word, words_before < length, begun)
    places = _running_count(kept)
    return replace(
        store,
        tokens=store.tokens[kept],
        documents=places[store.documents],
        unknown=places[store.unknown[kept[store.unknown]]],
    )


def _running_count(mask: Array) -> Array:
    """How many are true before each position, the end included."""
    return np.append(0, np.cumsum(mask))
