"""The one place that sets numba's options, and the machine operations numba does not expose."""

import hashlib
import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.extending import intrinsic, is_jitted

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: log-probabilities include -inf. Threads come from bursty.parallel, hence nogil.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile `function` on first use, and keep the machine code on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _KernelCache(function)
    return cast(F, compiled)


def inline(function: F) -> F:
    """Compile a small allocation-free `function` into the kernels that call it."""
    # Without the runtime, passing an array costs no reference counting.
    return cast(F, numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function))


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, with a file per signature and per version of the code it calls.

    The stock cache serves stale code after an edit to a callee in another file, lets parallel
    jobs overwrite each other's signatures, and imports the whole compiler just to load.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        self._choose_file(sig, target_context.codegen())
        loaded = self._load_overload(sig, target_context)
        if loaded is None:
            _announce_compilation()
        return loaded

    def save_overload(self, sig: Any, data: Any) -> None:
        self._choose_file(sig, data.codegen)
        super().save_overload(sig, data)

    def _choose_file(self, sig: Any, codegen: Any) -> None:
        stamp = _source_stamp(self._py_func.__module__)
        key = hashlib.sha256(f"{stamp}{sig}{codegen.magic_tuple()}".encode()).hexdigest()[:16]
        name = f"{self._impl.filename_base}.{key}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, stamp)


@cache
def _source_stamp(module: str) -> str:
    """A digest of `module`, of the modules whose kernels it imports, and of this file."""
    members = vars(sys.modules[module])
    callees = {value.py_func.__module__ for value in members.values() if is_jitted(value)}
    digest = hashlib.sha256(Path(members["__file__"]).read_bytes())
    for callee in sorted((callees | {__name__}) - {module}):
        digest.update(_source_stamp(callee).encode())
    return digest.hexdigest()


@cache
def _announce_compilation() -> None:
    logging.getLogger("bursty").info("compiling for this machine; later runs skip this")


def _machine_operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


def _element(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> Any:
    """A pointer to `width` bits at `array[index]`, for the arguments (array, index, ...)."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], numba.int64)
    return builder.bitcast(builder.gep(array.data, [index]), ir.IntType(width).as_pointer())


@_machine_operation
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. An index out of range is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _element(context, builder, signature, arguments, 8)
        flag = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], shape)
        builder.call(function, [pointer, flag(0), flag(3), flag(1)])

    return numba.void(array, index), generate


@_machine_operation
def load8(_typing: Any, array: Any, index: Any) -> Any:
    """The eight bytes from `array[index]` on, as a uint64. The caller keeps them in range."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_element(context, builder, signature, arguments, 64), align=1)

    return numba.uint64(array, index), generate


@_machine_operation
def store8(_typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Write the uint64 `value` over the eight bytes from `array[index]` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _element(context, builder, signature, arguments, 64), align=1)

    return numba.void(array, index, numba.uint64), generate


@_machine_operation
def trailing_zeros(_typing: Any, value: Any) -> Any:
    """The place of the lowest set bit of a non-zero uint64."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return numba.int64(numba.uint64), generate


@_machine_operation
def count_below(_typing: Any, array: Any, index: Any, length: Any, value: Any) -> Any:
    """Of up to 16 int32 from `array[index]` on: how many are below `value`, and how many equal."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, mask_bits = ir.IntType(32), ir.IntType(16)
        lanes, flags = ir.VectorType(word, 16), ir.VectorType(ir.IntType(1), 16)

        def spread(place: int) -> Any:
            number = context.cast(builder, arguments[place], signature.args[place], numba.int32)
            first = builder.insert_element(lanes(None), number, word(0))
            return builder.shuffle_vector(first, first, lanes(None))

        inside = builder.icmp_signed("<", lanes([word(lane) for lane in range(16)]), spread(2))
        pointer = _element(context, builder, signature, arguments, 32)
        shape = ir.FunctionType(lanes, [pointer.type, word, flags, lanes])
        load = cgutils.get_or_insert_function(builder.module, shape, "llvm.masked.load.v16i32.p0")
        loaded = builder.call(load, [pointer, word(4), inside, lanes(None)])
        counts = []
        for relation in ("<", "=="):
            hits = builder.and_(builder.icmp_signed(relation, loaded, spread(3)), inside)
            count = builder.ctpop(builder.bitcast(hits, mask_bits))
            counts.append(builder.zext(count, ir.IntType(64)))
        return context.make_tuple(builder, signature.return_type, counts)

    return numba.types.UniTuple(numba.int64, 2)(array, index, length, value), generate
