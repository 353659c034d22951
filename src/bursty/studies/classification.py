"""Fitting one classifier on one fold, and keeping all that later statistics need."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bursty.documents.saving import save_classifier
from bursty.evaluation.answers import LENGTHS, Answers, class_numbers
from bursty.evaluation.folds import Fold, Folds
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike
from bursty.studies.estimators import make_estimator
from bursty.studies.rows import Row
from bursty.text.bags import count_matrix
from bursty.text.store import TokenStore
from bursty.text.tokenizers import TOKENIZERS
from bursty.text.vocabulary import BOS, EOS


class Labelled(NamedTuple):
    """A corpus in each form that a row may read."""

    folds: Folds
    store: TokenStore
    texts: Sequence[str] = ()


def fit_folds(
    row: Row, corpus: Labelled, numbers: Iterable[int], folder: PathLike
) -> list[Answers]:
    """Fit and test on the folds `numbers`. Our single-label classifiers are saved in `folder`."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    answers = []
    for number in numbers:
        classifier, answer = fit_fold(row, corpus, number)
        if row.is_ours and not row.is_point and classifier is not None:
            save_classifier(classifier, Path(folder, f"fold-{number}.model"))
        answers.append(answer)
    return answers


def fit_fold(row: Row, corpus: Labelled, number: int) -> tuple[Any, Answers]:
    fold, classes = corpus.folds.fold(number, row.size, row.seed), corpus.folds.classes
    inputs = _inputs(row, corpus, fold)
    # A user's model gets the classes' names, which it may have a use for.
    labels = fold.train_labels if row.is_ours else np.array(classes)[fold.train_labels]
    classifier = make_estimator(row)
    if (members := corpus.folds.members).size:
        from bursty.studies.several_labels import predict_labels

        said = predict_labels(row, classifier, next(inputs), members[fold.train], next(inputs))
        return None, Answers(members[fold.test], said, np.empty((len(said), 0)), np.empty((0, 0)))
    classifier.fit(next(inputs), labels)

    def numbered(answers: Any) -> Array:
        return np.asarray(answers) if row.is_ours else class_numbers(answers, classes)

    def predict(documents: Any) -> Array:
        predicted = numbered(classifier.predict(documents))
        if row.reads == "text" and len(predicted) != len(documents):
            raise BurstyError(f"predict gave {len(predicted)} answers to {len(documents)} texts")
        return predicted

    test = next(inputs)
    scores = np.empty((len(fold.test), 0))
    if hasattr(classifier, "predict_proba"):
        # A class that a fold has no training document of has probability 0.
        scores = np.full((len(fold.test), len(classes)), -np.inf)
        known = numbered(getattr(classifier, "classes_", np.unique(labels)))
        scores[:, known] = _log_probabilities(row, classifier, test)
    predicted = scores.argmax(axis=1) if row.is_ours else predict(test)
    by_length = np.tile(predicted.astype(np.int32), (0 if row.is_point else len(LENGTHS), 1))
    for answers, openings in zip(by_length, inputs, strict=False):
        if row.reads != "text":
            answers[:] = predict(openings)
        elif cut := [i for i, text in enumerate(openings) if text != test[i]]:
            answers[cut] = predict([openings[i] for i in cut])
    return classifier, Answers(fold.test_labels, predicted, scores, by_length)


def _inputs(row: Row, corpus: Labelled, fold: Fold) -> Iterator[Any]:
    """As the row reads them: the training documents, the test documents, then their openings."""
    if row.reads == "text":
        yield [corpus.texts[i] for i in fold.train]
        yield (texts := [corpus.texts[i] for i in fold.test])
        yield from (
            [opening(text, length, corpus.store.tokenizer) for text in texts] for length in LENGTHS
        )
        return
    test = corpus.store.select(fold.test)
    openings = (first_words(test, length) for length in LENGTHS)
    if row.reads == "tokens":
        yield from (corpus.store.select(fold.train), test)
        yield from openings
    else:
        yield from (fold.train_counts, fold.test_counts)
        yield from (count_matrix(text, fold.columns) for text in openings)


def _log_probabilities(row: Row, classifier: Any, documents: Any) -> Array:
    if row.is_ours:
        return np.asarray(classifier.predict_log_proba(documents))
    probabilities = np.asarray(classifier.predict_proba(documents), float)
    if not (probabilities >= 0).all() or not np.allclose(probabilities.sum(axis=1), 1, atol=0.01):
        raise BurstyError("predict_proba must give each text probabilities that sum to 1")
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(probabilities))


def opening(text: str, length: int, tokenizer: str) -> str:
    """Raw text, cut before the word that follows its first `length`."""
    for piece in re.finditer(r"\S+", text):
        if (words := _count_words(piece[0], tokenizer)) > length:
            fitting = bisect_right(
                range(1, len(piece[0])), length, key=lambda n: _count_words(piece[0][:n], tokenizer)
            )
            return text[: piece.start() + fitting].rstrip()
        length -= words
    return text


@cache
def _count_words(piece: str, tokenizer: str) -> int:
    return len(TOKENIZERS[tokenizer](piece).split())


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
