"""One plain line to ids, for callers that cannot batch.

token_ids.py takes many NumPy calls to set a batch up, which is far more than one sentence costs.
This short cut uses the same tokenizers, white space and word table. It has no rules for markers
or line breaks: it declines a line that holds any, and the caller falls back on a batch.
"""

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline
from bursty.runtime.machine import load8, store8
from bursty.text.interning import StringTable, find_one, prefetch_slot
from bursty.text.spans import is_break, word_end
from bursty.text.tokenizers import SPACE, TOKENIZERS
from bursty.text.vocabulary import BOS, EOS, UNK

DECLINED = -1
_BLANKS = np.uint64(0x2020202020202020)


def spaced_tokens(text: str, tokenizer: str) -> str | None:
    """The tokens of a line, with spaces between; None if it is not plain."""
    line, respell = text.rstrip("\n"), TOKENIZERS.get(tokenizer)
    if respell is None or not line.isprintable():
        return None
    if tokenizer == "whitespace":
        return line if respell(line) == line else None
    if "<" in line or SPACE in line:
        return None
    return respell(SPACE.join(line.split()) if tokenizer == "characters" else line)


@inline
def scratch_needed(line: Array) -> int:
    """In int64 entries: a padded copy of `line`, and the start and length of each word."""
    return _copy_size(line) + len(line) + 2


@inline
def _copy_size(line: Array) -> int:
    return len(line) // 8 + 2


@inline
def line_ids(words: StringTable, line: Array, scratch: Array, tokens: Array) -> int:
    """Write `<s> ... </s>` for the bytes of spaced tokens. Returns how many ids, or DECLINED."""
    buffer, edges = scratch.view(np.uint8), scratch[_copy_size(line) :]
    end = len(line)
    for at in range(0, end - 7, 8):
        store8(buffer, at, load8(line, at))
    for at in range(end & ~7, end):
        buffer[np.uint64(at)] = line[np.uint64(at)]
    store8(buffer, end, _BLANKS)
    size = start = 0
    while start < end:
        stop = word_end(buffer, start)
        if is_break(buffer[stop]) and stop < end - 1:
            return DECLINED
        if stop > start:
            prefetch_slot(words, buffer, start, stop - start)
            edges[2 * size], edges[2 * size + 1] = start, stop - start
            size += 1
        start = stop + 1
    tokens[0], tokens[size + 1] = BOS, EOS
    for i in range(size):
        word = max(find_one(words, buffer, edges[2 * i], edges[2 * i + 1]), UNK)
        if BOS <= word <= EOS:
            return DECLINED
        tokens[i + 1] = word
    return size + 2
