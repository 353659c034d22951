"""Text to ids, a batch at a time.

A batch is cut at ASCII white space into spellings, which are numbered. Only the distinct
spellings that the vocabulary lacks go through the tokenizer's Unicode rules.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from bursty.records.document import COUNTS, Document
from bursty.runtime.arrays import Array
from bursty.runtime.errors import BurstyError
from bursty.runtime.jit import kernel
from bursty.text.guard import checked_texts, not_a_text
from bursty.text.interning import ABSENT, Interner, spans_of
from bursty.text.spans import BREAKS, END_OF_TEXT, Spans, concatenated, split
from bursty.text.tokenizers import SPACE, TOKENIZERS, OwnTokenizer, Tokens, spaced
from bursty.text.vocabulary import BOS, EOS, FIRST_WORD, MARKERS, UNK, Vocabulary

Texts: TypeAlias = str | Iterable[str | Document | Sequence[str]]
"""One document, or several. A document's lines are its sentences; a list of tokens is one."""

BATCH_CHARACTERS = 1 << 21
_RESPELL_BYTES = 1 << 12
_NEVER = -2
_FIRST_SPELLING = len(BREAKS)
_BREAK_SPANS = spans_of(BREAKS)
_FIXED_SPANS = spans_of(word.encode() for word in (*MARKERS, SPACE))


class Batch(NamedTuple):
    """Texts of whole lines. `closing` lists those that end a document."""

    texts: list[str]
    closing: list[int]


class Spellings(NamedTuple):
    """A batch as a sequence of numbers, BREAKS being the first few."""

    sequence: Array
    distinct: Interner
    tokenizer: str
    """The built-in one that is still to be applied."""


class Encoded(NamedTuple):
    tokens: Array
    ends: Array
    """Where each text (or each line) ends in `tokens`."""
    unknown: Array
    """The positions of words that the vocabulary lacks."""
    markers: int
    """How many `<s>` and `</s>` the text itself held."""
    spelt: Spans | None = None
    """If asked for, the spelling of each token, known or not."""


class _Expansions(NamedTuple):
    """Spelling s stands for `ids[ranges[s, 0]:ranges[s, 1]]`."""

    ranges: Array
    ids: Array
    space: int
    """The id to put between spellings."""


def batches(documents: Texts) -> Iterator[Batch]:
    """Gather short documents, and cut long ones between lines."""
    texts: list[str] = []
    closing: list[int] = []
    size, are_lists = 0, False
    given = [documents] if isinstance(documents, str) else checked_texts(documents)
    for number, document in enumerate(given):
        if isinstance(document, str):
            text, continues = document, False
        elif isinstance(document, Document):
            text, continues = document.text, document.continues
            if document.layout is COUNTS:
                raise BurstyError(f"{document.name}: counts can only train a plain n-gram model")
        elif isinstance(document, list | tuple):
            text, continues = spaced(document), False
            are_lists |= not number
        else:
            raise not_a_text(number, document)
        if (type(text) is Tokens) is not are_lists:
            raise BurstyError(f"document {number}: give all as lists of tokens, or all as text")
        if len(text) > 2 * BATCH_CHARACTERS and not are_lists:
            start = 0
            while 0 < (cut := text.find("\n", start + BATCH_CHARACTERS) + 1) < len(text):
                yield Batch([*texts, text[start:cut]], closing)
                texts, closing, size, start = [], [], 0, cut
            text = text[start:]
        if not continues:
            closing.append(len(texts))
        texts.append(text)
        size += len(text) + 1
        if size >= BATCH_CHARACTERS // 2:
            yield Batch(texts, closing)
            texts, closing, size = [], [], 0
    if texts:
        yield Batch(texts, closing)


def number_spellings(texts: list[str], tokenizer: str) -> Spellings:
    if type(texts[0]) is Tokens:
        tokenizer = "verbatim"
    if isinstance(tokenizer, OwnTokenizer):
        spans, tokenizer = tokenizer.spans(texts), "verbatim"
    else:
        spelt = (text.encode("utf-8", "surrogatepass") for text in texts)
        spans = split(END_OF_TEXT.join([*spelt, b""]))
    distinct = Interner(len(spans.starts) // 12 + 8)
    distinct.add(_BREAK_SPANS)
    return Spellings(distinct.add(spans), distinct, tokenizer)


def encode(
    spellings: Spellings,
    vocabulary: Vocabulary,
    *,
    grow: bool = False,
    by_line: bool = False,
    spell: bool = False,
) -> Encoded:
    """Sentences as `<s> ... </s>`. With `grow`, new words join the vocabulary."""
    words, tokenizer = vocabulary.interner, spellings.tokenizer
    # A spelling that is a word already stands, so an ARPA file's own words are matched as they are.
    direct = words.find(spellings.distinct.spans())
    direct[:_FIRST_SPELLING] = EOS
    new = np.flatnonzero(direct == ABSENT)

    parts = split(_respell(spellings.distinct.lines(new), tokenizer))
    is_break = parts.buffer[parts.starts] == ord("\n")
    number = words.add if grow else words.find
    space = int(number(spans_of([SPACE.encode()]))[0]) if tokenizer == "characters" else _NEVER
    parts = parts.pick(~is_break)
    ids = np.concatenate([direct, number(parts)])

    ranges = np.arange(len(direct), dtype=np.uint32)[:, None] + np.array([0, 1], np.uint32)
    bounds = len(direct) + np.append(0, np.flatnonzero(is_break) - np.arange(len(new)))
    ranges[new, 0], ranges[new, 1] = bounds[:-1], bounds[1:]

    expansions = _Expansions(ranges, ids, space)
    if not spell:
        return _expanded(spellings.sequence, expansions, by_line)
    # Expand to places in a table of the batch's own spellings, and then look up their ids.
    places = np.arange(len(ids), dtype=np.int32) + len(_FIXED_SPANS.starts)
    places = np.where((ids == BOS) | (ids == EOS), ids, places)
    places[(ids == space) & (ids != ABSENT)] = FIRST_WORD
    expansions = _Expansions(ranges, places, _NEVER if space == _NEVER else FIRST_WORD)
    placed = _expanded(spellings.sequence, expansions, by_line)
    found = np.concatenate([[UNK, BOS, EOS, space], ids], dtype=np.int32).take(placed.tokens)
    return placed._replace(
        tokens=np.maximum(found, UNK),
        unknown=np.flatnonzero(found == ABSENT),
        spelt=concatenated(_FIXED_SPANS, spellings.distinct.spans(), parts).pick(placed.tokens),
    )


def _expanded(sequence: Array, expansions: _Expansions, by_line: bool) -> Encoded:
    most, breaks = _measure(sequence, expansions.ranges)
    tokens, unknown = np.empty(3 * most, np.int32), np.empty(2 * most, np.int64)
    ends = np.empty(breaks, np.int64)
    n_tokens, n_ends, n_unknown, markers = _expand(
        sequence, expansions, int(by_line), tokens, ends, unknown
    )
    return Encoded(tokens[:n_tokens].copy(), ends[:n_ends], unknown[:n_unknown].copy(), markers)


def _respell(lines: bytes, tokenizer: str) -> bytes:
    """Apply the tokenizer in small blocks: Python is ten times as fast on those all in ASCII."""
    respell = TOKENIZERS[tokenizer]
    blocks = []
    start = 0
    while start < len(lines):
        end = lines.find(b"\n", start + _RESPELL_BYTES) + 1 or len(lines)
        blocks.append(respell(lines[start:end].decode(errors="replace")).encode())
        start = end
    return b"".join(blocks)


@kernel
def _measure(sequence: Array, ranges: Array) -> tuple[int, int]:
    """An upper bound on the words, and the number of breaks."""
    most = breaks = 0
    for spelling in sequence:
        row = np.uint32(spelling)
        most += np.int64(ranges[row, 1]) - np.int64(ranges[row, 0])  # type: ignore[assignment]
        breaks += spelling < _FIRST_SPELLING
    return most, breaks


@kernel
def _expand(
    sequence: Array,
    expansions: _Expansions,
    last_closer: int,
    tokens: Array,
    ends: Array,
    unknown: Array,
) -> tuple[int, int, int, int]:
    """Write each spelling's ids. Spellings up to `last_closer` end a unit of `ends`."""
    ranges, ids, space = expansions
    n_tokens = n_ends = n_unknown = markers = 0
    in_sentence = False
    for spelling in sequence:
        row = np.uint32(spelling)
        has_space = space != _NEVER
        for i in range(ranges[row, 0], ranges[row, 1]):
            word = ids[i]
            if BOS <= word <= EOS:
                markers += spelling >= _FIRST_SPELLING
                tokens[n_tokens] = EOS
                n_tokens += in_sentence
                in_sentence = False
                continue
            if word == space and word != ABSENT:
                has_space = True
                continue
            if not in_sentence:
                tokens[n_tokens] = BOS
                n_tokens += 1
            elif has_space:
                tokens[n_tokens] = max(space, UNK)
                unknown[n_unknown] = n_tokens
                n_unknown += space == ABSENT
                n_tokens += 1
            in_sentence, has_space = True, False
            tokens[n_tokens] = max(word, UNK)
            unknown[n_unknown] = n_tokens
            n_unknown += word == ABSENT
            n_tokens += 1
        if spelling <= last_closer:
            ends[n_ends] = n_tokens
            n_ends += 1
    return n_tokens, n_ends, n_unknown, markers
