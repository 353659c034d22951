"""The one place that sets numba's options."""

import hashlib
import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.extending import is_jitted

from bursty.runtime import machine

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: log-probabilities include -inf. Threads come from parallel.py, hence nogil.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile `function` on first use, and keep the machine code on disk."""
    return _cached(function, _OPTIONS)


def brief_kernel(function: F) -> F:
    """A kernel so short that releasing the interpreter's lock would slow it."""
    return _cached(function, _OPTIONS | {"nogil": False})


def _cached(function: F, options: dict[str, object]) -> F:
    compiled = numba.njit(**options)(function)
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
    """A digest of `module`, of the modules whose kernels it imports, and of the foundations."""
    members = vars(sys.modules[module])
    callees = {value.py_func.__module__ for value in members.values() if is_jitted(value)}
    files = members["__file__"], machine.__file__, __file__
    digest = hashlib.sha256(b"".join(Path(file).read_bytes() for file in files))
    for callee in sorted(callees - {module}):
        digest.update(_source_stamp(callee).encode())
    return digest.hexdigest()


@cache
def _announce_compilation() -> None:
    logging.getLogger("bursty").info("compiling for this machine; later runs skip this")
