"""Python values as a `.t7` file."""

import reprlib
import warnings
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
from threpl.formats.t7.values import GENERATOR, TIMER, BooleanKey, Record, SavedFunction
from threpl.formats.t7.writer import Node, Writer

_STEPS_SHOWN = 20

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


def _number(value: int) -> float:
    if value.bit_length() > 1023 or float(value) != value:
        raise ValueError("Lua's numbers are doubles, and no double equals this int")
    return float(value)


class _Source:
    def __init__(self, root: Any, unwrap: Callable[[Any], Any]) -> None:
        self._root, self._unwrap = root, unwrap
        self._nodes: dict[int, Node] = {}
        # By id: the value, which keeps the id its own; what holds it; and under which key.
        self._places: dict[int, tuple[Any, Any, Any]] = {}
        self._as_bytes: dict[Storage, Storage] = {}

    def _refusal(self, error: Exception, value: Any, *last: Any) -> Exception:
        """The same error, saying where the value is, or what it holds under a key."""
        steps = list(last)
        while value is not None and value is not self._root and id(value) in self._places and len(steps) < _STEPS_SHOWN:
            _, value, key = self._places[id(value)]
            steps.append(key)
        path = "".join(f"[{reprlib.repr(key)}]" for key in reversed(steps))
        kind = ValueError if isinstance(error, ValueError) else TypeError
        return kind(f"cannot save obj{'' if value is self._root else '...'}{path}: {error}")

    def plain(self, value: Any) -> Any:
        """Strings and numbers in the types that the writer knows. Torch7 has no 0-d tensor, so that is a number."""
        if value is None or type(value) in (bool, float, bytes):
            return value
        core = self._unwrap(value)
        if isinstance(core, Tensor) and not core.sizes:
            value = core.array.item()
        elif isinstance(core, BooleanKey):
            value = core.value
        elif hasattr(type(core), "__array__") and getattr(core, "ndim", None) == 0 and not np.ma.is_masked(core):
            value = core.item()
        if isinstance(value, str):
            return value.encode(errors="surrogateescape")
        if isinstance(value, int) and type(value) is not bool:
            return _number(value)
        if isinstance(value, bytes | bytearray):
            return bytes(value)
        return float(value) if isinstance(value, float) else value

    def describe(self, value: Any) -> Node:
        if id(value) not in self._nodes:
            self._places.setdefault(id(value), (value, None, "?"))
            try:
                self._nodes[id(value)] = self._describe(value)
            except (TypeError, ValueError, TensorError) as error:
                raise self._refusal(error, value) from None
        return self._nodes[id(value)]

    def _describe(self, value: Any) -> Node:
        if isinstance(value, Record):
            if value.class_name == GENERATOR:
                self.generator_state(value)
            name = value.class_name.encode(errors="surrogateescape")
            return Node(t7.INSTANCE, id(value), value, name, value.class_version, value._header)
        if isinstance(value, SavedFunction):
            return Node(t7.FUNCTION, id(value), value)
        if isinstance(value, Mapping | list | tuple):
            # Python shares equal tuples as it pleases, and Lua may change a table.
            return Node(t7.TABLE, None if isinstance(value, tuple) else id(value), value)
        core = self._unwrap(value)
        if isinstance(core, np.ma.MaskedArray):
            raise TypeError("a tensor has no mask: use filled()")
        if hasattr(type(core), "__array__"):
            core = _tensor_of(np.asarray(core.detach() if hasattr(core, "detach") else core))
        if isinstance(core, Tensor):
            core = Tensor(self._storage(core.storage), core.offset, core.sizes, core.strides)
        elif isinstance(core, Storage):
            core = self._storage(core)
        else:
            raise TypeError(f"Lua has no value like a {type(value).__name__}")
        return Node(t7.INSTANCE, id(value), core)

    def _storage(self, storage: Storage) -> Storage:
        """Torch7's masks are bytes."""
        if storage.dtype is not BOOL:
            return storage
        return self._as_bytes.setdefault(storage, Storage(storage.data.view(BYTE.numpy)))

    def items(self, table: Any) -> list[Any]:
        items: list[Any] = []
        pairs = table.fields if isinstance(table, Record) else table
        is_list = not isinstance(pairs, Mapping)
        for key, value in enumerate(pairs) if is_list else pairs.items():
            try:
                lua_key, value = key + 1 if is_list else self.plain(key), self.plain(value)
                if lua_key is None or (type(lua_key) is float and lua_key != lua_key):
                    raise ValueError(f"{key} cannot be a key in Lua")
            except ValueError as error:
                raise self._refusal(error, table, key) from None
            if value is not None:
                items += lua_key, value
            if type(value) not in (float, bytes):
                self._places.setdefault(id(value), (value, table, key))
        return items

    def fields(self, instance: Record, path: Iterable[Any]) -> list[Any] | None:
        return None if instance.class_name in (GENERATOR, TIMER) else self.items(instance)

    def code(self, function: SavedFunction) -> tuple[bytes, Any, bytes, bytes | None]:
        if not isinstance(function.upvalues, Mapping | list | tuple):
            raise self._refusal(TypeError("the upvalues of a SavedFunction are a list"), function)
        self._places.setdefault(id(function.upvalues), (function.upvalues, function, "upvalues"))
        return function.code, function.upvalues, b"", function._origin

    def generator_state(self, generator: Record) -> Array:
        state = self._unwrap(generator.fields.get("state"))
        if not isinstance(state, Tensor) or state.dtype is not BYTE or state.count != STATE_BYTES:
            raise ValueError(f"the state of a {GENERATOR} is a tensor of {STATE_BYTES} bytes")
        return state.array.ravel()


def save(value: Any, stream: Stream, unwrap: Callable[[Any], Any] = lambda value: value) -> None:
    """`unwrap` gives the core's tensor or storage for one of the caller's, and anything else as it is."""
    source, writer = _Source(value, unwrap), Writer(stream, in_memory=False)
    try:
        for record, _version in writer.write(source.plain(value), source):
            if record.class_name == GENERATOR:
                stream.write_array(BYTE, source.generator_state(record))
    except TensorError as error:
        raise ValueError(f"cannot save: {error}") from None
    if lapse := writer.lapse_of_trust():
        warnings.warn(lapse, stacklevel=3)
