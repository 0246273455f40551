"""Version 7.3, which is HDF5 with the dimensions reversed, and with each variable's class as an attribute."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from threpl import extras
from threpl.core.dtypes import Array
from threpl.formats.arrays import hdf5_files
from threpl.formats.arrays.matlab.values import Cells, Structs, Text, Value, function_handle, numbers, opaque
from threpl.formats.arrays.stored import damaged

_TYPES = {"double": "float64", "single": "float32", "logical": "bool", "canonical empty": "float64"}
_TYPES |= {name: name for sign in ("", "u") for bits in (8, 16, 32, 64) for name in [f"{sign}int{bits}"]}
_COMPLEX = ("real", "imag")


def _class(item: Any) -> str:
    name = item.attrs.get("MATLAB_class", "")
    return name.decode(errors="replace") if isinstance(name, bytes) else str(name)


def _dtype(class_name: str, stored: np.dtype[Any]) -> np.dtype[Any]:
    dtype = np.dtype(_TYPES[class_name])
    return np.result_type(dtype, np.complex64) if stored.names == _COMPLEX else dtype


def _elements(dataset: Any, dtype: np.dtype[Any]) -> Array:
    with damaged():
        array = hdf5_files.elements(dataset).T
        if array.dtype.names != _COMPLEX:
            return array.astype(dtype, copy=False)
        result = array["real"].astype(dtype)
        result.imag = array["imag"]
        return result


def _empty(dataset: Any, class_name: str) -> Value:
    """Its elements are its sizes."""
    sizes = tuple(hdf5_files.elements(dataset).ravel().tolist())
    if prod(sizes):
        raise ValueError(f"an empty array of sizes {sizes}")
    if class_name == "char":
        return Text(np.zeros(sizes, np.uint32))
    if class_name in ("cell", "struct"):
        return Cells([]) if class_name == "cell" else Structs(sizes, [])
    dtype = np.dtype(_TYPES[class_name])
    return numbers(dtype, sizes, lambda: np.zeros(sizes, dtype))


def _sparse(group: Any, class_name: str) -> Value:
    sizes = int(group.attrs["MATLAB_sparse"]), len(group["jc"]) - 1
    dtype = _dtype(class_name, group["data"].dtype if "data" in group else np.dtype(float))

    def read() -> Array:
        dense = np.zeros(sizes, dtype)
        with damaged():
            if "data" in group:  # a matrix of zeros has none
                columns = np.repeat(np.arange(sizes[1]), np.diff(group["jc"][()].astype(np.int64)))
                dense[group["ir"][: len(columns)], columns] = _elements(group["data"], dtype)[: len(columns)]
        return dense

    return numbers(dtype, sizes, read)


def _referred(dataset: Any) -> list[Value]:
    return [_value(dataset.file[reference]) for reference in hdf5_files.elements(dataset).ravel()]


def _structs(group: Any) -> Structs:
    """In an array of structs, each field is an array of references, which unlike a cell has no class."""
    order = [letters.tobytes().decode() for letters in group.attrs.get("MATLAB_fields", ())]
    fields = {name: group[name] for name in order or group}
    first = next(iter(fields.values()), None)
    if first is None or _class(first) or getattr(first, "dtype", None) != extras.need("h5py").ref_dtype:
        return Structs((1, 1), [{name: _value(item) for name, item in fields.items()}])
    records = zip(*map(_referred, fields.values()), strict=True)
    return Structs(first.shape[::-1], [dict(zip(fields, record)) for record in records])


def _value(item: Any) -> Value:
    class_name = _class(item)
    if class_name == "function_handle":
        return function_handle()
    if isinstance(item, extras.need("h5py").Group):
        return _sparse(item, class_name) if "MATLAB_sparse" in item.attrs else _structs(item)
    plain = hdf5_files.stored("", item)
    if item.external or item.is_virtual or not class_name:
        read = plain.read
        return plain._replace(sizes=plain.sizes[::-1], read=read and (lambda: read().T))
    if class_name not in (*_TYPES, "char", "cell", "struct"):
        return opaque(class_name)
    if item.attrs.get("MATLAB_empty"):
        return _empty(item, class_name)
    if class_name == "cell":
        return Cells(_referred(item))
    if class_name == "struct":  # with no fields
        return Structs((1, 1), [{}])
    if class_name == "char":
        return Text(_elements(item, np.dtype(np.uint32)))
    dtype = _dtype(class_name, item.dtype)
    return numbers(dtype, plain.sizes[::-1], lambda: _elements(item, dtype))


def variables(top: Any, names: Sequence[str]) -> dict[str, Value]:
    """The groups whose names start with # hold what cells and objects refer to."""
    with damaged():
        return {name: _value(top[name]) for name in top if not name.startswith("#") and (not names or name in names)}
