"""Scoring one sentence in one compiled call, for callers that cannot batch."""

import math
from collections.abc import Iterable
from typing import Any, Protocol, overload

import numba
import numpy as np
from numba import carray

from bursty.lm.base import LanguageModel
from bursty.lm.ngram.backoff import SCRATCH, Backoff, Tables, score_tokens
from bursty.runtime.arrays import Array
from bursty.runtime.jit import brief_kernel, inline
from bursty.runtime.machine import load8, pointer_to, prefetch, trailing_zeros
from bursty.text.interning import find_one, prefetch_slot
from bursty.text.tokenizers import SPACE, TOKENIZERS
from bursty.text.vocabulary import BOS, EOS, UNK

_PADDING = b" " * 8
_BLANK, _TAB, _NEWLINE = b" \t\n"


class Scorer(Protocol):
    @overload
    def __call__(self, text: str) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, text: Iterable[str]) -> Array: ...


def sentence_scorer(model: LanguageModel, backoff: Backoff) -> Scorer:
    """`LanguageModel.score`, with a short cut for a plain line."""
    # Handing numba nine arrays, through its dispatcher, takes longer than scoring a sentence.
    # So the entry point is called directly, with the address of a table of their addresses.
    words = model.vocabulary.interner
    arrays = (words.slots, words.pool, words.offsets, *backoff.tables)
    table = np.array([(array.ctypes.data, len(array)) for array in arrays], np.int64)
    address = table.ctypes.data
    compiled = _score_line.compile((numba.int64, numba.typeof(b"")))  # type: ignore[attr-defined]
    # The general path gets a twin, since a cycle through `model` would delay freeing its arrays.
    twin = object.__new__(type(model))
    vars(twin).update(vars(model))
    tokenizer, respell = model.tokenizer, TOKENIZERS[model.tokenizer]
    keeps_ascii = tokenizer == "whitespace"

    def spelt(text: str) -> str | None:
        line = text.rstrip("\n")
        if not line.isprintable():
            return None
        if keeps_ascii:
            return line if respell(line) == line else None
        if "<" in line or SPACE in line:
            return None
        return respell(SPACE.join(line.split()) if tokenizer == "characters" else line)

    def score(text: Any, _alive: object = (arrays, table)) -> Any:
        if type(text) is str:
            line = text if keeps_ascii and text.isascii() else spelt(text)
            if line is not None and (total := compiled(address, line.encode() + _PADDING)) == total:
                return total
        return LanguageModel.score(twin, text)

    return score


@inline
def _word_end(buffer: Array, start: int) -> int:
    """The place of the first byte from `start` on that is at most a blank."""
    while True:
        eight = load8(buffer, start)
        low = (eight - np.uint64(0x2121212121212121)) & ~eight & np.uint64(0x8080808080808080)
        if low:
            return start + (trailing_zeros(low) >> 3)  # type: ignore[no-any-return]
        start += 8


@brief_kernel
def _score_line(address: int, line: bytes) -> float:
    """log10 p of a padded line; NaN if it holds a marker, a line break or a control character."""
    at = carray(pointer_to(address), (9, 2), np.int64)
    words = (
        carray(pointer_to(at[0, 0]), at[0, 1], np.uint64),
        carray(pointer_to(at[1, 0]), at[1, 1], np.uint8),
        carray(pointer_to(at[2, 0]), at[2, 1], np.int64),
    )
    tables = (
        carray(pointer_to(at[3, 0]), at[3, 1], np.int64),
        carray(pointer_to(at[4, 0]), at[4, 1], np.int32),
        carray(pointer_to(at[5, 0]), at[5, 1], np.int32),
        carray(pointer_to(at[6, 0]), at[6, 1], np.int32),
        carray(pointer_to(at[7, 0]), at[7, 1], np.float32),
        carray(pointer_to(at[8, 0]), at[8, 1], np.float32),
    )
    memory = np.empty(SCRATCH + 2 * len(line), np.int64)
    return _score_words(words, tables, np.frombuffer(line, np.uint8), memory)


@inline
def _score_words(
    words: tuple[Array, Array, Array], tables: Tables, buffer: Array, memory: Array
) -> float:
    slots, pool, offsets = words
    end = len(buffer) - len(_PADDING)
    edges = memory[SCRATCH:]
    size = start = 0
    while start < end:
        stop = _word_end(buffer, start)
        after = buffer[stop]
        if after != _BLANK and after != _TAB and not (after == _NEWLINE and stop == end - 1):
            return math.nan
        if stop > start:
            prefetch_slot(slots, buffer, start, stop - start)
            edges[2 * size], edges[2 * size + 1] = start, stop - start
            size += 1
        start = stop + 1
    if size == 0:
        return 0.0
    tokens = edges[2 * size :].view(np.int32)[: size + 2]
    scores = edges[3 * size + 1 :].view(np.float32)[: size + 2]
    tokens[0], tokens[size + 1] = BOS, EOS
    for i in range(size):
        word = max(find_one(slots, pool, offsets, buffer, edges[2 * i], edges[2 * i + 1]), UNK)
        if BOS <= word <= EOS:
            return math.nan
        tokens[i + 1] = word
        prefetch(tables[1], word)
        prefetch(tables[4], word)
    score_tokens(tables, tokens, scores, memory)
    total = 0.0
    for score in scores:
        total += score
    return total
