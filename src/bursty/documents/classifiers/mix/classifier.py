"""The estimator. docs/classifiers.md gives the method in full."""

import numbers
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from bursty.documents.classifiers.base import StringClassifier, checked_weights
from bursty.documents.classifiers.explain import MAX_TOP_WORDS, Evidence
from bursty.documents.classifiers.mix import table
from bursty.documents.classifiers.mix.evidence import evidence, top_words
from bursty.documents.classifiers.mix.training import Settings, train, usable_features
from bursty.documents.classifiers.registry import FEATURES
from bursty.documents.classifiers.targets import Targets
from bursty.documents.classifiers.tuning import check_seed
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError, check_whole
from bursty.runtime.parallel import ordered_map
from bursty.text.alphabets import raw_alphabet, spaced_alphabet
from bursty.text.bags import NO_WORD_LEFT, choose_columns, stop_list
from bursty.text.copies import first_copies
from bursty.text.feature_counts import FeatureCounts, count_features
from bursty.text.features import (
    OPENINGS,
    PHRASES,
    RUNS_OF_2,
    RUNS_OF_3,
    RUNS_OF_5,
    WORDS,
    encoded,
    text_starts,
)
from bursty.text.guard import plain_texts
from bursty.text.store import tokenize

_FAMILIES = dict(
    zip(FEATURES, [[WORDS], [PHRASES], [OPENINGS], [RUNS_OF_2, RUNS_OF_3, RUNS_OF_5]], strict=True)
)
_TEXTS_PER_JOB = 1024


class MixedDCMClassifier(StringClassifier):
    """`dcm-mix`: for each family of features a discriminative model and a generative one, mixed
    by the factors that do best on held-out documents.

    `features` is "auto", for all the families, or some of their names with commas between. Given
    a `tokenizer`, `min_length` or `stop_words`, it reads the words that a Vectorizer would keep
    in place of the raw text. The table of weights is cut down to `max_megabytes`.
    """

    def __init__(
        self,
        features: str = "auto",
        *,
        epochs: int = 4,
        max_megabytes: float = 50.0,
        random_state: int | None = 0,
        tokenizer: str | None = None,
        min_count: int = 1,
        min_length: int = 1,
        stop_words: str | list[str] | None = None,
    ) -> None:
        self.features = features
        self.epochs = epochs
        self.max_megabytes = max_megabytes
        self.random_state = random_state
        self.tokenizer = tokenizer
        self.min_count = min_count
        self.min_length = min_length
        self.stop_words = stop_words

    def fit(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> Self:
        texts = plain_texts(X)
        labels = self._number_classes(y, len(texts))
        weights = checked_weights(sample_weight, len(texts))
        self.learn(texts, self.classes_, Targets.of_classes(labels, weights))
        return self

    def learn(self, texts: list[str], classes: Array, targets: Targets) -> tuple[Array, Array]:
        """Fit. Returns the rows that were held out, and their class scores while they were."""
        wanted, settings = self._families(), self._settings()
        if len(classes) > table.MOST_OUTPUTS:
            raise BurstyError(
                f"{len(classes):,} classes are over the limit of {table.MOST_OUTPUTS:,}; "
                "check which column the labels are taken from"
            )
        self.tokenized_ = bool(self.tokenizer or self.min_length > 1 or self.stop_words)
        content, alphabet = self._encoded(texts), self._alphabet()
        starts = text_starts(content, len(texts))

        def count(family: int) -> FeatureCounts:
            return count_features(content, starts, alphabet, family)

        counted = sorted({WORDS, *wanted}, reverse=True)
        counts = dict(zip(counted, ordered_map(count, counted), strict=True))
        usable = usable_features(counts[WORDS], self.min_count)
        if not usable.any():
            raise BurstyError(NO_WORD_LEFT)
        targets = targets._replace(weights=targets.weights / targets.weights.mean())
        mix = train({f: counts[f] for f in wanted}, targets, first_copies(texts), settings)
        self.classes_, self.factors_ = classes, mix.factors
        self.buckets_, self.pool_, self.units_, self.biases_ = mix.table
        self.__dict__.pop("_reader", None)
        self.top_words_ = top_words(
            content, counts[WORDS], targets, usable, MAX_TOP_WORDS, lower=not self.tokenized_
        )
        skipped = len(classes) - targets.n_outputs
        return mix.held_rows, np.pad(mix.held_scores, ((0, 0), (skipped, 0)))

    def class_scores(self, X: Iterable[str]) -> Array:
        return self.scores(plain_texts(X))[0]

    def scores(self, texts: list[str]) -> tuple[Array, int]:
        """The class scores, and how many of the texts have no known feature."""
        alphabet, weights = self._reader
        scores = np.empty((len(texts), len(self.classes_)))
        if len(texts) <= _TEXTS_PER_JOB:
            return scores, table.score_texts(self._encoded(texts), alphabet, weights, scores)

        def score(own: slice) -> int:
            return table.score_texts(self._encoded(texts[own]), alphabet, weights, scores[own])

        edges = range(0, len(texts) + _TEXTS_PER_JOB, _TEXTS_PER_JOB)
        return scores, sum(ordered_map(score, (slice(*pair) for pair in pairwise(edges))))

    def evidence(self, text: str, contrast: Array) -> list[Evidence]:
        """What each word and phrase adds to the class scores times `contrast`."""
        alphabet, weights = self._reader
        by_output = contrast[-self.biases_.shape[1] :]
        return evidence(
            self._encoded([text])[:-1], alphabet, weights, by_output, not self.tokenized_
        )

    def ranked_words(self, top: int) -> list[list[str]]:
        lines = self.top_words_.tobytes().decode().split("\n")
        return [line.split(" ")[:top] if line else [] for line in lines]

    @cached_property
    def _reader(self) -> tuple[Array, tuple[Array, Array, Array, Array]]:
        # A plain tuple: numba takes a microsecond longer over a NamedTuple.
        check_is_fitted(self)
        self.buckets_ = table.aligned(self.buckets_)
        return self._alphabet(), (self.buckets_, self.pool_, self.units_, self.biases_)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_reader"}

    def _alphabet(self) -> Array:
        return spaced_alphabet() if self.tokenized_ else raw_alphabet()

    def _encoded(self, texts: list[str]) -> Array:
        if not self.tokenized_:
            return encoded(texts)
        store = tokenize(texts, self.tokenizer or "words")
        stop_words = stop_list(self.stop_words, store.tokenizer)
        kept = choose_columns(store.word_counts(), store.vocabulary, 1, self.min_length, stop_words)
        words = np.full(len(store.vocabulary), "", object)
        words[kept] = np.array(store.vocabulary.words, object)[kept]
        spelt = words[store.tokens].tolist()
        return encoded([" ".join(spelt[a:b]) for a, b in pairwise(store.documents)], compose=False)

    def _families(self) -> list[int]:
        names = list(FEATURES) if self.features == "auto" else str(self.features).split(",")
        if not set(names) <= set(FEATURES):
            raise BurstyError(
                f"features must be auto, or some of {','.join(FEATURES)}; not {self.features!r}"
            )
        return sorted({family for name in names for family in _FAMILIES[name]})

    def _settings(self) -> Settings:
        for name in "epochs", "min_count", "min_length":
            check_whole(name, getattr(self, name))
        check_seed(self.random_state)
        size = self.max_megabytes
        if not isinstance(size, numbers.Real) or not 0 < size <= 4000:
            raise BurstyError(f"max_megabytes must be above 0, up to 4000, not {size!r}")
        return Settings(self.epochs, self.min_count, 1e6 * float(size), self.random_state)
