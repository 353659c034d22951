"""A classifier of raw text, with one label or several to a document, in one file."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit, log_expit, log_softmax, softmax
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from bursty.documents.classifiers import decisions
from bursty.documents.classifiers.base import Classifier, StringClassifier, checked_weights
from bursty.documents.classifiers.explain import MAX_TOP_WORDS, Explanation
from bursty.documents.classifiers.mix.classifier import MixedDCMClassifier
from bursty.documents.classifiers.registry import (
    DEFAULT_CLASSIFIER,
    PRIORLESS_CLASSIFIERS,
    TEXT_SETTINGS,
    classifier_name,
    make_classifier,
    own_parameters,
)
from bursty.documents.classifiers.targets import Targets, label_form, label_sets
from bursty.documents.classifiers.word_model import WordModel
from bursty.documents.saving import pack, unpack
from bursty.records.document import Columns, Document, between_pauses, gathered, joined
from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError, log
from bursty.runtime.outputs import PathLike
from bursty.text.guard import as_documents, checked_texts, is_plain, plain_texts
from bursty.text.sources import with_columns
from bursty.text.tokenizers import TOKENIZERS
from bursty.text.vectorizer import Vectorizer

KIND = "classifier"
_BATCH_CHARACTERS = 1 << 24
_BATCH_SCORES = 1 << 23
_NESTED = "parameters__"


class Predictions(NamedTuple):
    documents: list[Document]
    labels: list[Any]
    """Each document's class, or for multi-label data the list of its labels."""
    best: list[Any]
    """The probabilities of `labels`."""
    probabilities: Array


class Labelling(NamedTuple):
    """What the training labels were like."""

    sizes: list[float]
    form: str = "one"
    """`one` class to a document, `lists` of labels, or a `matrix` of 0 and 1."""
    threshold: float = 0.5
    at_least_one: bool = True


class TextClassifier(StringClassifier):
    """What `bursty classify train` makes. `fit` and the predictions take lists of strings.

    `model` is an estimator or its name, and `parameters` go to it; a search reaches them as
    `parameters__NAME`. docs/classifiers.md describes the rest.
    """

    held_out_: decisions.Estimate | None

    def __init__(
        self,
        model: str | Classifier = DEFAULT_CLASSIFIER,
        parameters: dict[str, Any] | None = None,
        tokenizer: str | None = None,
        min_count: int = 1,
        min_length: int = 1,
        stop_words: str | list[str] | None = None,
        *,
        features: str = "auto",
        class_weight: str | Mapping[Any, float] | None = None,
        threshold: float | Mapping[Any, float] | None = None,
    ) -> None:
        self.model = model
        self.parameters = parameters
        self.tokenizer = tokenizer
        self.min_count = min_count
        self.min_length = min_length
        self.stop_words = stop_words
        self.features = features
        self.class_weight = class_weight
        self.threshold = threshold

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        own: dict[str, Any] = super().get_params(deep)
        if deep and isinstance(self.model, str):
            nested = own_parameters(make_classifier(self.model)) | (self.parameters or {})
            own |= {_NESTED + name: value for name, value in nested.items()}
        return own

    def set_params(self, **params: Any) -> Self:
        nested = {k.removeprefix(_NESTED): params.pop(k) for k in list(params) if _NESTED in k}
        super().set_params(**params)
        if nested:
            self.parameters = (self.parameters or {}) | nested
        return self

    def fit(self, X: Iterable[str | Document], y: Any, sample_weight: Any = None) -> Self:
        """`y` has a class or a list of labels for each text, or is a matrix of 0 and 1."""
        estimator = self._make_estimator()
        given: Any = list(checked_texts(X))
        texts, form = plain_texts(given), label_form(y)
        weights = checked_weights(sample_weight, len(texts))
        if form == "one":
            targets = Targets.of_classes(self._number_classes(y, len(texts)), weights)
        else:
            self.classes_, members = label_sets(y, len(texts))
            targets = Targets(members, weights, multi_label=True)
        self.columns_ = with_columns(given)[1]
        at_least_one = bool(np.diff(targets.members.indptr).all())
        self.labelling_ = Labelling((targets.members.T @ weights).tolist(), form, 0.5, at_least_one)
        self._set_shifts(estimator)
        self._thresholds()
        self.estimator_, self.held_out_ = estimator, None
        if isinstance(estimator, MixedDCMClassifier):
            self._model: MixedDCMClassifier | WordModel = estimator
            self._use_held_out(targets, *estimator.learn(texts, self.classes_, targets))
            return self
        name = classifier_name(estimator)
        if targets.multi_label:
            raise BurstyError(
                f"{name} gives a document one class; for several labels use {DEFAULT_CLASSIFIER}"
            )
        if sample_weight is not None and not has_fit_parameter(estimator, "sample_weight"):
            raise BurstyError(f"{name} takes no sample weights; {DEFAULT_CLASSIFIER} does")
        weighted = {} if sample_weight is None else {"sample_weight": weights}
        y = self.classes_[targets.members.indices]
        self._model = WordModel.fitted(self._make_vectorizer(), estimator, texts, y, **weighted)
        return self

    def _use_held_out(self, targets: Targets, rows: Array, scores: Array) -> None:
        if not len(rows):
            return
        truth, weights = targets.members[rows].toarray() > 0, targets.weights[rows]
        weights = weights / weights.mean()
        measure, sizes = "accuracy", np.array(self.labelling_.sizes)
        if self._shifts is not None:
            scores = scores + self._shifts
        if self.multi_label_:
            measure, at_least_one = "micro-F1", self.labelling_.at_least_one
            tuned = decisions.tuned_threshold(scores, truth, weights, at_least_one)
            self.labelling_ = self.labelling_._replace(threshold=tuned)
        elif self._shifts is not None:
            measure = (
                "balanced accuracy" if self.class_weight == "balanced" else "weighted accuracy"
            )
            weights, sizes = weights * (truth @ np.exp(self._shifts)), sizes * np.exp(self._shifts)
        chosen = self._mask(scores)
        self.held_out_ = decisions.estimate(chosen, truth, weights, int(sizes.argmax()), measure)

    @property
    def multi_label_(self) -> bool:
        return self.labelling_.form != "one"

    def class_scores(self, X: Iterable[str]) -> Array:
        """[documents, classes], in natural logarithms; for multi-label data, log odds."""
        scores, wordless = self._scores(plain_texts(X))
        _note_wordless(wordless, len(scores))
        return scores

    def predict_proba(self, X: Iterable[str]) -> Array:
        return self._probabilities(self.class_scores(X))

    def predict_log_proba(self, X: Iterable[str]) -> Array:
        return self._log_probabilities(self.class_scores(X))

    def predict(self, X: Iterable[str]) -> Any:
        """An array of classes; for multi-label data, labels in the form that `fit` was given."""
        if is_plain(X) and len(X) == 1:
            scores, wordless = self._scores(X)
            if wordless:
                _note_wordless(wordless, 1)
            chosen = self._choose(scores)
        else:
            parts = [self._choose(scores) for _, scores in self._scored(self._groups(X))]
            chosen = np.concatenate(parts or [self._choose(np.zeros((0, len(self.classes_))))])
        if self.labelling_.form == "one":
            return self.classes_[chosen]
        if self.labelling_.form == "matrix":
            return chosen.astype(int)
        return [self.classes_[row].tolist() for row in chosen]

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """The share of the documents whose class, or whole set of labels, is right."""
        check_is_fitted(self)
        if self.labelling_.form != "lists":
            return float(super().score(X, y, sample_weight))
        right = [set(said) == set(own) for said, own in zip(self.predict(X), y, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def predict_batches(self, documents: Iterable[Document]) -> Iterator[Predictions]:
        """Predictions for a stream of any length, in constant memory."""
        for group, scores in self._scored(self._groups(documents)):
            probabilities, chosen = self._probabilities(scores), self._choose(scores)
            if self.multi_label_:
                labels = [self.classes_[row].tolist() for row in chosen]
                best = [own[row].tolist() for own, row in zip(probabilities, chosen, strict=True)]
            else:
                labels = self.classes_[chosen].tolist()
                best = probabilities[np.arange(len(chosen)), chosen].tolist()
            yield Predictions(group, labels, best, probabilities)

    def _groups(self, texts: Iterable[str | Document]) -> Iterator[list[Any]]:
        check_is_fitted(self)
        most = min(_BATCH_SCORES // len(self.classes_), 1 << 16)
        if is_plain(texts):
            most = max(min(most, _BATCH_CHARACTERS * len(texts) // (sum(map(len, texts)) + 1)), 1)
            yield from (texts[start : start + most] for start in range(0, len(texts), most))
            return
        for run in between_pauses(joined(as_documents(texts))):
            yield from gathered(run, _BATCH_CHARACTERS, most)

    def _scored(self, groups: Iterable[list[Any]]) -> Iterator[tuple[list[Any], Array]]:
        wordless = total = 0
        for group in groups:
            scores, found = self._scores(plain_texts(group))
            wordless, total = wordless + found, total + len(group)
            yield group, scores
        _note_wordless(wordless, total)

    def _scores(self, texts: list[str]) -> tuple[Array, int]:
        """The class scores, and how many of the texts have no known word."""
        if "_model" not in self.__dict__:
            check_is_fitted(self)
        scores, wordless = self._model.scores(texts)
        return scores if self._shifts is None else scores + self._shifts, wordless

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def answers(self, texts: Iterable[str]) -> Iterator[tuple[Array, Array]]:
        """For each batch, log-probabilities and what `predict` gives as a mask."""
        for _, scores in self._scored(self._groups(texts)):
            yield self._log_probabilities(scores), self._mask(scores)

    def _mask(self, scores: Array) -> Array:
        chosen = self._choose(scores)
        return chosen if self.multi_label_ else chosen[:, None] == np.arange(len(self.classes_))

    def _log_probabilities(self, scores: Array) -> Array:
        return np.asarray(log_expit(scores) if self.multi_label_ else log_softmax(scores, axis=1))

    def _probabilities(self, scores: Array) -> Array:
        return np.asarray(expit(scores) if self.multi_label_ else softmax(scores, axis=1))

    def _choose(self, scores: Array) -> Array:
        """Class numbers; for multi-label data, a mask of [documents, labels]."""
        if self.labelling_.form != "one":
            at_least_one = self.labelling_.at_least_one and self.threshold is None
            return decisions.choose_labels(scores, self._thresholds(), at_least_one)
        if self.threshold is None:
            return scores.argmax(1)  # type: ignore[no-any-return]
        return decisions.choose_class(scores, self._thresholds())

    def _thresholds(self) -> Array:
        sizes, multi_label = np.array(self.labelling_.sizes), self.multi_label_
        given = {} if self.threshold is None else self.threshold
        stated = decisions.stated_thresholds(given, self.classes_, sizes, multi_label)
        return np.nan_to_num(stated, nan=self.labelling_.threshold) if multi_label else stated

    def _set_shifts(self, estimator: Classifier) -> None:
        self._shifts: Array | None = None
        if self.class_weight is None:
            return
        if (name := classifier_name(estimator)) in PRIORLESS_CLASSIFIERS:
            raise BurstyError(f"{name} has no class priors to weigh; use another model")
        sizes = np.array(self.labelling_.sizes)
        self._shifts = decisions.class_shifts(self.class_weight, self.classes_, sizes)

    def explain(self, text: str, label: Any = None) -> Explanation:
        """The words that decided between a document's class, or `label`, and the likeliest other.

        For multi-label data: between having its likeliest label, or `label`, and not having it.
        """
        return self._explain(text, self.class_scores([text]), label)

    def explain_each(self, texts: Iterable[str]) -> Iterator[Explanation]:
        texts = plain_texts(texts)
        for text, scores in zip(texts, self.class_scores(texts), strict=True):
            yield self._explain(text, scores[None], None)

    def _explain(self, text: str, scores: Array, label: Any) -> Explanation:
        if label is not None:
            best = decisions.by_class("label", {label: 1}, self.classes_, 0.0).argmax()
        else:
            best = scores.argmax() if self.multi_label_ else self._choose(scores)[0]
        contrast, other = np.zeros(len(self.classes_)), f"not {self.classes_[best]}"
        contrast[best] = 1
        if not self.multi_label_:
            second = np.where(contrast, -np.inf, scores[0]).argmax()
            contrast[second], other = -1, str(self.classes_[second])
        words = sorted(self._model.evidence(text, contrast), key=lambda each: -abs(each.weight))
        return Explanation(
            label=str(self.classes_[best]),
            probability=float(self._probabilities(scores)[0, best]),
            runner_up=other,
            bias=float(scores[0] @ contrast - sum(each.weight for each in words)),
            words=words,
        )

    def top_words(self, top: int = 10) -> dict[str, list[str]]:
        """Each class's most telling words."""
        check_is_fitted(self)
        if not 1 <= top <= MAX_TOP_WORDS:
            raise BurstyError(f"a model keeps 1 to {MAX_TOP_WORDS} top words a class, not {top}")
        return dict(zip(map(str, self.classes_), self._model.ranked_words(top), strict=True))

    def save(self, path: PathLike) -> None:
        check_is_fitted(self)
        settings, arrays = pack(self.estimator_)
        settings["vectorizer"] = {name: _plain(getattr(self, name)) for name in TEXT_SETTINGS}
        settings["answers"] = {n: _plain(getattr(self, n)) for n in ("class_weight", "threshold")}
        settings["columns"], settings["labelling"] = self.columns_, self.labelling_
        settings["held_out"] = self.held_out_
        if isinstance(self._model, WordModel):
            arrays |= self._model.to_arrays()
        storage.save(path, KIND, settings, arrays)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return cls.from_stored(storage.load(path, KIND))

    @classmethod
    def from_stored(cls, stored: storage.Stored) -> Self:
        _, settings, arrays = stored
        estimator = unpack(settings, arrays)
        given = settings["vectorizer"] | settings.get("answers", {})
        loaded = cls(settings["model"], own_parameters(estimator), **given)
        loaded.estimator_, loaded.classes_ = estimator, estimator.classes_
        loaded.columns_ = Columns.stored_in(settings)
        loaded.labelling_ = Labelling(*settings.get("labelling", [[1] * len(loaded.classes_)]))
        held_out = settings.get("held_out")
        loaded.held_out_ = decisions.Estimate(*held_out) if held_out else None
        loaded._set_shifts(estimator)
        if isinstance(estimator, MixedDCMClassifier):
            loaded._model = estimator
        else:
            loaded._model = WordModel.from_arrays(loaded._make_vectorizer(), estimator, arrays)
        return loaded

    def _make_estimator(self) -> Classifier:
        parameters = self.parameters or {}
        if misplaced := [name for name in TEXT_SETTINGS if name in parameters]:
            raise BurstyError(
                f"give `{misplaced[0]}` to TextClassifier itself, not in `parameters`"
            )
        if self.tokenizer is not None and self.tokenizer not in TOKENIZERS:
            raise BurstyError(
                f"no tokenizer is called {self.tokenizer!r:.60}; choose from "
                f"{', '.join(TOKENIZERS)}. For a function, put a Vectorizer in a pipeline"
            )
        named = isinstance(self.model, str)
        estimator: Classifier = make_classifier(str(self.model)) if named else clone(self.model)
        estimator.set_params(**parameters)
        if isinstance(estimator, MixedDCMClassifier):
            defaults = MixedDCMClassifier().get_params()
            given = {name: _plain(getattr(self, name)) for name in TEXT_SETTINGS}
            estimator.set_params(**{k: v for k, v in given.items() if v != defaults[k]})
        elif self.features not in ("auto", "words"):
            raise BurstyError(
                f"{classifier_name(estimator)} reads only words; "
                f"for the features {self.features!r} use {DEFAULT_CLASSIFIER}"
            )
        return estimator

    def _make_vectorizer(self) -> Vectorizer:
        tokenizer = self.tokenizer or "words"
        return Vectorizer(tokenizer, self.min_count, self.min_length, self.stop_words)


def _plain(value: Any) -> Any:
    """For JSON. A grid search sets NumPy numbers, and stop words often come as a set."""
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    return np.asarray(sorted(value) if isinstance(value, Set) else value).tolist()


def _note_wordless(count: int, total: int) -> None:
    if count:
        log.warning(
            "%d of %d documents have no word that the model knows, so their class is a guess",
            *(count, total),
        )
