"""The kinds of parameter: which Lua values each accepts, and what the core gets for them.

This is the one place where counting from 1 becomes counting from 0.
"""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from threpl.bridge.quirks import LuaTable
from threpl.bridge.values import Values, decode, number_text, parse_number
from threpl.core import indexing
from threpl.core.dtypes import (
    BY_NAME,
    BYTE,
    CUDA,
    CUDA_DOUBLE,
    CUDA_HALF,
    CUDA_INT,
    CUDA_LONG,
    INT,
    LONG,
    TORCH7_TYPES,
    Array,
    DType,
    Number,
)
from threpl.core.errors import TensorError
from threpl.core.memory import GPU
from threpl.core.storage import Storage, placed
from threpl.core.tensor import Tensor
from threpl.core.torch7 import pointwise, results, shapes
from threpl.core.torch7.subscripts import Subscript

# The names that call.lua gives to arguments, besides class names such as DoubleTensor.
NUMBERS = frozenset({"number", "numeral"})
STRINGS = frozenset({"string", "numeral", "number"})

Converter = Callable[[Any], Any]


class Kind(NamedTuple):
    label: str  # for messages; `{}` stands for its element type
    accepts: Callable[[Sequence[str], DType], bool]
    # Given the argument's kind, makes the function that converts its token.
    converter: Callable[[str, DType, Values], Converter]
    optional_in: tuple[str, ...] = ()  # the call styles in which it may be left out
    role: str = ""  # result, self, dim, generator or dtype: see calls.py
    takes_rest: bool = False
    result_type: DType | None = None  # its element type, where that differs from the operation's
    counts_from_one: bool = False  # for results that hold indices

    def label_for(self, dtype: DType) -> str:
        """A mask or a tensor of indices is in the memory of the operation's type."""
        return self.label.format(self.result_type.within(dtype.memory) if self.result_type else dtype)


def type_of(kind: str) -> DType | None:
    """Of a tensor or a storage."""
    return BY_NAME.get(kind.removesuffix("Tensor").removesuffix("Storage"))


def whole(number: Number) -> int:
    if -(2**63) <= number < 2**63:
        return int(number)
    raise TensorError("number {:g} out of range: a whole number is needed", number)


def index(number: Number) -> int:
    return whole(number) - 1


def position(number: Number) -> int:
    """An index that may also count back from the end, as -1 does."""
    value = whole(number)
    if value == 0:
        raise TensorError("index 0 is out of range (index out of bound): indices start at 1")
    return value - 1 if value > 0 else value


def _subscript(table: LuaTable, values: Values) -> Subscript:
    def bound(entry: Any) -> int:
        if type(entry) not in (int, float):
            entry = values.helpers[b"tonumber"](entry)
            if entry is None:
                raise TensorError("invalid index: each entry of x[{...}] must be a number or {first, last}")
        # Here Torch7 subtracts 1 first and truncates afterwards, which differs for fractions below 1.
        return position(entry if entry >= 1 else whole(entry - 1) + 1)

    subscript: list[int | tuple[int, int]] = []
    for i in range(1, len(table) + 1):
        entry = table[i]
        if values.is_table(entry):
            first, last = entry[1], entry[2]
            start = 0 if first is None else bound(first)
            subscript.append((start, bound(last) if last is not None else -1 if first is None else start))
        else:
            subscript.append(bound(entry))
    return subscript


def _arrays(table: LuaTable, dtype: DType, values: Values) -> list[Array]:
    items = values.sequence(table)
    if not items:
        raise TensorError("invalid arguments: the table of tensors is empty")
    for i, item in enumerate(items, 1):
        if not isinstance(item, Tensor) or item.dtype is not dtype:
            got = f"a {item.dtype}Tensor: use :{dtype.method}()" if isinstance(item, Tensor) else "no tensor"
            raise TensorError("invalid arguments: expected a {}Tensor at index {}, got {}", dtype, i, got)
    return [item.array for item in items]


def _type_named(_kind: str, _dtype: DType, values: Values) -> Converter:
    @functools.cache
    def convert(name: bytes | Number) -> DType:
        code = values.helpers[b"codes"][name]  # which has no Cuda type until a script requires cutorch
        if code is None:
            raise TensorError("<{}> is not a tensor type", decode(as_bytes(name)))
        return TORCH7_TYPES[code - 1]

    return convert


def _one_of(*labels: str) -> Callable[[Sequence[str], DType], bool]:
    return lambda kinds, dtype: kinds[0] in [label.format(dtype) for label in labels]


def _any_type(suffix: str) -> Callable[[Sequence[str], DType], bool]:
    return lambda kinds, _dtype: kinds[0].endswith(suffix)


def number_converter(kind: str, finish: Callable[[Number], Any]) -> Converter:
    if kind == "numeral":
        return lambda token: finish(parse_number(token))
    return finish


def _number(label: str, finish: Callable[[Number], Any], role: str = "") -> Kind:
    return Kind(label, _one_of(*NUMBERS), lambda kind, _d, _v: number_converter(kind, finish), role=role)


def _leading_integer(text: bytes) -> int:
    found = re.match(rb"\s*[-+]?\d{1,18}", text)
    return int(found[0]) if found else 0


def _accepts_cell(kinds: Sequence[str], dtype: DType) -> bool:
    return kinds[0] in (NUMBERS if dtype.is_float else STRINGS)


def _cell_converter(kind: str, dtype: DType, _values: Values) -> Converter:
    if kind == "string":
        return lambda token: dtype.cast(_leading_integer(token))
    return number_converter(kind, dtype.cast)


def _tensors(_kind: str, _dtype: DType, values: Values) -> Converter:
    return values.handles.tensors.__getitem__


def _tensor(own: DType | None = None, on_device: Sequence[DType] = (), **settings: Any) -> Kind:
    """`on_device` are the other types that it takes in an operation on Cuda tensors."""

    def accepts(kinds: Sequence[str], dtype: DType) -> bool:
        allowed = [own.within(dtype.memory) if own else dtype, *(on_device if dtype.memory is GPU else ())]
        return kinds[0] in [f"{other}Tensor" for other in allowed]

    return Kind("{}Tensor", accepts, _tensors, result_type=own, **settings)


def _host_tensor(own: DType, **settings: Any) -> Kind:
    return Kind(f"{own}Tensor", _one_of(f"{own}Tensor"), _tensors, result_type=own, **settings)


def _result(optional_in: tuple[str, ...], own: DType | None = None, counts_from_one: bool = False) -> Kind:
    """For years a CudaTensor was the only type on a GPU, so scripts also pass one to receive indices."""
    on_device = [CUDA] * counts_from_one
    return _tensor(own, on_device, optional_in=optional_in, role="result", counts_from_one=counts_from_one)


def _accepts_indices(kinds: Sequence[str], dtype: DType) -> bool:
    """cutorch also takes indices of the operation's own type."""
    allowed = (LONG, CUDA_LONG, CUDA, CUDA_INT, CUDA_DOUBLE, CUDA_HALF, dtype) if dtype.memory is GPU else (LONG,)
    return kinds[0] in [f"{other}Tensor" for other in allowed]


def _indices(_kind: str, dtype: DType, values: Values) -> Converter:
    tensors, wanted = values.handles.tensors, LONG.within(dtype.memory)

    def convert(token: Any) -> Array:
        indices = indexing.from_zero(tensors[token].array)
        return placed(indices, wanted) if wanted.memory.backend else indices

    return convert


def _mask(kind: str, dtype: DType, values: Values) -> Converter:
    tensors, wanted = values.handles.tensors, BYTE.within(dtype.memory)
    if type_of(kind) is not CUDA:
        return lambda token: pointwise.converted(tensors[token], wanted)
    return lambda token: results.store(shapes.empty(wanted), tensors[token].array != 0)


def _accepts_operand(kinds: Sequence[str], dtype: DType) -> bool:
    return kinds[0] == f"{dtype}Tensor" or (dtype is CUDA and kinds[0] in ("CudaByteTensor", "CudaLongTensor"))


def _operand(kind: str, dtype: DType, values: Values) -> Converter:
    tensors = values.handles.tensors
    return tensors.__getitem__ if type_of(kind) is dtype else lambda token: pointwise.converted(tensors[token], dtype)


def _derived(label: str, source: str, derive: Callable[[Any, DType, Values], Any]) -> Kind:
    def converter(kind: str, dtype: DType, values: Values) -> Converter:
        return lambda token: derive(values.from_token(kind, token), dtype, values)

    return Kind(label, _one_of(source), converter)


def _long_storage(finish: Callable[[Number], int]) -> Kind:
    def derive(storage: Storage, _dtype: DType, _values: Values) -> tuple[int, ...]:
        return tuple(map(finish, storage.data.tolist()))

    return _derived("LongStorage", "LongStorage", derive)


def _several(label: str, finish: Callable[[Number], int], or_storage: bool = False) -> Kind:
    """All the remaining arguments, as one tuple."""

    def accepts(kinds: Sequence[str], _dtype: DType) -> bool:
        return all(kind in NUMBERS for kind in kinds) or (or_storage and list(kinds) == ["LongStorage"])

    def converter(kind: str, dtype: DType, values: Values) -> Converter:
        if kind == "LongStorage":
            return _long_storage(finish).converter(kind, dtype, values)
        return number_converter(kind, finish)

    return Kind(label, accepts, converter, takes_rest=True)


def as_bytes(token: bytes | Number) -> bytes:
    return token if isinstance(token, bytes) else number_text(token)


def _string(finish: Callable[[bytes], Any], kinds: frozenset[str] = STRINGS) -> Kind:
    return Kind("string", _one_of(*kinds), lambda *_: lambda token: finish(as_bytes(token)))


def _unchanged(*_: object) -> Converter:
    return lambda token: token


def _storages(_kind: str, _dtype: DType, values: Values) -> Converter:
    return values.handles.storages.__getitem__


def option_kind(choices: str) -> Kind:
    """For a kind such as `U|L`. Only the first letter of the argument counts."""
    label = " or ".join(f"'{choice}'" for choice in choices.split("|"))

    def choose(text: bytes) -> str:
        if decode(text[:1]) not in choices.split("|"):
            raise TensorError("invalid arguments: expected {}, got '{}'", label, decode(text))
        return decode(text[:1])

    return _string(choose, frozenset({"string"}))._replace(label=label)


_CHANCES = "FloatTensor", "DoubleTensor", "CudaTensor", "CudaDoubleTensor"
_ALWAYS, _AS_FUNCTION = ("function", "method"), ("function",)

KINDS: dict[str, Kind] = {
    # Results: returned, and rebound if their geometry changed.
    "out": _result(_ALWAYS),
    "into": _result(_AS_FUNCTION),
    "target": _result(()),
    "outByte": _result(_ALWAYS, BYTE),
    "outIndices": _result(_ALWAYS, LONG, counts_from_one=True),
    "intoIndices": _result(_AS_FUNCTION, LONG, counts_from_one=True),
    "outPivots": _result(_ALWAYS, INT, counts_from_one=True),
    "targetStorage": Kind("{}Storage", _one_of("{}Storage"), _storages, role="result"),
    # The operand that a method works on in place, unless another is given.
    "self": _tensor(optional_in=("method",), role="self"),
    "Tensor": _tensor(),
    # The same, where scripts for early cutorch pass a mask or indices, which then were CudaTensors.
    "operand": Kind("{}Tensor", _accepts_operand, _operand),
    "mask": _tensor(BYTE, [BYTE, CUDA])._replace(converter=_mask),
    "state": _host_tensor(BYTE, optional_in=_ALWAYS, role="result"),
    "chances": Kind("FloatTensor or DoubleTensor", _one_of(*_CHANCES), _tensors),
    "AnyTensor": _tensor()._replace(label="tensor", accepts=_any_type("Tensor")),
    "indices": _tensor(LONG)._replace(accepts=_accepts_indices, converter=_indices),
    "Tensors": _derived("table of {}Tensors", "table", _arrays),
    "Storage": Kind("{}Storage", _one_of("{}Storage"), _storages),
    "AnyStorage": Kind("storage", _any_type("Storage"), _storages),
    "LongStorage": _long_storage(whole),
    "coordinates": _long_storage(position),
    "subscript": _derived("table", "table", lambda table, _dtype, values: _subscript(table, values)),
    "numbers": _derived("table", "table", lambda table, _dtype, values: values.numbers(table)),
    "nested": _derived("table", "table", lambda table, _dtype, values: values.nested_numbers(table)),
    "real": Kind("number", _one_of(*NUMBERS), lambda kind, dtype, _v: number_converter(kind, dtype.cast)),
    # The same, where Torch7's integer types also take any text: as the integer that it starts with, or else 0.
    "cell": Kind("number", _accepts_cell, _cell_converter),
    "number": _number("number", float),
    "int": _number("number", whole),
    "index": _number("number", index),
    "position": _number("number", position),
    "dim": _number("number", index, role="dim"),  # checked against the first tensor operand
    "sizes": _several("numbers or a LongStorage", whole, or_storage=True),
    "ints": _several("numbers", whole),
    "indexes": _several("numbers", index),
    "positions": _several("numbers", position),
    "bool": Kind("boolean", _one_of("boolean"), _unchanged),
    "bytes": _string(bytes),
    "path": _string(decode, frozenset({"string", "numeral"})),
    "typename": Kind("string", _one_of(*STRINGS), _type_named),
    "Generator": Kind("Generator", _one_of("Generator"), lambda *_: lambda token: token.value, _ALWAYS, "generator"),
    "Allocator": Kind("Allocator", _one_of("Allocator"), _unchanged, _ALWAYS),
    "dtype": Kind("", _one_of(), _unchanged, role="dtype"),
}
