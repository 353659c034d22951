"""Scoring one sentence in one compiled call, for callers that cannot batch."""

import math
from collections.abc import Callable
from functools import partial

import numba
import numpy as np

from bursty.arrays import Array
from bursty.jit import kernel, load8, trailing_zeros
from bursty.ngram.backoff import SCRATCH, Backoff, score_tokens
from bursty.text.interning import find_one
from bursty.text.tokenizers import SPACE, TOKENIZERS
from bursty.text.vocabulary import BOS, EOS, UNK, Vocabulary

_PADDING = b"        "
_BLANK = ord(" ")
_NEWLINE = ord("\n")
_TAB = ord("\t")


def sentence_scorer(
    vocabulary: Vocabulary, tokenizer: str, model: Backoff
) -> Callable[[str], float]:
    """A function for log10 p of a plain line. It gives NaN for text that needs the general path."""
    words = vocabulary.interner
    tables = (words.slots, words.pool, words.offsets, *model.tables)
    # The entry point skips the dispatcher, whose type checks cost as much as the scoring.
    signature = tuple(numba.typeof(argument) for argument in (*tables, b""))
    score = partial(_score_line.compile(signature), *tables)  # type: ignore[attr-defined]
    respell = TOKENIZERS[tokenizer]

    def as_it_stands(text: str) -> float:
        if text.isascii() or (text.rstrip("\n").isprintable() and respell(text) == text):
            return score(text.encode() + _PADDING)  # type: ignore[no-any-return]
        return math.nan

    def respelt(text: str) -> float:
        line = text.rstrip("\n")
        if "<" in line or SPACE in line or not line.isprintable():
            return math.nan
        if tokenizer == "characters":
            line = SPACE.join(line.split())
        return score(respell(line).encode() + _PADDING)  # type: ignore[no-any-return]

    return as_it_stands if tokenizer == "whitespace" else respelt


@kernel
def _score_line(
    slots: Array,
    pool: Array,
    word_offsets: Array,
    offsets: Array,
    words: Array,
    starts: Array,
    probabilities: Array,
    weights: Array,
    line: bytes,
) -> float:
    buffer = np.frombuffer(line, np.uint8)
    end = len(buffer) - len(_PADDING)
    most = end // 2 + 3
    memory = np.empty(SCRATCH + 2 * most, np.uint32)
    tokens = memory[SCRATCH : SCRATCH + most].view(np.int32)
    scores = memory[SCRATCH + most :].view(np.float32)
    tokens[0], size, start = BOS, 1, 0
    while start < end:
        stop = start
        while True:
            # The lowest set bit marks the first of these eight bytes that is at most a blank.
            eight = load8(buffer, stop)
            low = (eight - np.uint64(0x2121212121212121)) & ~eight & np.uint64(0x8080808080808080)
            if low:
                stop += trailing_zeros(low) >> 3
                break
            stop += 8
        after = buffer[stop]
        if after != _BLANK and after != _TAB and not (after == _NEWLINE and stop == end - 1):
            return math.nan
        if stop > start:
            word = max(find_one(slots, pool, word_offsets, buffer, start, stop - start), UNK)
            if BOS <= word <= EOS:
                return math.nan
            tokens[size] = word
            size += 1
        start = stop + 1
    if size == 1:
        return 0.0
    tokens[size] = EOS
    sentence = tokens[: size + 1]
    score_tokens(offsets, words, starts, probabilities, weights, sentence, scores, memory)
    total = 0.0
    for score in scores[: size + 1]:
        total += score
    return total
