"""A model behind one address, for kernels that score a sentence or a word a call.

Handing numba a model's nine arrays takes longer than such a kernel runs. So it gets one number,
the address of a table of the arrays' addresses.
"""

from typing import Any

import numba
import numpy as np
from numba import carray
from numba.core import cgutils
from numba.extending import intrinsic

from bursty.lm.ngram.backoff import Backoff, Tables
from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline_views
from bursty.runtime.machine import pointer_to
from bursty.text.interning import StringTable
from bursty.text.vocabulary import Vocabulary

_N_ARRAYS = 10
ON_STACK = 2048
"""int64 entries, which serve a line of 1,000 bytes."""


class Pinned:
    """`address` is good for as long as this object lives. `settings` are the kernel's own."""

    def __init__(self, vocabulary: Vocabulary, backoff: Backoff, *settings: int) -> None:
        self._arrays = (*vocabulary.interner.table, *backoff.tables, np.array(settings, np.int64))
        self._places = np.array([(each.ctypes.data, len(each)) for each in self._arrays], np.int64)
        self.address: int = self._places.ctypes.data


@inline_views
def pinned_at(address: int) -> tuple[StringTable, Tables, Array]:
    """The words, the model and the settings."""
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
    return words, tables, carray(pointer_to(places[9, 0]), places[9, 1], np.int64)


@intrinsic  # type: ignore[untyped-decorator]
def stack_memory(_typing: Any) -> Any:
    """A pointer to ON_STACK entries that last until the calling kernel returns."""

    def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        entries = cgutils.alloca_once(builder, context.get_value_type(numba.int64), ON_STACK)
        return builder.bitcast(entries, cgutils.voidptr_t)

    return numba.types.voidptr(), generate
