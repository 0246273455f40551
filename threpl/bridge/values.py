"""Values crossing between Lua and Python. `lua/runtime/threpl/call.lua` is the other half."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np

from threpl.bridge.handles import Handles
from threpl.bridge.quirks import LuaTable, Opaque, is_wrapper
from threpl.core.dtypes import Array, Sizes
from threpl.core.errors import TensorError
from threpl.core.storage import Storage
from threpl.core.tensor import MAX_RANK, Tensor

UNINTERRUPTIBLE = True  # see interrupts.py

# A reply is a run of (tag, payload) pairs. Tags 1 to 3 stand for those arguments of the call, with
# their new description if they changed. No reply at all stands for the first argument, unchanged.
VALUE, TENSOR, STORAGE, NOTHING, FAILED = 0, -1, -2, -3, -4

_PLAIN = frozenset({type(None), bool, float, bytes})
_NUMBERS = frozenset({int, float})
_DEEPEST = 100


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 survive the trip back through `encode`."""
    return data.decode("utf-8", "surrogateescape")


def number_text(number: float) -> bytes:
    return b"%.14g" % number


def parse_number(numeral: bytes) -> float:
    """A string that Lua has already accepted as a number."""
    text = numeral.strip().decode("latin-1")
    try:
        return float(text)
    except ValueError:
        return float(int(text, 2)) if "0b" in text[:3].lower() else float.fromhex(text)


class Values:
    def __init__(self, lua: Any, handles: Handles) -> None:
        self._lua = lua
        self.handles = handles

    def connect(self, helpers: LuaTable) -> None:
        """Takes the Lua functions that call.lua offers."""
        self.helpers, self._receive, self._slice = helpers, helpers[b"receive"], helpers[b"slice"]

    def reply(self, value: object) -> tuple[int, object]:
        if type(value) in _PLAIN:
            return VALUE, value
        if type(value) is Tensor:
            return TENSOR, self.handles.describe_tensor(value)
        if type(value) is Storage:
            return STORAGE, self.handles.describe_storage(value)
        return VALUE, self.to_lua(value)

    def to_lua(self, value: object) -> Any:
        """Lists and dicts become tables. An object of no known type stays opaque."""
        if type(value) in _PLAIN:
            return value
        if type(value) is Tensor or type(value) is Storage:
            return self._receive(*self.reply(value))
        if isinstance(value, int):
            return value if -(2**63) <= value < 2**63 else float(value)
        if isinstance(value, str):
            return encode(value)
        if isinstance(value, np.ndarray):
            return self._lua.table_from(value.tolist(), recursive=value.ndim > 1)
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, list | tuple):
            return self._lua.table_from([self.to_lua(item) for item in value])
        if isinstance(value, dict):
            return self._lua.table_from({self.to_lua(k): self.to_lua(v) for k, v in value.items()})
        if is_wrapper(value):
            return value
        return partial(value) if callable(value) else Opaque(value)

    def from_token(self, kind: str, token: Any) -> Any:
        """The Python value of an argument. Tables and functions stay lupa's wrappers."""
        if kind.endswith("Tensor"):
            return self.handles.tensors[token]
        if kind.endswith("Storage"):
            return self.handles.storages[token]
        return token.value if type(token) is Opaque else token

    def from_lua(self, value: Any) -> Any:
        """The same for a value that did not come as an argument, such as a field of a table. It may be kept."""
        if type(value) in _PLAIN or type(value) is int:
            return value
        kind, token = self.helpers[b"classify"](value)
        return self.from_token(kind.decode(), token)

    def items(self, table: LuaTable) -> list[Any]:
        """The entries of a list, as lupa gives them. Every table that Python reads whole comes this way."""
        return self.joined(*self._slice(table, 1))

    def joined(self, rest: LuaTable, _count: int, *first: Any) -> list[Any]:
        """The same, for a list whose first slice has come already."""
        items = list(first)
        while rest:
            rest, _count, *more = self._slice(rest, len(items) + 1)
            items += more
        return items

    def entries(self, table: LuaTable) -> Iterator[tuple[Any, Any]]:
        flat = iter(self.items(self.helpers[b"entries"](table)))
        return zip(flat, flat)

    def sequence(self, table: LuaTable) -> list[Any]:
        return list(map(self.from_lua, self.items(table)))

    def texts(self, table: LuaTable) -> list[str]:
        return list(map(decode, self.items(table)))

    def copied(
        self, value: Any, leaf: Callable[[Any], Any], table: Callable[[dict[Any, Any]], Any], depth: int = 0
    ) -> Any:
        """What `table` makes of each table's entries, and `leaf` of any other value, with strings as text."""
        if not self.is_table(value):
            return decode(value) if type(value) is bytes else leaf(value)
        if depth > _DEEPEST:
            raise TensorError("tables are nested too deeply, or one contains itself")
        pairs = [[self.copied(self.from_lua(x), leaf, table, depth + 1) for x in pair] for pair in self.entries(value)]
        if not all(isinstance(key, Hashable) for key, _ in pairs):
            raise TensorError("a table or a tensor cannot be the key of a table here")
        return table(dict(pairs))

    def numbers(self, table: LuaTable) -> list[float]:
        numbers = self.items(table)
        if not _NUMBERS.issuperset(map(type, numbers)):
            numbers = [n if type(n) in _NUMBERS else self.helpers[b"tonumber"](n) for n in numbers]
            if None in numbers:
                place = numbers.index(None) + 1
                raise TensorError("invalid element (not a number): element at index {} is not a number", place)
        return numbers

    def nested_numbers(self, table: LuaTable) -> Array:
        """The doubles in nested tables, whose first entries give the shape."""
        sizes: list[int] = []
        level = table
        while self.is_table(level) and len(level):
            if len(sizes) == MAX_RANK:
                raise TensorError("invalid tensor definition: tables nested more than {} deep", MAX_RANK)
            sizes.append(len(level))
            level = level[1]
        if not sizes:
            return np.zeros(0)
        array = np.empty(sizes)
        for row, source in zip(array.reshape(-1, sizes[-1]), self._rows(table, tuple(sizes))):
            row[:] = self.numbers(source)
        return array

    def _rows(self, table: LuaTable, sizes: Sizes) -> Iterator[LuaTable]:
        if not self.is_table(table):
            raise TensorError("invalid tensor definition: tables and numbers are mixed at one level")
        if len(table) != sizes[0]:
            raise TensorError("invalid tensor sizes: one table has {} entries, another {}", sizes[0], len(table))
        if len(sizes) == 1:
            yield table
        else:
            for i in range(1, sizes[0] + 1):
                yield from self._rows(table[i], sizes[1:])

    def is_table(self, value: object) -> bool:
        return type(value) is type(self.helpers)
