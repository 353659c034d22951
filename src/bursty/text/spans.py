"""Cutting UTF-8 bytes at ASCII white space."""

from typing import NamedTuple

import numpy as np

from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel
from bursty.runtime.machine import load8, trailing_zeros

END_OF_TEXT = b"\xff"
"""Separates the texts of a batch; no UTF-8 holds this byte."""
BREAKS = (END_OF_TEXT, b"\n", b"\r")
"""Each of these bytes is a span of its own."""

_WORD, _BREAK = 1, 2
_BLANK = ord(" ")
_BLOCK = 64
PADDING = b" " * _BLOCK
"""Ends every buffer, so that kernels may read whole blocks and machine words."""


class Spans(NamedTuple):
    """Span i is `buffer[starts[i]:ends[i]]`."""

    buffer: Array
    starts: Array
    ends: Array

    def pick(self, which: Array | slice) -> "Spans":
        return Spans(
            self.buffer,
            np.ascontiguousarray(self.starts[which]),
            np.ascontiguousarray(self.ends[which]),
        )

    def equal_to(self, string: bytes) -> Array:
        """A mask."""
        rows = np.flatnonzero(self.ends - self.starts == len(string))
        for offset, byte in enumerate(string):
            rows = rows[self.buffer[self.starts[rows] + offset] == byte]
        mask = np.zeros(len(self.starts), bool)
        mask[rows] = True
        return mask


def concatenated(*parts: Spans) -> Spans:
    shifts = np.cumsum([0, *(len(part.buffer) for part in parts[:-1])])
    return Spans(
        np.frombuffer(b"".join(part.buffer.data for part in parts), np.uint8),
        np.concatenate([part.starts + shift for part, shift in zip(parts, shifts, strict=True)]),
        np.concatenate([part.ends + shift for part, shift in zip(parts, shifts, strict=True)]),
    )


def _byte_classes(separators: bytes) -> Array:
    classes = np.full(256, _WORD, np.uint8)
    classes[list(separators)] = 0
    classes[list(b"".join(BREAKS))] = _BREAK
    return classes


BLANKS = _byte_classes(b" \t")
"""What separates stored words and an ARPA file's fields."""
WHITE_SPACE = _byte_classes(bytes(code for code in range(128) if chr(code).isspace()))


def split(content: bytes, classes: Array = WHITE_SPACE) -> Spans:
    """The runs of bytes between separators, and the breaks among them."""
    buffer = np.frombuffer(content + PADDING, np.uint8)
    masks = np.empty((len(buffer) // _BLOCK, 2), np.uint64)
    count = _mark_edges(buffer, classes, masks)
    starts, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    _list_edges(masks, starts, ends)
    return Spans(buffer, starts, ends)


@inline
def word_end(buffer: Array, start: int) -> int:
    """The place of the first WHITE_SPACE from `start` on, in valid UTF-8 that is padded."""
    while True:
        # All white space is at most a blank, and such a byte is found eight at a time.
        eight = load8(buffer, start)
        low = (eight - np.uint64(0x2121212121212121)) & ~eight & np.uint64(0x8080808080808080)
        if not low:
            start += 8
            continue
        start += int(trailing_zeros(low)) >> 3
        if buffer[np.uint64(start)] == _BLANK or WHITE_SPACE[buffer[np.uint64(start)]] != _WORD:
            return start
        start += 1


@inline
def is_break(byte: int) -> bool:
    return byte != _BLANK and WHITE_SPACE[byte] == _BREAK


@kernel
def _mark_edges(buffer: Array, classes: Array, masks: Array) -> int:
    """Set a bit where each span starts and ends. Bit masks avoid a mispredicted branch a word."""
    one, top = np.uint64(1), np.uint64(63)
    low_bits, gather = np.uint64(0x0101010101010101), np.uint64(0x0102040810204080)
    block = np.empty(_BLOCK, np.uint8)
    word_before = break_before = np.uint64(0)
    count = 0
    for row in range(len(masks)):
        for i in range(_BLOCK):
            block[i] = classes[buffer[np.uint64(row * _BLOCK + i)]]
        words = breaks = np.uint64(0)
        for i in range(0, _BLOCK, 8):
            eight = load8(block, i)
            words |= ((eight & low_bits) * gather >> np.uint64(56)) << np.uint64(i)
            breaks |= ((eight >> one & low_bits) * gather >> np.uint64(56)) << np.uint64(i)
        after_word = words << one | word_before
        starts = words & ~after_word | breaks
        masks[row, 0] = starts
        masks[row, 1] = after_word & ~words | breaks << one | break_before
        word_before, break_before = words >> top, breaks >> top
        while starts:
            starts &= starts - one
            count += 1
    return count


@kernel
def _list_edges(masks: Array, starts: Array, ends: Array) -> None:
    one = np.uint64(1)
    started = ended = np.uint64(0)
    for row in range(len(masks)):
        start_bits, end_bits = masks[row, 0], masks[row, 1]
        while start_bits:
            starts[started] = row * _BLOCK + trailing_zeros(start_bits)
            start_bits &= start_bits - one
            started += one
        while end_bits:
            ends[ended] = row * _BLOCK + trailing_zeros(end_bits)
            end_bits &= end_bits - one
            ended += one
