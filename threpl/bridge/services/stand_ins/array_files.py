"""MATLAB's and NumPy's files, for `matio`, `mattorch` and `npy4th`."""

import contextlib
import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from threpl.bridge.context import Context
from threpl.bridge.crossing import arrays
from threpl.bridge.quirks import LuaTable
from threpl.bridge.services import Refusal
from threpl.core.dtypes import Array
from threpl.core.errors import TensorError
from threpl.core.tensor import Tensor
from threpl.formats.arrays import numpy_files
from threpl.formats.arrays.matlab import files as matlab
from threpl.formats.arrays.matlab.values import Cells, Structs, Text, Value
from threpl.formats.arrays.stored import Stored
from threpl.formats.atomic import replacing
from threpl.formats.t7.values import FormatError


class _Unfit(Exception):
    """Says what an array holds that no tensor can."""


@contextlib.contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise Refusal(f"cannot read {path}: {error}") from None


def _tensor(array: Array) -> Tensor:
    try:
        return arrays.tensor_on(np.require(array, array.dtype.newbyteorder("="), ["C", "W"]))
    except TensorError as error:
        raise _Unfit(f"{array.dtype.name} values ({error.render(1)})") from None


def _elements(stored: Stored) -> Array:
    if stored.type_name.startswith("complex"):
        raise _Unfit("complex numbers")
    if stored.read is None:
        raise _Unfit(stored.problem)
    return stored.read()


def _lines(text: Text) -> list[bytes]:
    """In UTF-8. MATLAB's characters are UTF-16's, so two of them may make one."""
    rows = np.moveaxis(np.atleast_2d(text.codes), 1, -1)
    lines = ("".join(map(chr, rows[place].tolist())) for place in np.ndindex(rows.shape[:-1]))
    return [line.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode() for line in lines]


def _characters(text: Text) -> Array:
    """Where UTF-8 makes some lines longer, the others end in spaces, as in MATLAB."""
    if text.codes.max(initial=0) < 128:
        return text.codes.astype(np.int8)
    lines, sizes = _lines(text), np.atleast_2d(text.codes).shape
    width = max(map(len, lines))
    flat = np.frombuffer(b"".join(line.ljust(width) for line in lines), np.int8)
    return np.moveaxis(flat.reshape(sizes[0], *sizes[2:], width), -1, 1)


class _Conversion:
    """MATLAB's values as Lua's. What cannot be had is nil, and is noted in `left`."""

    def __init__(self, is_reversed: bool, has_strings: bool) -> None:
        self._is_reversed, self._has_strings = is_reversed, has_strings
        self.left: list[str] = []

    def _ordered(self, array: Array) -> Array:
        return array.T if self._is_reversed else array

    def _structs(self, name: str, value: Structs) -> Any:
        tables = [{k: self.of(f"{name}.{k}", item) for k, item in record.items()} for record in value.records]
        if len(tables) < 2:
            return tables[0] if tables else {}
        return self._ordered(np.array(tables, object).reshape(value.sizes, order="F")).tolist()

    def of(self, name: str, value: Value) -> Any:
        if isinstance(value, Structs):
            return self._structs(name, value)
        if isinstance(value, Cells):
            return [self.of(f"{name}{{{i}}}", item) for i, item in enumerate(value.items, 1)]
        if isinstance(value, Text):
            return b"\n".join(_lines(value)) if self._has_strings else _tensor(self._ordered(_characters(value)))
        try:
            return _tensor(self._ordered(_elements(value)))
        except _Unfit as unfit:
            self.left.append(f"{name}, since Torch7 has nothing for {unfit}")
            return None


def load_mat(path: str, is_reversed: bool, has_strings: bool, *names: str) -> tuple[dict[str, Any], list[str]]:
    """The variables, and a line for each thing that is not among them."""
    conversion = _Conversion(is_reversed, has_strings)
    variables = {}
    with _reading(path), matlab.variables(path, names) as found:
        for name, value in found.items():
            variables[name] = conversion.of(name, value)
            if name in names and variables[name] is None:
                raise Refusal(f"cannot read from {path} the variable {conversion.left[-1]}")
    missing = [f"Could not find variable with name: {name} in file: {path}" for name in names if name not in found]
    return variables, [f"warning: {path} is loaded without {what}" for what in dict.fromkeys(conversion.left)] + missing


def _structure(fields: dict[Any, Any]) -> dict[str, Any]:
    if not all(type(key) is str for key in fields):
        raise Refusal("only a table with string keys can be saved in a MATLAB file")
    if hidden := [name for name in fields if not name[:1].isalpha()]:  # SciPy would leave it out
        raise Refusal(f"the name of a MATLAB variable or field must start with a letter, but one is '{hidden[0]}'")
    return fields


def _for_matlab(is_reversed: bool, value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.array.T if is_reversed else value.array
    if not isinstance(value, int | float):
        raise Refusal("only tensors, numbers, strings, booleans and tables of them can be saved in a MATLAB file")
    return value if isinstance(value, bool) else float(value)


def save_mat(context: Context, path: str, variables: LuaTable, is_reversed: bool, compresses: bool) -> None:
    contents = context.values.copied(variables, partial(_for_matlab, is_reversed), _structure)
    try:
        with replacing(path) as file:
            matlab.write(file, contents, compresses)
    except ValueError as error:
        raise Refusal(f"cannot write {path}: {error}") from None


def _numpy_tensor(stored: Stored) -> Tensor:
    try:
        return _tensor(_elements(stored))
    except _Unfit as unfit:
        raise FormatError(f"Torch7 has nothing for {unfit}" + f", as in {stored.name}" * bool(stored.name)) from None


def load_numpy(path: str) -> Tensor | dict[str, Tensor]:
    with _reading(path), open(path, "rb") as file:
        head, size = file.peek(8), os.fstat(file.fileno()).st_size
        if head.startswith(numpy_files.NPY):
            return _numpy_tensor(*numpy_files.list_npy(file, size))
        if head.startswith(numpy_files.NPZ):
            return {stored.name: _numpy_tensor(stored) for stored in numpy_files.list_npz(file, size)}
        raise FormatError("it is not a NumPy file")


def save_numpy(path: str, x: Array) -> None:
    with replacing(path) as file:
        numpy_files.write_npy(file, {"": x})
