"""The classifiers that ours is measured against, untuned. Each takes lists of strings."""

import tempfile
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from bursty.runtime.parallel import thread_count
from bursty.studies.baselines import WORDS_AND_PAIRS, character_svm


def word_svm() -> Any:
    return make_pipeline(
        TfidfVectorizer(sublinear_tf=True, **WORDS_AND_PAIRS), LinearSVC(random_state=0)
    )


class NBSVM:
    """Wang and Manning (2012), with logistic regression, each class against the rest."""

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self:
        self.vectorizer = CountVectorizer(binary=True, **WORDS_AND_PAIRS)
        counts = self.vectorizer.fit_transform(texts)
        self.classes = np.unique(labels)
        weights, self.bias = [], []
        for label in self.classes[1:] if len(self.classes) == 2 else self.classes:
            inside = np.asarray(labels) == label
            own, rest = (1 + counts[rows].sum(axis=0).A1 for rows in (inside, ~inside))
            ratios = np.log(own / own.sum() / (rest / rest.sum()))
            fit = LogisticRegression(solver="liblinear", dual=True, random_state=0, max_iter=1000)
            fit.fit(counts.multiply(ratios).tocsr(), inside)
            weights.append(fit.coef_[0] * ratios)
            self.bias.append(fit.intercept_[0])
        self.weights = np.column_stack(weights)
        return self

    def predict(self, texts: Sequence[str]) -> Any:
        scores = self.vectorizer.transform(texts) @ self.weights + self.bias
        two = len(self.classes) == 2
        return self.classes[(scores[:, 0] > 0).astype(int) if two else scores.argmax(axis=1)]


class FastText:
    """Needs `pip install fasttext-numpy2`. Texts are given as `spaced` makes them."""

    def __init__(self, **settings: float) -> None:
        self.settings = settings

    def fit(self, texts: Sequence[str], labels: Sequence[str]) -> Self:
        import fasttext

        self.classes, numbers = np.unique(labels, return_inverse=True)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            # fastText reads its file in order, and learns little from one that is sorted by class.
            order = np.random.default_rng(0).permutation(len(texts))
            file.writelines(f"__label__{numbers[i]} {texts[i]}\n" for i in order)
            file.flush()
            self.model = fasttext.train_supervised(
                file.name, thread=thread_count(), verbose=0, **self.settings
            )
        return self

    def predict(self, texts: list[str]) -> Any:
        best = self.model.predict(texts)[0]
        return self.classes[[int(each[0].removeprefix("__label__")) for each in best]]


def spaced(texts: Sequence[str]) -> list[str]:
    """In lower case, on one line, with punctuation set apart: fastText has no tokenizer."""
    split = CountVectorizer(token_pattern=WORDS_AND_PAIRS["token_pattern"]).build_analyzer()
    return [" ".join(split(text)) for text in texts]


RIVALS: dict[str, Callable[[], Any]] = {
    "svm": word_svm,
    "svm-characters": character_svm,
    "nbsvm": NBSVM,
    "fasttext": lambda: FastText(wordNgrams=2, epoch=25, lr=1.0),
}
