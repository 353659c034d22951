"""Products of float32 matrices, for kernels.

BLAS rounds a row differently according to the rows beside it and the number of threads. Here each
entry is summed in one fixed order, so a score never depends on what is scored with it.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from bursty.runtime.arrays import Array
from bursty.runtime.jit import inline, kernel

PANEL = 64
"""Columns are taken this many at a time, so a product's width must be a multiple of it."""
_ROWS = 4
_DEPTH = 128
"""So many rows of a panel stay in the processor's nearest cache."""
_LANES = ir.VectorType(ir.FloatType(), PANEL)


def _multiply_add(builder: Any, a: Any, b: Any, total: Any) -> None:
    shape = ir.FunctionType(_LANES, [_LANES] * 3)
    fused = cgutils.get_or_insert_function(builder.module, shape, f"llvm.fmuladd.v{PANEL}f32")
    builder.store(builder.call(fused, [a, b, builder.load(total)]), total)


def _load(builder: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, _LANES.as_pointer()), align=4)


def _tile(rows: int) -> Callable[..., None]:
    """`out[:rows, :PANEL] += left[:rows] @ panel`, with the sums held in registers."""

    def typer(_typing: Any, out: Any, left: Any, panel: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            def at(argument: int, *index: Any) -> Any:
                kind = signature.args[argument]
                array = context.make_array(kind)(context, builder, arguments[argument])
                places = [cgutils.intp_t(i) if isinstance(i, int) else i for i in index]
                return cgutils.get_item_pointer(context, builder, kind, array, places)

            sums = [
                cgutils.alloca_once_value(builder, _load(builder, at(0, row, 0)))
                for row in range(rows)
            ]
            shape = context.make_array(panel)(context, builder, arguments[2]).shape
            with cgutils.for_range(builder, builder.extract_value(shape, 0)) as loop:
                right = _load(builder, at(2, loop.index, 0))
                for row, total in enumerate(sums):
                    value = builder.load(at(1, row, loop.index))
                    first = builder.insert_element(_LANES(None), value, cgutils.int32_t(0))
                    zeros = ir.VectorType(cgutils.int32_t, PANEL)(None)
                    _multiply_add(
                        builder, builder.shuffle_vector(first, first, zeros), right, total
                    )
            for row, total in enumerate(sums):
                target = builder.bitcast(at(0, row, 0), _LANES.as_pointer())
                builder.store(builder.load(total), target, align=4)

        return numba.void(out, left, panel), generate

    return cast(Callable[..., None], intrinsic(typer))


_add_rows, _add_row = _tile(_ROWS), _tile(1)


@intrinsic  # type: ignore[untyped-decorator]
def _dot(_typing: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x, y = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        total = cgutils.alloca_once_value(builder, _LANES(None))
        steps = cgutils.intp_t(0), x.nitems, cgutils.intp_t(PANEL)
        with cgutils.for_range_slice(builder, *steps) as (i, _):
            left, right = (_load(builder, builder.gep(one.data, [i])) for one in (x, y))
            _multiply_add(builder, left, right, total)
        lanes, width = builder.load(total), PANEL
        while width := width // 2:
            places = ir.VectorType(cgutils.int32_t, width)
            halves = (places(list(range(start, start + width))) for start in (0, width))
            lanes = builder.fadd(*(builder.shuffle_vector(lanes, lanes, half) for half in halves))
        return builder.extract_element(lanes, cgutils.int32_t(0))

    return numba.float32(a, b), generate


@inline
def dot(a: Array, b: Array) -> np.float32:
    """Of two contiguous vectors, whose length is a multiple of PANEL."""
    return _dot(a, b)  # type: ignore[no-any-return]


@inline
def add_scaled(out: Array, scale: np.float32, vector: Array) -> None:
    for i in range(len(out)):
        out[i] += scale * vector[i]


def aligned_zeros(*shape: int) -> Array:
    """float32, starting on a cache line, since a load that straddles two takes twice as long."""
    size = int(np.prod(shape))
    spare = np.zeros(size + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size].reshape(shape)


def panels(matrix: Array) -> Array:
    """[columns / PANEL, rows, PANEL]: `matrix` as the right side of a product."""
    rows, columns = matrix.shape
    packed = aligned_zeros(columns // PANEL, rows, PANEL)
    packed[:] = matrix.reshape(rows, columns // PANEL, PANEL).transpose(1, 0, 2)
    return packed


@kernel
def add_product(out: Array, left: Array, right: Array) -> None:
    """`out += left @ matrix`, where `right` is `panels(matrix)`."""
    whole = len(left) - len(left) % _ROWS
    for panel in range(len(right)):
        for k in range(0, right.shape[1], _DEPTH):
            part = right[panel, k : k + _DEPTH]
            for row in range(0, whole, _ROWS):
                _add_rows(out[row:, panel * PANEL :], left[row:, k:], part)
            for row in range(whole, len(left)):
                _add_row(out[row:, panel * PANEL :], left[row:, k:], part)


def product(left: Array, right: Array) -> Array:
    """`left @ matrix`, where `right` is `panels(matrix)`."""
    out = aligned_zeros(len(left), len(right) * PANEL)
    add_product(out, left, right)
    return out
