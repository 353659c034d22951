"""A place in a document, from which a language model predicts a word at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bursty.lm.perplexity import sums_between
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.text.store import TokenStore
from bursty.text.token_ids import Texts
from bursty.text.tokenizers import tokens_of
from bursty.text.vocabulary import BOS, EOS, FIRST_WORD

if TYPE_CHECKING:
    from bursty.lm.base import LanguageModel


class State(ABC):
    """Immutable, so any number of futures can share one.

    A kind of model gives the abstract methods, which work in ids. After `</s>`, a state is at the
    start of the next sentence.
    """

    __slots__ = ()

    @property
    @abstractmethod
    def model(self) -> "LanguageModel": ...

    @abstractmethod
    def advance(self, word: int) -> "tuple[float, State]":
        """log10 p of a word, and the state after it. `<s>` starts a sentence, at no cost."""

    @abstractmethod
    def distribution(self) -> Array:
        """p of each word id; 0 for `<s>`."""

    @abstractmethod
    def log10_probabilities(self, store: TokenStore) -> Array:
        """A score per position, with each document of `store` read as the next sentences."""

    def after(self, words: Sequence[int]) -> "State":
        """The state after words whose scores are not wanted."""
        state = self
        for word in words:
            _, state = state.advance(word)
        return state

    def read(self, sentences: Array) -> "tuple[Array, State]":
        """A score per position of `sentences`, each `<s> ... </s>`, and the state after them."""
        words = sentences.tolist()
        return self.log10_probabilities(self.model.store_of(words)), self.after(words)

    def likeliest(self, words: Array, top: int) -> tuple[Array, Array]:
        """Some of `words`, among them the `top` likeliest (0 for all), and their probabilities."""
        return words, self.distribution()[words]

    def draw(self, generator: np.random.Generator) -> int:
        """A word from `distribution`."""
        cumulative = np.cumsum(self.distribution())
        return int(np.searchsorted(cumulative, generator.random() * cumulative[-1], side="right"))

    def step(self, word: str, /) -> "tuple[float, State]":
        """log10 p of `word`, summed over its tokens, and the state after it."""
        if not isinstance(word, str):
            raise TypeError(f"a word must be a str, not {word!r:.40}")
        vocabulary = self.model.vocabulary
        tokens = [word] if word in vocabulary else tokens_of(word, self.model.tokenizer)
        total, state = 0.0, self
        for token in vocabulary.ids(tokens).tolist():
            score, state = state.advance(token)
            total += score
        return total, state

    def next(self, top: int = 10, prefix: str = "", markers: bool = True) -> dict[str, float]:
        """The `top` likeliest words (0 for all) that begin with `prefix`, and their probabilities.

        Without `markers`, `</s>` and `<unk>` are left out.
        """
        if top < 0:
            raise BurstyError(f"top must be 0 (all words) or more, not {top}")
        vocabulary = self.model.vocabulary
        candidates = vocabulary.starting_with(prefix)
        respelt = "".join(tokens_of(prefix, self.model.tokenizer))
        if respelt and respelt != prefix and not any(map(str.isspace, prefix)):
            candidates = np.union1d(candidates, vocabulary.starting_with(respelt))
        candidates = candidates[candidates != BOS if markers else candidates >= FIRST_WORD]
        candidates, probabilities = self.likeliest(candidates, top)
        if 0 < top < len(candidates):
            likely = probabilities >= np.partition(probabilities, -top)[-top]
            candidates, probabilities = candidates[likely], probabilities[likely]
        ranked = np.lexsort((candidates, -probabilities))[: top or None]
        words = map(vocabulary.words.__getitem__, candidates[ranked].tolist())
        return dict(zip(words, probabilities[ranked].tolist(), strict=True))

    def score(self, texts: Texts) -> Array:
        """log10 p of each text as the next sentence. An unfinished sentence is ended first."""
        store = self.model.tokenize([texts] if isinstance(texts, str) else texts)
        store = store.with_empty_sentences()
        return sums_between(self.log10_probabilities(store), store.documents)

    def entropy(self) -> float:
        """Of the next token, in bits."""
        probabilities = self.distribution()
        probabilities = probabilities[probabilities > 0]
        return float(-(probabilities * np.log2(probabilities)).sum())


class HistoryState(State):
    """The state of any model: the document so far, which is read again for every answer."""

    __slots__ = ("_model", "history")

    def __init__(self, model: "LanguageModel", history: Iterable[int]) -> None:
        self._model, self.history = model, tuple(history)

    @property
    def model(self) -> "LanguageModel":
        return self._model

    def after(self, words: Sequence[int]) -> "HistoryState":
        history = list(self.history)
        for word in words:
            if word == EOS or (word == BOS and history[-1] != BOS):
                history += EOS, BOS
            elif word != BOS:
                history.append(word)
        return type(self)(self._model, history)

    def advance(self, word: int) -> tuple[float, State]:
        if word == BOS:
            return 0.0, self.after([BOS])
        store = self._model.store_of([*self.history, word, *[EOS] * (word != EOS)])
        return float(self._model.log10_probabilities(store)[len(self.history)]), self.after([word])

    def distribution(self) -> Array:
        return self._model.distribution(np.array(self.history, np.int32))

    def log10_probabilities(self, store: TokenStore) -> Array:
        before = np.array(self.after([BOS]).history[:-1], np.int32)
        places = np.repeat(store.documents[:-1], len(before))
        longer = replace(
            store,
            tokens=np.insert(store.tokens, places, np.tile(before, store.n_documents)),
            documents=store.documents + len(before) * np.arange(len(store.documents)),
            unknown=store.unknown + np.searchsorted(places, store.unknown, "right"),
        )
        return np.delete(self._model.log10_probabilities(longer), places + np.arange(len(places)))
