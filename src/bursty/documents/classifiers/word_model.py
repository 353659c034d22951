"""A Vectorizer and a classifier of its words, as one model of raw text."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bursty.documents.classifiers.explain import MAX_TOP_WORDS, Evidence, rank_words
from bursty.documents.classifiers.registry import SEQUENCE_CLASSIFIERS, classifier_name
from bursty.documents.counts import as_counts
from bursty.runtime.arrays import Array
from bursty.text.store import tokenize
from bursty.text.vectorizer import Vectorizer
from bursty.text.vocabulary import FIRST_WORD, Vocabulary


@dataclass
class WordModel:
    """Offers what MixedDCMClassifier does: `scores`, `evidence` and `ranked_words`."""

    vectorizer: Vectorizer
    estimator: Any
    top_columns: Array

    @classmethod
    def fitted(
        cls, vectorizer: Vectorizer, estimator: Any, texts: list[str], y: Array, **weights: Array
    ) -> Self:
        counts = vectorizer.fit_transform(texts)
        model = cls(vectorizer, estimator, np.zeros(0))
        estimator.fit(model._features(texts) if model._reads_order else counts, y, **weights)
        labels = np.searchsorted(estimator.classes_, y)
        model.top_columns = rank_words(
            estimator.word_weights(), as_counts(counts), labels, MAX_TOP_WORDS
        )
        return model

    def scores(self, texts: list[str]) -> tuple[Array, int]:
        features = self._features(texts)
        if self._reads_order:
            known = np.append(0, np.cumsum(features.tokens >= FIRST_WORD))[features.documents]
        else:
            known = features.indptr
        wordless = int(np.count_nonzero(np.diff(known) == 0))
        return np.asarray(self.estimator.class_scores(features)), wordless

    def evidence(self, text: str, contrast: Array) -> list[Evidence]:
        bag, words = as_counts(self.vectorizer.transform([text])), self.vectorizer.vocabulary_.words
        by_word = self.estimator.word_scores(self._features([text]) if self._reads_order else bag)
        return [
            Evidence(words[FIRST_WORD + column], int(count), float(weight))
            for column, count, weight in zip(bag.indices, bag.data, by_word @ contrast, strict=True)
        ]

    def ranked_words(self, top: int) -> list[list[str]]:
        words = self.vectorizer.vocabulary_.words
        return [
            [words[FIRST_WORD + column] for column in columns[:top] if column >= 0]
            for columns in self.top_columns
        ]

    def to_arrays(self) -> dict[str, Array]:
        """What a file needs beside the estimator and the Vectorizer's parameters."""
        return self.vectorizer.vocabulary_.to_arrays() | {"top_words": self.top_columns}

    @classmethod
    def from_arrays(cls, vectorizer: Vectorizer, estimator: Any, arrays: dict[str, Array]) -> Self:
        vectorizer.vocabulary_ = Vocabulary.from_arrays(arrays)
        return cls(vectorizer, estimator, arrays["top_words"])

    @property
    def _reads_order(self) -> bool:
        return classifier_name(self.estimator) in SEQUENCE_CLASSIFIERS

    def _features(self, texts: list[str]) -> Any:
        """Counts, or a TokenStore for a sequence model."""
        if self._reads_order:
            return tokenize(texts, self.vectorizer.tokenizer_name, self.vectorizer.vocabulary_)
        return self.vectorizer.transform(texts)
