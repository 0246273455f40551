"""Python values as a `.t7` file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from threpl.core import exchange
from threpl.core.dtypes import BOOL, BYTE, Array
from threpl.core.errors import TensorError
from threpl.core.generator import STATE_BYTES
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.formats import t7
from threpl.formats.stream import Stream
from threpl.formats.t7.values import BooleanKey, Record, SavedFunction
from threpl.formats.t7.writer import Node, Writer

# The types that Torch7 lacks, and those that hold the same numbers.
STAND_INS = {"bool": "uint8", "uint16": "int32", "uint32": "int64", "uint64": "int64"}


def _tensor_of(array: Array) -> Tensor:
    """An array's elements, and none that lie between them, in a type that Torch7 has."""
    if array.dtype.name == "uint64" and array.max(initial=0) >= 2**63:
        raise ValueError("an array of uint64 holds numbers too large for a LongTensor")
    if array.dtype.name in STAND_INS and array.dtype != bool:  # whose cells already are such bytes
        array = array.astype(STAND_INS[array.dtype.name])
    elif not (array.flags.c_contiguous or array.flags.f_contiguous):
        array = array.copy()
    if array.size and array.dtype.isnative and not array.flags.writeable:  # `from_array` would copy it
        exchange.dtype_of(array)
        strides = tuple(abs(stride) // array.itemsize for stride in array.strides)
        return Tensor(Storage(array.ravel("K")), 0, array.shape, strides)
    return exchange.from_array(array)


class _Source:
    def __init__(self, writer: Writer, unwrap: Callable[[Any], Any]) -> None:
        self._writer, self._unwrap = writer, unwrap
        self._nodes: dict[int, tuple[Any, Node]] = {}  # holds each value, so that its id stays its own
        self._as_bytes: dict[Storage, Storage] = {}

    def _refuse(self, kind: type[Exception], problem: str, *key: Any) -> Exception:
        return kind(f"cannot save {self._writer.location(*key)}: {problem}")

    def plain(self, value: Any, *key: Any) -> Any:
        """Strings and numbers in the types that the writer knows. Torch7 has no 0-d tensor, so that is a number."""
        core = self._unwrap(value)
        if isinstance(core, Tensor) and not core.sizes:
            value = core.array.item()
        elif hasattr(type(core), "__array__") and getattr(core, "ndim", None) == 0:
            value = core.item()
        if value is None or type(value) in (bool, float, bytes):
            return value
        if isinstance(value, BooleanKey):
            return value.value
        if isinstance(value, str):
            try:
                return value.encode(errors="surrogateescape")
            except UnicodeEncodeError as error:
                raise self._refuse(ValueError, str(error), *key) from None
        if isinstance(value, int):
            if value.bit_length() > 1023 or float(value) != value:
                raise self._refuse(ValueError, "Lua's numbers are doubles, and no double equals this int", *key)
            return float(value)
        if isinstance(value, bytes | bytearray):
            return bytes(value)
        return float(value) if isinstance(value, float) else value

    def describe(self, value: Any) -> Node:
        if id(value) not in self._nodes:
            self._nodes[id(value)] = value, self._describe(value)
        return self._nodes[id(value)][1]

    def _describe(self, value: Any) -> Node:
        if isinstance(value, Record):
            name = value.class_name.encode(errors="surrogateescape")
            return Node(t7.INSTANCE, id(value), value, name, value.class_version, value._header)
        if isinstance(value, SavedFunction):
            return Node(t7.FUNCTION, id(value), value)
        if isinstance(value, Mapping | list | tuple):
            # Python has only one empty tuple, and shares other constant ones as it pleases.
            return Node(t7.TABLE, None if isinstance(value, tuple) else id(value), value)
        core = self._unwrap(value)
        if hasattr(type(core), "__array__"):
            core = self._from_array(core)
        if isinstance(core, Tensor):
            return Node(
                t7.INSTANCE, id(value), Tensor(self._storage(core.storage), core.offset, core.sizes, core.strides)
            )
        if isinstance(core, Storage):
            return Node(t7.INSTANCE, id(value), self._storage(core))
        raise self._refuse(TypeError, f"Lua has nothing like a {type(value).__name__}")

    def _from_array(self, value: Any) -> Tensor:
        if isinstance(value, np.ma.MaskedArray):
            raise self._refuse(TypeError, "a tensor has no mask: use filled()")
        try:
            return _tensor_of(np.asarray(value.detach() if hasattr(value, "detach") else value))
        except TensorError as error:
            raise self._refuse(TypeError, str(error)) from None
        except ValueError as error:
            raise self._refuse(ValueError, str(error)) from None

    def _storage(self, storage: Storage) -> Storage:
        """Torch7's masks are bytes."""
        if storage.dtype is not BOOL:
            return storage
        return self._as_bytes.setdefault(storage, Storage(storage.data.view(BYTE.numpy)))

    def items(self, table: Any) -> list[Any]:
        items: list[Any] = []
        for key, value in table.items() if isinstance(table, Mapping) else enumerate(table, 1):
            key = self.plain(key)
            if key is None or (type(key) is float and key != key):
                raise self._refuse(ValueError, f"{key} cannot be a key in Lua")
            if value is not None:
                items += key, self.plain(value, key)
        return items

    def fields(self, instance: Record, path: Iterable[Any]) -> list[Any] | None:
        return None if instance.class_name == "torch.Generator" else self.items(instance.fields)

    def code(self, function: SavedFunction) -> tuple[bytes, Any, bytes]:
        return function.code, self.plain(function.upvalues), b""

    def generator_state(self, generator: Record) -> Array:
        state = self._unwrap(generator.fields.get("state"))
        if not isinstance(state, Tensor) or state.dtype is not BYTE or state.count != STATE_BYTES:
            raise self._refuse(ValueError, f"the state of a torch.Generator is a tensor of {STATE_BYTES} bytes")
        return state.array.ravel()


def save(value: Any, stream: Stream, unwrap: Callable[[Any], Any] = lambda value: value) -> None:
    """`unwrap` gives the core's tensor or storage for one of the caller's, and anything else as it is."""
    writer = Writer(stream)
    source = _Source(writer, unwrap)
    try:
        for generator, _version in writer.write(source.plain(value), source, b"obj"):
            stream.write_array(BYTE, source.generator_state(generator))
    except TensorError as error:
        raise ValueError(f"cannot save: {error}") from None
