"""Scoring one sentence in one compiled call, for callers that cannot batch.

Handing numba a model's nine arrays takes longer than scoring a sentence. So the kernel gets one
number, the address of a table of the arrays' addresses. No address leaves this file.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from numba import carray
from numba.core import cgutils
from numba.extending import intrinsic

from bursty.lm.ngram.backoff import SCRATCH, Backoff, Tables, score_tokens
from bursty.runtime.arrays import Array
from bursty.runtime.jit import brief_kernel, inline
from bursty.runtime.machine import pointer_to, prefetch
from bursty.text.interning import StringTable
from bursty.text.one_line import DECLINED, line_ids, scratch_needed
from bursty.text.vocabulary import Vocabulary

_N_ARRAYS = 9
_ON_STACK = 2048
"""int64 entries, which serve a line of 1,000 bytes."""


def sentence_scorer(vocabulary: Vocabulary, backoff: Backoff) -> Callable[[bytes], float | None]:
    """log10 p of a line of spaced tokens in UTF-8; None if `line_ids` declines it."""
    arrays = (*vocabulary.interner.table, *backoff.tables)
    places = np.array([(array.ctypes.data, len(array)) for array in arrays], np.int64)
    # The compiled entry point itself, which skips numba's look-up of the argument types.
    compiled = _score_line.compile((numba.int64, numba.typeof(b"")))  # type: ignore[attr-defined]
    scorer = partial(compiled, places.ctypes.data)
    vars(scorer)["keeps_alive"] = arrays, places
    return scorer


@intrinsic  # type: ignore[untyped-decorator]
def _stack_memory(_typing: Any) -> Any:
    """A pointer to _ON_STACK entries that last until the calling kernel returns."""

    def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        entries = cgutils.alloca_once(builder, context.get_value_type(numba.int64), _ON_STACK)
        return builder.bitcast(entries, cgutils.voidptr_t)

    return numba.types.voidptr(), generate


@brief_kernel
def _score_line(address: int, line: bytes) -> float | None:
    places = carray(pointer_to(address), (_N_ARRAYS, 2), np.int64)
    words = (
        carray(pointer_to(places[0, 0]), places[0, 1], np.uint64),
        carray(pointer_to(places[1, 0]), places[1, 1], np.uint8),
        carray(pointer_to(places[2, 0]), places[2, 1], np.int64),
    )
    tables = Tables(
        offsets=carray(pointer_to(places[3, 0]), places[3, 1], np.int64),
        starts=carray(pointer_to(places[4, 0]), places[4, 1], np.int32),
        words=carray(pointer_to(places[5, 0]), places[5, 1], np.int32),
        fences=carray(pointer_to(places[6, 0]), places[6, 1], np.int32),
        probabilities=carray(pointer_to(places[7, 0]), places[7, 1], np.float32),
        weights=carray(pointer_to(places[8, 0]), places[8, 1], np.float32),
    )
    spelt = np.frombuffer(line, np.uint8)
    needed = max(SCRATCH, scratch_needed(spelt)) + 2 * _room_for_tokens(spelt)
    memory = carray(_stack_memory(), _ON_STACK, np.int64)
    if needed > _ON_STACK:
        memory = np.empty(needed, np.int64)
    return _score_words(words, tables, spelt, memory)


@inline
def _room_for_tokens(line: Array) -> int:
    """The int64 entries that hold four bytes for each token of `line`, the markers included."""
    return len(line) // 4 + 2


@inline
def _score_words(words: StringTable, tables: Tables, line: Array, memory: Array) -> float | None:
    """`memory` is cut into ids, scores and scratch space."""
    tokens, scores = memory.view(np.int32), memory[_room_for_tokens(line) :].view(np.float32)
    scratch = memory[2 * _room_for_tokens(line) :]
    size = line_ids(words, line, scratch, tokens)
    if size == DECLINED:
        return None
    for word in tokens[:size]:
        prefetch(tables.starts, word)
        prefetch(tables.probabilities, word)
    score_tokens(tables, tokens[:size], scores, scratch)
    total = 0.0
    for score in scores[:size]:
        total += score
    return total
