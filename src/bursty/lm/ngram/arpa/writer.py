"""Writing ARPA files as strictly as KenLM and Kaldi read them."""

import numpy as np

from bursty.lm.ngram.backoff import Backoff
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel
from bursty.runtime.machine import prefetch, store8
from bursty.runtime.outputs import PathLike
from bursty.runtime.parallel_output import write_parts
from bursty.runtime.workspace import Workspace, blocks_of
from bursty.text.interning import copy_bytes
from bursty.text.vocabulary import Vocabulary

ZERO = -99
"""ARPA's stand-in for log10(0)."""
ZERO_NOTE = f"# zero: {ZERO}"
TOKENIZER_NOTE = "# tokenizer: "
POWERS_OF_TEN = 10.0 ** np.arange(23)

_LINES = 1 << 15
_NUMBER_BYTES = 32
_TAB, _SPACE, _NEWLINE, _MINUS, _POINT = b"\t \n-."


def write_arpa(
    path: PathLike, vocabulary: Vocabulary, model: Backoff, tokenizer: str, workspace: Workspace
) -> None:
    trie, words = model.trie.truncated(_orders_in_use(model, workspace)), vocabulary.interner
    header = [] if tokenizer == "whitespace" else [TOKENIZER_NOTE + tokenizer]
    header += [ZERO_NOTE] if model.has_zeros(workspace) else []
    header += ["\\data\\", *(f"ngram {k + 1}={size}" for k, size in enumerate(trie.sizes)), ""]

    def render(part: str | tuple[int, slice]) -> bytes | memoryview:
        text: bytes | memoryview
        if isinstance(part, str):
            text = part.encode()
        else:
            level, nodes = part
            weights = (
                model.weights[level][nodes] if level < trie.order - 1 else model.all_weights[:0]
            )
            values = model.probabilities[level][nodes], weights
            text = _format(trie.rows(level, nodes), *values, words.pool, words.offsets).data
            workspace.release()
        return text

    parts: list[str | tuple[int, slice]] = ["\n".join(header)]
    for level, size in enumerate(trie.sizes):
        parts += [f"\n\\{level + 1}-grams:\n", *((level, run) for run in blocks_of(size, _LINES))]
    write_parts(path, render, [*parts, "\n\\end\\\n"], workspace.threads)


def _orders_in_use(model: Backoff, workspace: Workspace) -> int:
    """Without empty top orders, which some versions of Kaldi refuse; but KenLM needs two."""

    def has_weights(weights: Array) -> bool:
        return any(workspace.each(lambda run: np.abs(weights[run]).max() > 1e-7, len(weights)))

    order = model.trie.order
    while (
        order > 2 and not model.trie.sizes[order - 1] and not has_weights(model.weights[order - 2])
    ):
        order -= 1
    return order


@kernel
def _format(
    rows: Array, probabilities: Array, weights: Array, pool: Array, offsets: Array
) -> Array:
    size = (2 * len(rows) + 1) * _NUMBER_BYTES
    for word in rows.reshape(-1):
        size += offsets[np.uint32(word + 1)] - offsets[np.uint32(word)]
        prefetch(pool, offsets[np.uint32(word)])
    text = np.empty(size, np.uint8)
    at = 0
    for line in range(len(rows)):
        at = _write_number(text, at, probabilities[line])
        text[at] = _TAB
        for column in range(rows.shape[1]):
            word = np.uint32(rows[line, column])
            length = offsets[word + 1] - offsets[word]
            copy_bytes(pool, offsets[word], length, text, at + 1)
            at += length
            text[np.uint64(at)] = _SPACE
        # Zeros too, as lmplz writes them: pyctcdecode skips a word that has no back-off.
        if len(weights):
            text[at] = _TAB
            at = _write_number(text, at + 1, weights[line])
        text[at] = _NEWLINE
        at += 1
    return text[:at]


@inline
def _eight_digits(number: int) -> np.uint64:
    """The ASCII digits of a number below 10^8, halved in parallel within one machine word."""
    fours = np.uint64(number // 10000 | number % 10000 << 32)
    high = fours * np.uint64(10486) >> np.uint64(20) & np.uint64(0x7F0000007F)
    twos = (fours - np.uint64(100) * high) << np.uint64(16) | high
    tens = twos * np.uint64(103) >> np.uint64(10) & np.uint64(0x000F000F000F000F)
    ones = twos - np.uint64(10) * tens
    return ones << np.uint64(8) | tens | np.uint64(0x3030303030303030)


@inline
def _write_number(text: Array, at: int, value: np.float32) -> int:
    """Write 7, 8 or, if it takes that to read the same float32 back, 16 decimals."""
    size = np.float32(-ZERO) if value == -np.inf else abs(value)
    text[at] = _MINUS
    at += int(value < 0)
    whole = int(size)
    fraction = np.float64(size) - whole
    digits = 1 if whole < 10 else 2 if whole < 100 else 8
    store8(text, at, _eight_digits(whole) >> np.uint64(64 - 8 * digits))
    at += digits
    if fraction == 0:
        return at
    text[at] = _POINT
    # From 1 up, float32 steps by more than 1e-7.
    decimals = 7 if whole else 8
    rounded = int(fraction * POWERS_OF_TEN[decimals] + 0.5)
    if whole or np.float32(rounded / 1e8) == size:
        store8(text, at + 1, _eight_digits(rounded * 10 if whole else rounded))
        return at + 1 + decimals
    rounded = int(fraction * 1e16 + 0.5)
    store8(text, at + 1, _eight_digits(rounded // 10**8))
    store8(text, at + 9, _eight_digits(rounded % 10**8))
    # Nine significant digits always identify a float32.
    return at + (11 if fraction >= 0.01 else 17)
