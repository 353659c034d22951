"""Operations on eight numbers at once, for rows too short for the compiler's own vector loops."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline

LANES = 8


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


@inline
def add_row(target: Array, at: int, source: Array, start: int, width: int, factor: Any) -> None:
    """Add `factor` times `width` float32 or int16 to as many float32. `width` is `padded`."""
    for done in range(0, width, LANES):
        _add_lanes(target, at + done, source, start + done, np.float32(factor))


@inline
def equal_lanes(array: Array, start: int, value: Any) -> np.uint64:
    """A bit for each of eight int32 from `array[start]` on, set if it equals `value`."""
    return np.uint64(_equal_lanes(array, start, np.int32(value)))


def _lanes_at(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    lanes = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.bitcast(first, lanes.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic  # type: ignore[untyped-decorator]
def _add_lanes(_typing: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        sums = _lanes_at(context, builder, target, *arguments[:2])
        terms = builder.load(_lanes_at(context, builder, source, *arguments[2:4]), align=1)
        if source.dtype != numba.float32:
            terms = builder.sitofp(terms, ir.VectorType(ir.FloatType(), LANES))
        terms = builder.fmul(terms, _spread(builder, arguments[4]))
        builder.store(builder.fadd(builder.load(sums, align=1), terms), sums, align=1)

    return numba.void(target, numba.int64, source, numba.int64, factor), generate


@intrinsic  # type: ignore[untyped-decorator]
def _equal_lanes(_typing: Any, array: Any, start: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        lanes = builder.load(_lanes_at(context, builder, array, *arguments[:2]), align=1)
        equal = builder.icmp_signed("==", lanes, _spread(builder, arguments[2]))
        return builder.bitcast(equal, ir.IntType(LANES))

    return numba.uint8(array, numba.int64, value), generate
