"""Raw text to counts, as a scikit-learn transformer."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.text.bags import choose_columns, count_matrix
from bursty.text.guard import checked_texts
from bursty.text.store import TokenStore, tokenize
from bursty.text.vocabulary import FIRST_WORD, Vocabulary


class Vectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Count the words of each document.

    Keeps the words that occur `min_count` times in the training documents, have `min_length`
    characters and are not among `stop_words` (a list, or "english" for scikit-learn's).
    Columns are in order of first occurrence: column j is word j + 3 of `vocabulary_`.
    """

    def __init__(
        self,
        tokenizer: str = "words",
        min_count: int = 1,
        min_length: int = 1,
        stop_words: str | list[str] | None = None,
    ) -> None:
        self.tokenizer = tokenizer
        self.min_count = min_count
        self.min_length = min_length
        self.stop_words = stop_words

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: object = None) -> csr_matrix:
        for name in "min_count", "min_length":
            if not isinstance(value := getattr(self, name), Integral) or int(value) < 1:
                raise BurstyError(f"{name} must be a whole number from 1 up, not {value!r}")
        store = self._tokenize(X, None)
        stop_words = self.stop_words
        if stop_words is not None and not isinstance(stop_words, str):
            stop_words = tokenize(stop_words, self.tokenizer).vocabulary.words
        columns = choose_columns(
            store.word_counts(), store.vocabulary, self.min_count, self.min_length, stop_words
        )
        if not len(columns):
            raise BurstyError(
                "no word is left to count: the documents are empty, or min_count, min_length "
                "and stop_words remove every word"
            )
        keeps_all = len(columns) == len(store.vocabulary) - FIRST_WORD
        self.vocabulary_ = store.vocabulary if keeps_all else store.vocabulary.subset(columns)
        return count_matrix(store, columns)

    def transform(self, X: Iterable[str]) -> csr_matrix:
        check_is_fitted(self)
        columns = np.arange(FIRST_WORD, len(self.vocabulary_))
        return count_matrix(self._tokenize(X, self.vocabulary_), columns)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        return np.array(self.vocabulary_.words[FIRST_WORD:], dtype=object)

    def _tokenize(self, X: Iterable[str], vocabulary: Vocabulary | None) -> TokenStore:
        return tokenize(checked_texts(X), self.tokenizer, vocabulary)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
