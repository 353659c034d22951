"""Kernels as methods of Python classes, for calls so brief that a Python frame would double them.

Such a kernel gets `self` and one argument as addresses, and works on them through CPython's own
functions, under their rules for references. It holds the interpreter's lock throughout.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from numba import float64, intc, intp, void
from numba.core.types import ExternalFunction

_function: Any = ExternalFunction
new_float = _function("PyFloat_FromDouble", intp(float64))
new_int = _function("PyLong_FromSsize_t", intp(intp))
new_bytes = _function("PyBytes_FromStringAndSize", intp(intp, intp))
new_tuple = _function("PyTuple_New", intp(intp))
new_instance = _function("PyType_GenericAlloc", intp(intp, intp))
get_item = _function("PyTuple_GetItem", intp(intp, intp))
give_item = _function("PyTuple_SetItem", intc(intp, intp, intp))
bytes_address = _function("PyBytes_AsString", intp(intp))
bytes_size = _function("PyBytes_Size", intp(intp))
utf8_address = _function("PyUnicode_AsUTF8AndSize", intp(intp, intp))
add_reference = _function("Py_IncRef", void(intp))
drop_reference = _function("Py_DecRef", void(intp))
clear_error = _function("PyErr_Clear", void())
call = _function("PyObject_Vectorcall", intp(intp, intp, intp, intp))

_ONE_ARGUMENT = 0x0008  # METH_O


class _Definition(ctypes.Structure):
    """PyMethodDef."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_definitions: list[_Definition] = []
"""CPython keeps pointers to these."""


def install(owner: type, name: str, compiled: Callable[[int, int], int], doc: str) -> None:
    """Make a `method_kernel` the method `name` of `owner`."""
    result = compiled.get_compile_result(intp(intp, intp))  # type: ignore[attr-defined]
    address = result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name)
    _definitions.append(_Definition(name.encode(), address, _ONE_ARGUMENT, doc.encode()))
    shape = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.POINTER(_Definition))
    new_method: Any = shape(("PyDescr_NewMethod", ctypes.pythonapi))
    setattr(owner, name, new_method(owner, _definitions[-1]))
