"""The adaptive language model that users hold."""

import logging
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Self

import numpy as np

from bursty.lm.adaptive.base_masses import Base
from bursty.lm.adaptive.counted import Counted, prefixed, under
from bursty.lm.adaptive.design import Design
from bursty.lm.adaptive.member import Continuation, Member
from bursty.lm.adaptive.mixer import Mixer
from bursty.lm.adaptive.training import train_member
from bursty.lm.base import Corpus, LanguageModel
from bursty.lm.ngram.backoff import Backoff
from bursty.lm.ngram.model import NgramModel
from bursty.lm.ngram.smoothing import DEFAULT_ORDER, DEFAULT_SMOOTHING
from bursty.records.document import Columns
from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.outputs import PathLike
from bursty.runtime.parallel import ordered_map
from bursty.runtime.workspace import free_memory
from bursty.text.own_tokenizers import TokenizerChoice, stored_tokenizer, tokenizer_arrays
from bursty.text.sources import documents_of, with_columns
from bursty.text.store import TokenStore, tokenize
from bursty.text.vocabulary import BOS, Vocabulary
from bursty.text.vocabulary_choice import VocabularyChoice

KIND = "adaptive"
_log = logging.getLogger("bursty")
_BYTES_PER_TOKEN = 700
"""At the peak of training."""


class TooLargeToAdaptError(BurstyError):
    """Training an adaptive model on this text would take more memory than is free."""


class AdaptiveModel(LanguageModel):
    """A language model that follows the document: what has been said is likely to come again.

    `order` and `smoothing` describe the n-gram model at its base. `vocabulary`, `min_count` and
    `vocabulary_size` choose the words, as for `NgramModel`. docs/adaptive.md has the method.
    """

    backoff: Backoff
    _members: list[Member]
    _learnt = ("vocabulary", "backoff", "_members")
    _training_options = ("_words",)

    def __init__(
        self,
        order: int = DEFAULT_ORDER,
        smoothing: str = DEFAULT_SMOOTHING,
        tokenizer: TokenizerChoice = "whitespace",
        *,
        vocabulary: Iterable[str] | Vocabulary | None = None,
        min_count: int = 1,
        vocabulary_size: int | None = None,
        design: Design | None = None,
    ) -> None:
        checked = NgramModel(order, smoothing, tokenizer)
        if smoothing == "mle":
            raise BurstyError(
                "an adaptive model needs a base that gives every word some probability, "
                f"which mle does not; choose another smoothing, such as {DEFAULT_SMOOTHING}"
            )
        self.order, self.smoothing, self.tokenizer = checked.order, smoothing, checked.tokenizer
        self._words = VocabularyChoice.of(vocabulary, min_count, vocabulary_size, tokenizer)
        self.design = design or Design()
        self._sampling: tuple[tuple[int, ...], list[Continuation]] = ((), [])

    def fit(self, corpus: Corpus, tune: Corpus | None = None) -> Self:
        """Train on `corpus`. The mixers learn from held-out parts of it, and then from `tune`."""
        columns = None
        if isinstance(corpus, TokenStore):
            text = self._words.applied_to(corpus)
        else:
            corpus, columns = with_columns(corpus)
            text = self._words.tokenize(corpus, self.tokenizer)
        if not len(text.tokens):
            raise BurstyError("the training text holds no words")
        self._words.check_coverage(text.tokens)
        if tune is not None and not isinstance(tune, TokenStore):
            tune = tokenize(documents_of(tune, columns), text.tokenizer, text.vocabulary)
        held_out = tune.with_vocabulary(text.vocabulary) if tune else None
        if held_out and not len(held_out.tokens):
            raise BurstyError("the text to tune on holds no words")
        _check_memory(len(text.tokens))
        base = Base.of(NgramModel(self.order, self.smoothing).fit(text).backoff)

        def train(number: int) -> Member:
            return train_member(number, text, base, held_out, self.design, self.smoothing)

        members = []
        for member in ordered_map(train, range(self.design.trees)):
            members.append(member)
            _log.info("trained tree %d of %d", len(members), self.design.trees)
        self._members, self.columns = members, columns
        self.backoff, self.vocabulary, self.tokenizer = (
            base.backoff,
            text.vocabulary,
            text.tokenizer,
        )
        return self

    def log10_probabilities(self, store: TokenStore) -> Array:
        text = self.tokenize(store)
        total = np.full(len(text.tokens), -np.inf)
        for scores in ordered_map(lambda member: member.log_probabilities(text), self._members):
            np.logaddexp(total, scores, out=total)
        mean = (total - np.log(len(self._members))) / np.log(10)
        return np.where(text.tokens == BOS, 0, mean).astype(np.float32)

    def distribution(self, context: Array) -> Array:
        document = np.array(context, np.int32)
        parts = ordered_map(lambda one: Continuation(one).distribution(document), self._members)
        return np.asarray(np.mean(list(parts), axis=0))

    def _draw(self, history: tuple[int, ...], generator: np.random.Generator) -> int:
        # One call of `sample` grows one history, so its urns need not be filled for each word.
        followed, continuations = self._sampling
        if not followed or history[: len(followed)] != followed:
            continuations = [Continuation(member) for member in self._members]
        self._sampling = (history, continuations)
        chosen = continuations[generator.integers(len(continuations))]
        return chosen.draw(np.array(history, np.int32), generator)

    def info(self) -> dict[str, Any]:
        return {
            "adaptive": True,
            "order": self.order,
            "smoothing": self.smoothing,
            "tokenizer": self.tokenizer,
            "vocabulary": len(self.vocabulary),
            "ngrams": self.backoff.trie.sizes,
            "trees": self.design.trees,
        }

    def to_stored(self) -> storage.Stored:
        arrays = self.vocabulary.to_arrays() | prefixed("ngram", self.backoff.to_arrays())
        for number, member in enumerate(self._members):
            own = member.counted.to_arrays() | prefixed("mixer", member.mixer._asdict())
            arrays |= prefixed(str(number), own)
        settings = {name: getattr(self, name) for name in ("order", "smoothing", "tokenizer")}
        settings |= {"columns": self.columns} if self.columns else {}
        settings["design"] = asdict(self.design)
        settings["learns_unknown"] = self._members[0].learns_unknown
        return storage.Stored(KIND, settings, arrays | tokenizer_arrays(self.tokenizer))

    @classmethod
    def from_stored(cls, stored: storage.Stored) -> Self:
        _, settings, arrays = stored
        design = Design(**settings["design"])
        model = cls(
            settings["order"], settings["smoothing"], stored_tokenizer(stored), design=design
        )
        model.vocabulary, model.columns = (
            Vocabulary.from_arrays(arrays),
            Columns.stored_in(settings),
        )
        model.backoff = Backoff.from_arrays(under("ngram", arrays))
        model._members = [
            Member(
                Counted.from_arrays(own, design, model.backoff),
                Mixer(**under("mixer", own)),
                settings["learns_unknown"],
            )
            for own in (under(str(number), arrays) for number in range(design.trees))
        ]
        return model

    @classmethod
    def load(cls, path: PathLike, *, mapped: bool = False) -> Self:
        return cls.from_stored(storage.load(path, KIND, mapped=mapped))


def _check_memory(tokens: int) -> None:
    available = free_memory()
    if tokens * _BYTES_PER_TOKEN > available:
        raise TooLargeToAdaptError(
            f"an adaptive model of {tokens:,} tokens needs about "
            f"{tokens * _BYTES_PER_TOKEN / 1e9:.1f} GB of memory, and {available / 1e9:.1f} GB is "
            f"free; use at most {available // _BYTES_PER_TOKEN:,} tokens, or a plain n-gram model"
        )
