"""The addresses of NumPy's compiled loops and of its BLAS, which LuaJIT calls with no Python and no GIL.

Everything is read through NumPy's public C structures, and each loop is tried against NumPy before it is used.
"""

import ctypes
import os
from functools import cache
from typing import Any

import numpy as np
from numpy._core import _multiarray_umath  # type: ignore[attr-defined]

from threpl.core.dtypes import TORCH7_TYPES, Array

# The types between which Lua converts. `steps.lua` knows each by its place.
CONVERTED = ("bool", "uint8", "int8", "int16", "int32", "int64", "float32", "float64")
_POINTER = ctypes.c_void_p
_GET_ARRAY_FUNCTIONS = 365  # in NumPy 2's table of C functions
# The places in `PyArray_ArrFuncs`.
_PLACES = {"copyswapn": 23, "argmax": 26, "dot": 27, "fillwithscalar": 32, "stable_argsort": 38, "argmin": 46}
# How each build of NumPy names a routine, with the bits of its integers.
_BLAS_NAMES = (("scipy_cblas_{}64_", 64), ("cblas_{}64_", 64), ("cblas_{}$NEWLAPACK$ILP64", 64), ("cblas_{}", 32))


class _UFunc(ctypes.Structure):
    _fields_ = (
        ("head", ctypes.c_char * object.__basicsize__),
        *((name, ctypes.c_int) for name in ("nin", "nout", "nargs", "identity")),
        ("functions", ctypes.POINTER(_POINTER)),
        ("data", ctypes.POINTER(_POINTER)),
        ("ntypes", ctypes.c_int),
    )


def _agrees(ufunc: np.ufunc, types: str, function: int, data: int) -> bool:
    inputs = [(np.arange(1, 20) * 1.3 % (4 + i) + 1).astype(letter) for i, letter in enumerate(types[: ufunc.nin])]
    with np.errstate(all="ignore"):
        expected: Array = ufunc(*inputs)
    arrays = [*inputs, np.zeros(len(expected), types[-1])]
    words = ctypes.c_ssize_t * len(arrays)
    places, steps = words(*[x.ctypes.data for x in arrays]), words(*[x.itemsize for x in arrays])
    ctypes.PYFUNCTYPE(None, *[_POINTER] * 4)(function)(places, words(len(expected)), steps, data)
    return arrays[-1].tobytes() == expected.tobytes()


def untried_loop(ufunc: np.ufunc, types: str) -> tuple[int, int] | None:
    """A ufunc's inner loop for types such as `ff->f`, and the pointer that it takes last."""
    record = _UFunc.from_address(id(ufunc))
    if (record.nin, record.nout, record.ntypes) != (ufunc.nin, 1, ufunc.ntypes) or types not in ufunc.types:
        return None
    index = ufunc.types.index(types)
    function, data = record.functions[index], (record.data[index] if record.data else 0) or 0
    return (function, data) if function else None


@cache
def loop(ufunc: np.ufunc, types: str) -> tuple[int, int] | None:
    found = untried_loop(ufunc, types)
    return found if found and _agrees(ufunc, types, *found) else None


@cache
def _array_functions(dtype: np.dtype[Any]) -> Any:
    unwrap = ctypes.PYFUNCTYPE(ctypes.POINTER(_POINTER), ctypes.py_object, _POINTER)
    table = unwrap(("PyCapsule_GetPointer", ctypes.pythonapi))(_multiarray_umath._ARRAY_API, None)
    return ctypes.PYFUNCTYPE(ctypes.POINTER(_POINTER), ctypes.py_object)(table[_GET_ARRAY_FUNCTIONS])(dtype)


def are_shortcuts_on() -> bool:
    """Another major version of NumPy may lay its structures out differently."""
    return os.environ.get("THREPL_SHORTCUTS") != "0" and np.__version__.startswith("2.")


def allocator() -> dict[bytes, int | None]:
    """The addresses of Python's `malloc`, `realloc` and `free`. What Lua gets from these, Python can take over."""
    routines = {name: ctypes.pythonapi[f"PyMem_Raw{name.title()}"] for name in ("malloc", "realloc", "free")}
    return {name.encode(): ctypes.cast(routine, _POINTER).value for name, routine in routines.items()}


def array_function(name: str, code: int) -> int | None:
    return _array_functions(TORCH7_TYPES[code - 1].numpy)[_PLACES[name]]


def loop_of(name: str, code: int) -> tuple[int, ...]:
    """For a ufunc of two operands of one type."""
    letter = TORCH7_TYPES[code - 1].numpy.char
    return loop(getattr(np, name), f"{letter}{letter}->{letter}") or ()


@cache
def _blas_libraries() -> list[ctypes.CDLL]:
    """Elsewhere a library finds the symbols of those that it needs, but on Windows each must be asked by itself."""
    from pathlib import Path

    bundled = Path(np.__file__).parent.with_name("numpy.libs").glob("*openblas*.dll")
    return [ctypes.CDLL(str(path)) for path in (_multiarray_umath.__file__, *bundled)]


def blas(name: str) -> tuple[int, ...]:
    """The address of a CBLAS routine in the library that NumPy uses, and the bits of its integers; or nothing."""
    has_wide_integers = getattr(np.linalg._umath_linalg, "_ilp64", False)
    for pattern, bits in _BLAS_NAMES:
        for library in _blas_libraries():
            if hasattr(library, symbol := pattern.format(name)):
                return ctypes.cast(library[symbol], _POINTER).value or 0, 64 if has_wide_integers else bits
    return ()
