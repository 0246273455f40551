"""MATLAB's and NumPy's files, for `matio`, `mattorch` and `npy4th`."""

import contextlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from threpl.bridge.context import Context
from threpl.bridge.quirks import LuaTable
from threpl.bridge.services import Refusal
from threpl.core.dtypes import BY_NUMPY, Array
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes
from threpl.formats.atomic import replacing

_WIDER = {"b1": "u1", "u2": "i4", "u4": "i8", "u8": "i8"}  # for the types that Torch7 lacks


@contextlib.contextmanager
def _reading(path: str, kind: str) -> Iterator[Any]:
    with open(path, "rb") as file:
        try:
            yield file
        except NotImplementedError:
            raise Refusal(f"{path} is a MATLAB 7.3 file, which is HDF5: read it with require 'hdf5'") from None
        except (Refusal, MemoryError):
            raise
        except Exception as error:  # the libraries raise many kinds
            raise Refusal(f"cannot read {path} as a {kind} file: {error}") from None


def _tensor(array: Array) -> Tensor:
    code = array.dtype.str[1:]
    if (dtype := np.dtype(_WIDER.get(code, code))) not in BY_NUMPY:
        raise Refusal(f"a tensor cannot hold {array.dtype} values")
    return Tensor.adopt(np.array(array, dtype, order="C", ndmin=1)) if array.size else shapes.empty(BY_NUMPY[dtype])


def _from_matlab(value: Any, is_reversed: bool, has_strings: bool) -> Any:
    if hasattr(value, "toarray"):
        value = value.toarray()
    if value.dtype.names:
        records = [
            {name: _from_matlab(record[name], is_reversed, has_strings) for name in value.dtype.names}
            for record in value.ravel("F")
        ]
        return records[0] if len(records) == 1 else records
    if value.dtype.kind == "O":
        return [_from_matlab(np.asarray(cell), is_reversed, has_strings) for cell in value.ravel("F")]
    if value.dtype.kind == "U":
        lines = value.ravel().tolist() or [""]
        if has_strings:
            return "\n".join(lines)
        value = np.array([[ord(letter) for letter in line] for line in lines]).astype(np.int8)
    return _tensor(value.T if is_reversed else value)


def load_mat(path: str, is_reversed: bool, has_strings: bool, *names: str) -> dict[str, Any]:
    from scipy.io import loadmat

    with _reading(path, "MATLAB") as file:
        found = loadmat(file, variable_names=names or None)
        return {k: _from_matlab(v, is_reversed, has_strings) for k, v in found.items() if not k.startswith("__")}


def _structure(fields: dict[Any, Any]) -> dict[str, Any]:
    if not all(type(key) is str for key in fields):
        raise Refusal("only a table with string keys can be saved in a MATLAB file")
    return fields


def _for_matlab(is_reversed: bool, value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.array.T if is_reversed else value.array
    if not isinstance(value, int | float):
        raise Refusal("only tensors, numbers, strings, booleans and tables of them can be saved in a MATLAB file")
    return value if isinstance(value, bool) else float(value)


def save_mat(context: Context, path: str, variables: LuaTable, is_reversed: bool, compresses: bool) -> None:
    from scipy.io import savemat

    contents = context.values.copied(variables, partial(_for_matlab, is_reversed), _structure)
    if hidden := [name for name in contents if not name[:1].isalpha()]:
        raise Refusal(f"the name of a MATLAB variable must start with a letter, but one is '{hidden[0]}'")
    with replacing(path) as file:
        savemat(file, contents, long_field_names=True, do_compression=compresses, oned_as="column")


def load_numpy(path: str) -> Tensor | dict[str, Tensor]:
    with _reading(path, "NumPy") as file:
        found = np.load(file)
        return _tensor(found) if isinstance(found, np.ndarray) else {name: _tensor(found[name]) for name in found}


def save_numpy(path: str, x: Array) -> None:
    with replacing(path) as file:
        np.save(file, x)
