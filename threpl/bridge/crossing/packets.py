"""The flat lists in which values cross. `lua/runtime/python/crossing.lua` describes them, and is the other half.

Neither direction recurses, so tables may contain themselves, and nest to any depth.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from threpl.bridge.quirks import LuaTable, Opaque
from threpl.bridge.values import Values, encode
from threpl.core.tensor import Tensor

NIL, FALSE, LIST, MAP, KEPT, PYTHON, FUNCTION, NONE = range(1, 9)
EXACT = 2**53  # beyond this, a double does not hold every whole number


class Tagged(NamedTuple):
    tag: int
    payload: Any


class Writer:
    """`convert` says what any object that is not a number, a string or None becomes: one of those, a core
    tensor, or a `Tagged`. The payload of LIST is a sequence, and that of MAP a mapping.
    """

    def __init__(self, convert: Callable[[object], object]) -> None:
        self._convert = convert
        self._items: list[object] = []
        self._tables: list[Tagged] = []
        self._places: dict[int, int] = {}

    def _add(self, value: object) -> None:
        kind = type(value)
        if isinstance(value, str):
            self._items.append(encode(value))
        elif kind is float or kind is bytes or value is True or (kind is int and -EXACT <= value <= EXACT):  # type: ignore[operator]
            self._items.append(value)
        elif value is None or value is False:
            self._items += False, NIL if value is None else FALSE, 0
        elif type(converted := self._convert(value)) is Tensor:
            self._items.append(converted)
        elif not isinstance(converted, Tagged):
            self._add(converted)
        elif converted.tag in (LIST, MAP):
            if id(converted.payload) not in self._places:
                self._tables.append(converted)
                self._places[id(converted.payload)] = len(self._tables)
            self._items += False, converted.tag, self._places[id(converted.payload)]
        else:
            self._items += False, *converted

    def _add_list(self, entries: Sequence[object]) -> None:
        for entry in entries:
            self._add(Tagged(NONE, 0) if entry is None else entry)

    def _add_map(self, entries: Mapping[object, object]) -> None:
        for key, entry in entries.items():
            if isinstance(key, float) and math.isnan(key):
                raise ValueError("NaN cannot be the key of a Lua table")
            self._add(Tagged(NONE, 0) if key is None else key)
            self._add(entry)

    def write(self, values: Sequence[object]) -> list[object]:
        self._items.append(len(values))
        for value in values:
            self._add(value)
        for tag, entries in self._tables:  # grows on the way
            self._items.append(len(entries))
            (self._add_list if tag == LIST else self._add_map)(entries)
        return self._items


def text_or_bytes(data: bytes) -> str | bytes:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


class Reader:
    """`convert` is given each core tensor and storage, and a `Tagged` for each KEPT and PYTHON."""

    def __init__(self, values: Values, convert: Callable[[Any], object]) -> None:
        self._values = values
        self._convert = convert
        self._items: Iterator[Any] = iter(())
        self._tables: list[Any] = []

    def _take(self) -> Any:
        item = next(self._items)
        kind = type(item)
        if kind is int:
            return item if -EXACT <= item <= EXACT else float(item)
        if kind is bytes:
            return text_or_bytes(item)
        if kind is float or item is True:
            return item
        if item is not False:
            return self._convert(self._values.from_lua(item))
        tag, payload = next(self._items), next(self._items)
        if tag in (LIST, MAP):
            if payload > len(self._tables):
                self._tables.append([] if tag == LIST else {})
            return self._tables[payload - 1]
        if tag in (NIL, FALSE):
            return None if tag == NIL else False
        return self._convert(Tagged(tag, payload.value if type(payload) is Opaque else payload))

    def _take_counted(self, each: int = 1) -> list[Any]:
        return [self._take() for _ in range(each * next(self._items))]

    def read(self, packet: LuaTable) -> list[Any]:
        self._items = iter(self._values.items(packet))
        values = self._take_counted()
        for table in self._tables:  # grows on the way
            if type(table) is list:
                table += self._take_counted()
            else:
                flat = self._take_counted(2)
                table.update(zip(flat[0::2], flat[1::2]))
        return values
