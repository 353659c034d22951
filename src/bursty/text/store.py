"""A tokenized corpus: one integer array that both model families read."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bursty.runtime import storage
from bursty.runtime.arrays import Array
from bursty.runtime.errors import NeedsSetting, Remedy
from bursty.runtime.jit import kernel
from bursty.runtime.outputs import PathLike
from bursty.runtime.parallel import ordered_map
from bursty.text.spans import BREAKS
from bursty.text.token_ids import (
    Batch,
    Encoded,
    Spellings,
    Texts,
    batches,
    encode,
    number_spellings,
)
from bursty.text.tokenizers import TOKENIZERS, check_tokenizer
from bursty.text.vocabulary import BOS, EOS, FIRST_WORD, UNK, Vocabulary

# Han and kana; then Thai, Lao, Myanmar and Khmer, whose words take more characters.
_PHRASE = "[\u3041-\u30ff\u3400-\u9fff]{5}|[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff]{15}"


@dataclass(frozen=True, eq=False)
class TokenStore:
    tokens: Array
    """int32 ids: `<s> w w </s> <s> w </s>`."""
    documents: Array
    """Document d is `tokens[documents[d]:documents[d + 1]]`."""
    vocabulary: Vocabulary
    tokenizer: str = "whitespace"
    unknown: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """The positions that were mapped to `<unk>`, as against a literal `<unk>`."""

    @property
    def n_documents(self) -> int:
        return len(self.documents) - 1

    @cached_property
    def sentences(self) -> Array:
        """Offsets, like `documents`."""
        return np.append(np.flatnonzero(self.tokens == BOS), len(self.tokens))

    def select(self, documents: Array) -> "TokenStore":
        """These documents (indices or a mask), in this order."""
        starts, ends = self.documents[:-1][documents], self.documents[1:][documents]
        return self._gather(starts, ends, np.arange(len(starts) + 1))

    def select_sentences(self, sentences: Array) -> "TokenStore":
        """These sentences (indices or a mask); neighbours from one document stay one document."""
        starts, ends = self.sentences[:-1][sentences], self.sentences[1:][sentences]
        owners = np.searchsorted(self.documents, starts, side="right")
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        return self._gather(starts, ends, np.append(firsts, len(starts)))

    def _gather(self, starts: Array, ends: Array, document_bounds: Array) -> "TokenStore":
        offsets = np.append(0, np.cumsum(ends - starts))
        positions = np.repeat(starts - offsets[:-1], ends - starts) + np.arange(offsets[-1])
        return replace(
            self,
            tokens=self.tokens[positions],
            documents=offsets[document_bounds],
            unknown=np.flatnonzero(self._is_unknown()[positions]),
        )

    def _is_unknown(self) -> Array:
        mask = np.zeros(len(self.tokens), bool)
        mask[self.unknown] = True
        return mask

    def with_empty_sentences(self) -> "TokenStore":
        """Each document that has no words becomes one empty sentence."""
        is_empty = np.diff(self.documents) == 0
        places = np.repeat(self.documents[:-1][is_empty], 2)
        return replace(
            self,
            tokens=np.insert(self.tokens, places, np.tile([BOS, EOS], len(places) // 2)),
            documents=self.documents + 2 * np.append(0, np.cumsum(is_empty)),
            unknown=self.unknown + np.searchsorted(places, self.unknown, "right"),
        )

    def word_counts(self) -> Array:
        counts = np.zeros(len(self.vocabulary), np.int64)
        add_counts(self.tokens, counts)
        return counts

    def frequent_words(self, min_count: int = 1, size: int | None = None) -> Vocabulary:
        return self.vocabulary.subset(frequent_ids(self.word_counts(), min_count, size))

    def with_vocabulary(self, vocabulary: Vocabulary) -> "TokenStore":
        """The same text in another vocabulary's ids."""
        if vocabulary == self.vocabulary:
            return self
        tokens = self.vocabulary.ids_in(vocabulary)[self.tokens]
        unknown = np.flatnonzero((tokens < 0) | self._is_unknown())
        tokens[unknown] = UNK
        return replace(self, tokens=tokens, vocabulary=vocabulary, unknown=unknown)

    def save(self, path: PathLike) -> None:
        arrays = {"tokens": self.tokens, "documents": self.documents, "unknown": self.unknown}
        settings = {"tokenizer": self.tokenizer}
        storage.save(path, "tokens", settings, arrays | self.vocabulary.to_arrays())

    @classmethod
    def load(cls, path: PathLike) -> "TokenStore":
        _, settings, arrays = storage.load(path, "tokens", mapped=True)
        vocabulary, tokenizer = Vocabulary.from_arrays(arrays), settings["tokenizer"]
        return cls(arrays["tokens"], arrays["documents"], vocabulary, tokenizer, arrays["unknown"])


@kernel
def add_counts(ids: Array, counts: Array) -> None:
    """`np.bincount`, without its 64-bit copy of `ids`."""
    for word in ids:
        counts[np.uint32(word)] += 1


def frequent_ids(counts: Array, min_count: int = 1, size: int | None = None) -> Array:
    """The at most `size` commonest words seen `min_count` times; ties go to the earlier word."""
    ids = FIRST_WORD + np.flatnonzero(counts[FIRST_WORD:] >= max(min_count, 1))
    return ids if size is None else np.sort(ids[np.argsort(-counts[ids], kind="stable")[:size]])


def encode_batches(
    documents: Texts,
    tokenizer: str,
    vocabulary: Vocabulary,
    grow: bool,
    threads: int | None = None,
) -> Iterator[Encoded]:
    """A corpus in pieces, whose `ends` are the ends of documents."""
    check_tokenizer(tokenizer)

    def prepare(batch: Batch) -> tuple[Spellings | Encoded, list[int]]:
        spellings = number_spellings(batch.texts, tokenizer)
        # New words are numbered in reading order, so a growing vocabulary stays in one thread.
        return spellings if grow else encode(spellings, vocabulary), batch.closing

    markers = 0
    for piece, closing in ordered_map(prepare, batches(documents), threads):
        if isinstance(piece, Spellings):
            if piece.tokenizer == "whitespace" and len(vocabulary) == FIRST_WORD:
                _refuse_to_respell_symbols(piece)
            piece = encode(piece, vocabulary, grow=True)
        markers += piece.markers
        yield piece._replace(ends=piece.ends[closing])
    note_markers(markers)
    if grow:
        _note_unspaced_text(vocabulary)


def _refuse_to_respell_symbols(spellings: Spellings) -> None:
    """Where each word is one character, as ids are sometimes written, each one counts."""
    words = spellings.distinct.lines(np.arange(len(BREAKS), min(spellings.distinct.size, 1 << 17)))
    if words.isascii() or len(words) > 5 * words.count(b"\n"):
        return
    symbols = words.decode(errors="replace").split("\n")[:-1]
    if all(len(symbol) == 1 for symbol in symbols):
        respelt = Counter(map(TOKENIZERS["whitespace"], symbols))
        if lost := [
            s
            for s in symbols
            if (own := TOKENIZERS["whitespace"](s)) != s and (own == " " or respelt[own] > 1)
        ]:
            raise NeedsSetting(
                "every word of the text is one character, and the usual tokenizer would drop or "
                f"merge some of them, such as U+{ord(lost[0]):04X}",
                Remedy("tokenizer", "verbatim", "to keep them as they are"),
            )


def _note_unspaced_text(vocabulary: Vocabulary) -> None:
    """Warn if a quarter of the first words are whole phrases, which seldom recur."""
    sample = vocabulary.interner.lines(np.arange(FIRST_WORD, min(len(vocabulary), 2000))).decode()
    if sample.isascii():
        return
    phrases = [word for word in sample.split() if re.search(_PHRASE, word)]
    if 4 * len(phrases) > sample.count("\n"):
        logging.getLogger("bursty").warning(
            "the text has no spaces between its words, so phrases such as %r count as one word; "
            "use the tokenizer `characters`, or segment it first",
            phrases[0][:20],
        )


def note_markers(count: int) -> None:
    if count:
        logging.getLogger("bursty").info(
            "the text holds <s> or </s> %d times; they were read as sentence boundaries", count
        )


def tokenize(
    documents: Texts, tokenizer: str = "whitespace", vocabulary: Vocabulary | None = None
) -> TokenStore:
    """Tokenize a corpus. Words outside a given `vocabulary` become `<unk>`."""
    words = Vocabulary() if vocabulary is None else vocabulary
    tokens, ends, unknown = (
        [np.zeros(0, np.int32)],
        [np.zeros(1, np.int64)],
        [np.zeros(0, np.int64)],
    )
    offset = 0
    for piece in encode_batches(documents, tokenizer, words, grow=vocabulary is None):
        tokens.append(piece.tokens)
        ends.append(piece.ends + offset)
        unknown.append(piece.unknown + offset)
        offset += len(piece.tokens)
    return TokenStore(
        np.concatenate(tokens), np.concatenate(ends), words, tokenizer, np.concatenate(unknown)
    )
