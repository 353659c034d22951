"""A classifier of raw text: a tokenizer, a vocabulary and an estimator, in one file."""

import logging
from collections.abc import Iterable, Iterator, Set
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from bursty.documents.classifiers.base import StringClassifier
from bursty.documents.classifiers.explain import Evidence, Explanation, rank_words
from bursty.documents.classifiers.registry import (
    DEFAULT_CLASSIFIER,
    SEQUENCE_CLASSIFIERS,
    make_classifier,
)
from bursty.documents.counts import as_counts
from bursty.documents.saving import pack, unpack
from bursty.records.document import Columns, Document, between_pauses, gathered, joined
from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike
from bursty.text.guard import as_documents, checked_texts
from bursty.text.sources import with_columns
from bursty.text.store import tokenize
from bursty.text.vectorizer import Vectorizer
from bursty.text.vocabulary import FIRST_WORD, Vocabulary

KIND = "classifier"
MAX_TOP_WORDS = 1000
_BATCH_CHARACTERS = 1 << 24
_BATCH_SCORES = 1 << 23


class Predictions(NamedTuple):
    documents: list[Document]
    labels: list[Any]
    best: list[float]
    """The probabilities of `labels`."""
    probabilities: Array


class TextClassifier(StringClassifier):
    """What `bursty classify train` makes. `fit` and the predictions take lists of strings.

    `model` names the estimator and `parameters` go to it. The rest go to the Vectorizer.
    """

    def __init__(
        self,
        model: str = DEFAULT_CLASSIFIER,
        parameters: dict[str, Any] | None = None,
        tokenizer: str = "words",
        min_count: int = 1,
        min_length: int = 1,
        stop_words: str | list[str] | None = None,
    ) -> None:
        self.model = model
        self.parameters = parameters
        self.tokenizer = tokenizer
        self.min_count = min_count
        self.min_length = min_length
        self.stop_words = stop_words

    def fit(self, X: Iterable[str | Document], y: Any) -> Self:
        if "tokenizer" in (self.parameters or {}):
            raise BurstyError("give `tokenizer` to TextClassifier itself, not in `parameters`")
        estimator: Any = make_classifier(self.model, **(self.parameters or {}))
        texts: Any = list(checked_texts(X))
        self.columns_ = with_columns(texts)[1]
        self.vectorizer_ = self._make_vectorizer()
        counts = self.vectorizer_.fit_transform(texts)
        labels = self._number_classes(y, counts.shape[0])
        self.estimator_ = estimator.fit(self._features(texts) if self._reads_order else counts, y)
        weights = estimator.word_weights()
        self.top_words_ = rank_words(weights, as_counts(counts), labels, MAX_TOP_WORDS)
        return self

    def class_scores(self, X: Iterable[str]) -> Array:
        scores, wordless = self._scores(checked_texts(X))
        _note_wordless(wordless, len(scores))
        return scores

    def predict(self, X: Iterable[str]) -> Array:
        best = [scores.argmax(axis=1) for _, scores in self._batches(as_documents(X))]
        return np.asarray(self.classes_[np.concatenate([np.zeros(0, int), *best])])

    def predict_batches(self, documents: Iterable[Document]) -> Iterator[Predictions]:
        """Predictions for a stream of any length, in constant memory."""
        for group, scores in self._batches(documents):
            probabilities = softmax(scores, axis=1)
            labels = self.classes_[probabilities.argmax(axis=1)].tolist()
            yield Predictions(group, labels, probabilities.max(axis=1).tolist(), probabilities)

    def _batches(self, documents: Iterable[Document]) -> Iterator[tuple[list[Document], Array]]:
        check_is_fitted(self)
        most = min(_BATCH_SCORES // len(self.classes_), 1 << 16)
        wordless = total = 0
        for run in between_pauses(joined(documents)):
            for group in gathered(run, _BATCH_CHARACTERS, most):
                scores, found = self._scores([each.text for each in group])
                wordless, total = wordless + found, total + len(group)
                yield group, scores
        _note_wordless(wordless, total)

    def _scores(self, texts: Iterable[str]) -> tuple[Array, int]:
        """The class scores, and how many of the texts have no known word."""
        features = self._features(texts)
        if self._reads_order:
            known = np.append(0, np.cumsum(features.tokens >= FIRST_WORD))[features.documents]
        else:
            known = features.indptr
        wordless = int(np.count_nonzero(np.diff(known) == 0))
        return np.asarray(self.estimator_.class_scores(features)), wordless

    def explain(self, text: str) -> Explanation:
        """The words that decided between a document's two likeliest classes."""
        return next(self.explain_each([text]))

    def explain_each(self, texts: Iterable[str]) -> Iterator[Explanation]:
        texts = list(checked_texts(texts))
        all_scores, counts = self.class_scores(texts), as_counts(self.vectorizer_.transform(texts))
        words = self.vectorizer_.vocabulary_.words[FIRST_WORD:]
        for row, (text, scores) in enumerate(zip(texts, all_scores, strict=True)):
            bag = counts[row : row + 1]
            by_word = self.estimator_.word_scores(
                self._features([text]) if self._reads_order else bag
            )
            best, second = np.argsort(-scores, kind="stable")[:2]
            weights = by_word[:, best] - by_word[:, second]
            yield Explanation(
                label=str(self.classes_[best]),
                probability=float(softmax(scores)[best]),
                runner_up=str(self.classes_[second]),
                bias=float(scores[best] - scores[second] - weights.sum()),
                words=[
                    Evidence(words[bag.indices[i]], int(bag.data[i]), float(weights[i]))
                    for i in np.argsort(-np.abs(weights), kind="stable")
                ],
            )

    def top_words(self, top: int = 10) -> dict[str, list[str]]:
        """Each class's most telling words."""
        check_is_fitted(self)
        if not 1 <= top <= MAX_TOP_WORDS:
            raise BurstyError(f"a model keeps 1 to {MAX_TOP_WORDS} top words a class, not {top}")
        words = self.vectorizer_.vocabulary_.words
        return {
            str(label): [words[FIRST_WORD + column] for column in columns[:top] if column >= 0]
            for label, columns in zip(self.classes_, self.top_words_, strict=True)
        }

    def save(self, path: PathLike) -> None:
        check_is_fitted(self)
        settings, arrays = pack(self.estimator_)
        # A grid search sets NumPy numbers, and stop words often come as a set; JSON has neither.
        settings["vectorizer"] = {
            name: np.asarray(sorted(value) if isinstance(value, Set) else value).tolist()
            for name, value in self.vectorizer_.get_params().items()
        }
        settings["columns"] = self.columns_
        arrays |= self.vectorizer_.vocabulary_.to_arrays() | {"top_words": self.top_words_}
        storage.save(path, KIND, settings, arrays)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return cls.from_stored(storage.load(path, KIND))

    @classmethod
    def from_stored(cls, stored: storage.Stored) -> Self:
        _, settings, arrays = stored
        estimator = unpack(settings, arrays)
        parameters = estimator.get_params()
        parameters.pop("tokenizer", None)
        loaded = cls(settings["model"], parameters, **settings["vectorizer"])
        loaded.vectorizer_ = loaded._make_vectorizer()
        loaded.vectorizer_.vocabulary_ = Vocabulary.from_arrays(arrays)
        loaded.estimator_, loaded.classes_ = estimator, estimator.classes_
        loaded.top_words_, loaded.columns_ = arrays["top_words"], Columns.stored_in(settings)
        return loaded

    @property
    def _reads_order(self) -> bool:
        return self.model in SEQUENCE_CLASSIFIERS

    def _make_vectorizer(self) -> Vectorizer:
        return Vectorizer(self.tokenizer, self.min_count, self.min_length, self.stop_words)

    def _features(self, texts: Iterable[str]) -> Any:
        """Counts, or a TokenStore for a sequence model."""
        check_is_fitted(self)
        if self._reads_order:
            return tokenize(texts, self.tokenizer, self.vectorizer_.vocabulary_)
        return self.vectorizer_.transform(texts)


def _note_wordless(count: int, total: int) -> None:
    if count:
        logging.getLogger("bursty").warning(
            "%d of %d documents have no word that the model knows, so their class is a guess",
            *(count, total),
        )
