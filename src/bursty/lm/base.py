"""What every language model offers, given its token scores and its next-word distribution."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeAlias, TypeVar, overload

import numpy as np

from bursty.lm.perplexity import Evaluation, Totals, perplexity, sums_between
from bursty.lm.state import HistoryState, State
from bursty.records.document import Columns
from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError, NotFittedError, log
from bursty.runtime.model_files import is_arpa
from bursty.runtime.outputs import PathLike
from bursty.runtime.parallel import ordered_map
from bursty.text.sources import documents_of
from bursty.text.store import TokenStore, note_markers, tokenize
from bursty.text.token_ids import Batch, Encoded, Texts, batches, encode, number_spellings
from bursty.text.tokenizers import SPACE, OwnTokenizer, join_tokens
from bursty.text.vocabulary import BOS, EOS, FIRST_WORD, MARKERS, UNK, Vocabulary

if TYPE_CHECKING:
    from bursty.lm.ngram.backoff import Backoff

T = TypeVar("T")
Corpus: TypeAlias = Texts | Path | TokenStore
"""A document, several documents, a file or folder to read, or a tokenized corpus."""
Context: TypeAlias = str | Sequence[str]
"""A document so far, whose last line is unfinished; or its tokens."""


class Unfinished(NamedTuple):
    """The state in a document that a batch leaves open, if any."""

    state: State | None = None
    with_rarest: State | None = None
    """For a filter: the same, had each unknown word been the rarest known one."""


_FINISHED = Unfinished()


class Scored(NamedTuple):
    batch: Batch
    encoded: Encoded
    scores: Array
    """log10 p at each position of `encoded.tokens`."""
    store: TokenStore
    """`encoded.tokens`, in the documents that the model read."""
    resumed: State | None
    """Where the first of them was taken up, if it began in an earlier batch."""
    unfinished: Unfinished
    eos: bool
    """Whether `</s>` counts."""

    def sums(self) -> Array:
        """[text or line, 3]: log10 probability, scored tokens and unknown words."""
        bounds = np.append(0, self.encoded.ends)
        sentences = np.diff(np.searchsorted(np.flatnonzero(self.encoded.tokens == BOS), bounds))
        tokens = np.diff(bounds) - sentences * (1 if self.eos else 2)
        oov = np.diff(np.searchsorted(self.encoded.unknown, bounds))
        return np.column_stack([sums_between(self.scores, bounds), tokens, oov])


class Oddities(NamedTuple):
    markers: int = 0
    unknown: int = 0
    words: int = 0

    @classmethod
    def of(cls, encoded: Encoded) -> "Oddities":
        words = len(encoded.tokens) - 2 * int(np.count_nonzero(encoded.tokens == BOS))
        return cls(encoded.markers, len(encoded.unknown), words)

    def plus(self, other: "Oddities") -> "Oddities":
        return Oddities(*(a + b for a, b in zip(self, other, strict=True)))


class LanguageModel(ABC):
    """A document's lines are its sentences. Scores are log10."""

    vocabulary: Vocabulary
    tokenizer: str
    follows_documents: bool = True
    """Whether a score can depend on earlier sentences, so that documents must be scored whole."""
    columns: Columns | None = None
    """Those of the table that it was trained on."""
    backoff: "Backoff"
    _has_warned = False
    _learnt: ClassVar[tuple[str, ...]]
    """The attributes that need a fitted model."""
    _training_options: ClassVar[tuple[str, ...]]
    """The attributes that `fit` needs and a file does not hold."""

    @abstractmethod
    def log10_probabilities(self, store: TokenStore) -> Array:
        """A score per position of `store.tokens`, which use this vocabulary; 0 at `<s>`."""

    @abstractmethod
    def distribution(self, context: Array) -> Array:
        """p of each word id after `context`, the ids of the document so far; 0 for `<s>`."""

    @abstractmethod
    def info(self) -> dict[str, Any]:
        """Sizes and parameters, as JSON-able values."""

    @abstractmethod
    def to_stored(self) -> storage.Stored: ...

    @classmethod
    @abstractmethod
    def from_stored(cls, stored: storage.Stored) -> Self: ...

    def start(self, bos: bool = True) -> State:
        """The state at the start of a document. A kind of model may have a faster one."""
        return HistoryState(self, [BOS] if bos else [BOS, UNK])

    def log10_of_fragments(self, store: TokenStore) -> Array:
        """As `log10_probabilities`, where each sentence may have begun earlier.

        A model that cannot do without a context reads it as following an unknown word.
        """
        longer, places = _after_unknown_words(store)
        return np.delete(self.log10_probabilities(longer), places)

    def log10_unigrams(self) -> Array:
        """log10 p of each word id with no context."""
        return self.backoff.probabilities[0]

    def matched_lengths(self, tokens: Array, bos: bool = True) -> Array:
        """The length of the longest listed n-gram that ends in each token."""
        return self.backoff.matched_lengths(tokens, bos)

    def _scorer(self, bos: bool) -> Callable[[TokenStore], Array]:
        return self.log10_probabilities if bos else self.log10_of_fragments

    def store_of(self, ids: Sequence[int]) -> TokenStore:
        """One document, of sentences written `<s> ... </s>`."""
        bounds = np.array([0, len(ids)])
        return TokenStore(np.array(ids, np.int32), bounds, self.vocabulary, self.tokenizer)

    def __getattr__(self, name: str) -> object:
        if name in self._learnt:
            raise NotFittedError("the model is not fitted; call fit or load first")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __reduce__(self) -> tuple[Any, ...]:
        """A fitted model travels between processes as its arrays."""
        if "vocabulary" not in vars(self):
            return type(self), (), vars(self)
        options = {name: getattr(self, name) for name in self._training_options}
        return self._unpickled, (self.to_stored(),), options

    @classmethod
    def _unpickled(cls, stored: storage.Stored) -> Self:
        # joblib hands large arrays over read-only, and the kernels are compiled for writable ones.
        arrays = {name: np.require(each, None, ["W", "E"]) for name, each in stored.arrays.items()}
        return cls.from_stored(stored._replace(arrays=arrays))

    def save(self, path: PathLike) -> None:
        if is_arpa(path):
            raise no_arpa_form(path)
        self._note_tokenizer_left_out(path)
        storage.save(path, *self.to_stored())

    def _note_tokenizer_left_out(self, path: PathLike) -> None:
        tokenizer = self.tokenizer
        if isinstance(tokenizer, OwnTokenizer) and (is_arpa(path) or not tokenizer.content):
            note = "%s: does not hold the tokenizer %s; give it again when you load the model"
            log.warning(note, path, tokenizer)

    def tokenize(self, corpus: Corpus) -> TokenStore:
        """`corpus` in this model's ids."""
        if isinstance(corpus, TokenStore):
            return corpus.with_vocabulary(self.vocabulary)
        return tokenize(documents_of(corpus, self.columns), self.tokenizer, self.vocabulary)

    def score_batch(
        self,
        batch: Batch,
        *,
        by_line: bool = False,
        filtering: bool = False,
        earlier: Unfinished = _FINISHED,
        bos: bool = True,
        eos: bool = True,
        spell: bool = False,
    ) -> Scored:
        """`earlier` is what the batch before left of this one's first document."""
        spellings = number_spellings(batch.texts, self.tokenizer)
        encoded = encode(spellings, self.vocabulary, by_line=by_line, spell=spell)
        ends, is_open = encoded.ends, False
        if self.follows_documents and not (by_line and filtering):
            if by_line:
                ends = ends[np.cumsum([text.count("\n") + 1 for text in batch.texts]) - 1]
            is_open = len(batch.texts) - 1 not in batch.closing[-1:]
            ends = np.append(ends[batch.closing], ends[-1:]) if is_open else ends[batch.closing]
        tokens, documents = encoded.tokens, np.append(0, ends)
        store = TokenStore(tokens, documents, self.vocabulary, self.tokenizer, encoded.unknown)
        scores, state = self._resume(store, earlier.state, is_open, bos)
        with_rarest = None
        if filtering:
            with_rarest = self._charge_unknown(store, scores, earlier.with_rarest, is_open, bos)
        if not eos:
            scores[tokens == EOS] = 0
        unfinished = Unfinished(state, with_rarest)
        return Scored(batch, encoded, scores, store, earlier.state, unfinished, eos)

    def _resume(
        self, store: TokenStore, state: State | None, is_open: bool, bos: bool
    ) -> tuple[Array, State | None]:
        """Scores, the first document going on from `state`; and the last's state, if it is open."""
        if state is None and not is_open:
            return self._scorer(bos)(store), None
        if not bos:
            longer, places = _after_unknown_words(store)
            scores, state = self._resume(longer, state, is_open, True)
            return np.delete(scores, places), state
        parts, waiting = [], np.arange(store.n_documents)
        if state is not None:
            scores, state = state.read(store.tokens[: store.documents[1]])
            parts, waiting = [scores], waiting[1:]
        if len(waiting):
            parts.append(self.log10_probabilities(store.select(waiting[: len(waiting) - is_open])))
            if is_open:
                scores, state = self.start().read(store.tokens[store.documents[-2] :])
                parts.append(scores)
        return np.concatenate(parts), state if is_open else None

    def _charge_unknown(
        self, store: TokenStore, scores: Array, state: State | None, is_open: bool, bos: bool
    ) -> State | None:
        """Where `<unk>` was common in training, gibberish would be likelier than real text."""
        unknown, alone = store.tokens == UNK, self.log10_unigrams()
        known = FIRST_WORD + np.flatnonzero(np.isfinite(alone[FIRST_WORD:]))
        if not (unknown.any() or is_open) or not len(known):
            return None
        rarest = known[alone[known].argmin()]
        most = alone[rarest]
        if alone[UNK] > most:
            instead = replace(store, tokens=np.where(unknown, np.int32(rarest), store.tokens))
            theirs, state = self._resume(instead, state, is_open, bos)
            most = np.minimum(most, theirs[unknown])
        scores[unknown] = np.minimum(scores[unknown], most)
        return state

    def stream(
        self, texts: Texts, summarise: Callable[[Scored], T], bos: bool = True, eos: bool = True
    ) -> Iterator[T]:
        """Score `texts` a batch at a time over the threads, and yield a summary of each batch."""

        def score(batch: Batch) -> tuple[T, Oddities]:
            part = self.score_batch(batch, bos=bos, eos=eos)
            return summarise(part), Oddities.of(part.encoded)

        parts = _whole_documents(batches(texts)) if self.follows_documents else batches(texts)
        oddities = Oddities()
        for summary, found in ordered_map(score, parts):
            oddities = oddities.plus(found)
            yield summary
        self.note(oddities)

    def note(self, oddities: Oddities) -> None:
        """Tell of what was odd in a scored text. Of unknown words, a model tells only once."""
        markers, unknown, words = oddities
        note_markers(markers)
        if 2 * unknown > words and not self._has_warned:
            self._has_warned = True
            log.warning(
                "%.0f%% of the text's tokens are unknown to the model, whose tokenizer is %s; "
                "check that the text is cased, spelt and tokenized as its training text was",
                *(100 * unknown / words, self.tokenizer),
            )

    def evaluate(self, corpus: Corpus) -> Evaluation:
        """Perplexity with and without unknown words, and the counts behind it."""
        if isinstance(corpus, TokenStore):
            store = self.tokenize(corpus)
            total = Evaluation.of(store.tokens, store.unknown, self.log10_probabilities(store))
        else:
            parts = self.stream(
                documents_of(corpus, self.columns),
                lambda part: Evaluation.of(part.encoded.tokens, part.encoded.unknown, part.scores),
            )
            total = sum(parts, Evaluation())
        if not total.tokens:
            raise BurstyError("the text to score holds no words")
        return total

    def perplexity(self, corpus: Corpus) -> float:
        return self.evaluate(corpus).perplexity

    def evaluate_each(self, texts: Texts | Path, bos: bool = True, eos: bool = True) -> Totals:
        """Each document's log10 probability, perplexity, tokens and unknown words, as arrays."""
        sums, ends, seen = [np.zeros((0, 3))], [np.zeros(1, np.int64)], 0
        for own, closing in self.stream(
            documents_of(texts, self.columns),
            lambda part: (part.sums(), part.batch.closing),
            bos,
            eos,
        ):
            sums.append(own)
            ends.append(np.array(closing, np.int64) + seen + 1)
            seen += len(own)
        bounds = np.concatenate(ends)
        columns = [sums_between(column, bounds) for column in np.concatenate(sums).T]
        return self.totals(np.column_stack(columns), bos, eos)

    def totals(self, sums: Array, bos: bool = True, eos: bool = True) -> Totals:
        """From `Scored.sums`. A text with no words is an empty sentence."""
        scores, (tokens, oov) = sums[:, 0].copy(), sums[:, 1:].T.astype(np.int64)
        if eos and (is_empty := tokens == 0).any():
            scores[is_empty], tokens[is_empty] = self.empty_sentence(bos), 1
        return Totals(scores, perplexity(scores, tokens), tokens, oov)

    def empty_sentence(self, bos: bool = True) -> float:
        """log10 p of `</s>` alone."""
        return float(self._scorer(bos)(self.store_of([BOS, EOS]))[1])

    @overload
    def score(self, text: str, bos: bool = True, eos: bool = True) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def score(self, text: Texts, bos: bool = True, eos: bool = True) -> Array: ...
    def score(self, text: Texts, bos: bool = True, eos: bool = True) -> float | Array:
        """log10 p of a document; or an array of them for several.

        Without `bos`, a line may begin in mid-sentence. Without `eos`, its `</s>` is not scored.
        """
        if isinstance(text, str):
            return float(self.evaluate_each([text], bos, eos).log10_probability[0])
        return self.evaluate_each(text, bos, eos).log10_probability

    def score_tokens(self, text: str | Sequence[str]) -> list[tuple[str, float]]:
        """(token, log10 p) for each word and `</s>` of a document; `<unk>` for an unknown word."""
        store = self.tokenize([text]).with_empty_sentences()
        pairs = zip(store.tokens.tolist(), self.log10_probabilities(store).tolist(), strict=True)
        words = self.vocabulary.words
        return [(words[word], score) for word, score in pairs if word != BOS]

    def state(self, context: Context = "", bos: bool = True) -> State:
        """The state after `context`. Without `bos`, that may begin in mid-sentence."""
        return self.start(bos).after(self._context_ids(context)[1:])

    def next(
        self, context: Context = "", top: int = 10, prefix: str = "", markers: bool = True
    ) -> dict[str, float]:
        """`State.next` after `context`."""
        return self.state(context).next(top, prefix, markers)

    def _context_ids(self, context: Context) -> list[int]:
        if not isinstance(context, str | list | tuple):
            raise BurstyError(f"the context must be a str or a list of tokens, not {context!r:.40}")
        if not context:
            return [BOS]
        if not isinstance(context, str):
            return list(self.tokenize([[*context, MARKERS[UNK]]]).tokens[:-2].tolist())
        if isinstance(self.tokenizer, OwnTokenizer):
            # The space before a word is part of that word's first token.
            earlier, _, last = context.rpartition("\n")
            store = self.tokenize([earlier, last.rstrip()])
            ended, begun = np.split(store.tokens, store.documents[1:2])
            return [*ended.tolist(), *(begun[:-1].tolist() or [BOS])]
        # Tokenize as if one more word followed: that opens a sentence wherever one is due.
        ids: list[int] = self.tokenize([f"{context} {MARKERS[UNK]}"]).tokens[:-2].tolist()
        ends_in_space = context[-1:].isspace() or context.endswith(SPACE)
        if self.tokenizer == "characters" and ids[-1] != BOS and not ends_in_space:
            return ids[:-1]
        return ids

    def sample(
        self, n: int = 1, seed: int | None = None, context: Context = "", max_length: int = 1000
    ) -> list[str]:
        """`n` sentences of one document, each begun with `context`, up to `max_length` long."""
        generator = np.random.default_rng(seed)
        ids = self._context_ids(context)
        begun = len(ids) - ids[::-1].index(BOS)
        state, words, sentences = self.start().after(ids[1:begun]), self.vocabulary.words, []
        for _ in range(n):
            sentence = ids[begun:]
            state = state.after(sentence)
            for _ in range(max_length):
                if (word := state.draw(generator)) == EOS:
                    break
                sentence.append(word)
                state = state.after([word])
            sentences.append(join_tokens([words[word] for word in sentence], self.tokenizer))
            state = state.after([EOS])
        return sentences


def no_arpa_form(path: PathLike) -> BurstyError:
    return BurstyError(
        f"{path}: an adaptive model has no ARPA form, since ARPA lists one fixed probability "
        "per n-gram and this model's change with the document; choose a name such as model.lm"
    )


def _after_unknown_words(store: TokenStore) -> tuple[TokenStore, Array]:
    """`store` with `<unk>` put at the start of each sentence, and where those now are."""
    places = np.flatnonzero(store.tokens == BOS) + 1
    longer = replace(
        store,
        tokens=np.insert(store.tokens, places, UNK),
        documents=store.documents + np.searchsorted(places, store.documents, "right"),
        unknown=store.unknown + np.searchsorted(places, store.unknown, "right"),
    )
    return longer, places + np.arange(len(places))


def _whole_documents(parts: Iterable[Batch]) -> Iterator[Batch]:
    texts: list[str] = []
    closing: list[int] = []
    for part in parts:
        closing += [len(texts) + text for text in part.closing]
        texts += part.texts
        if closing:
            done = closing[-1] + 1
            yield Batch(texts[:done], closing)
            texts, closing = texts[done:], []
