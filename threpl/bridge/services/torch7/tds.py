"""The contents of tds containers that workers share. Until then, Lua keeps them."""

import threading
from typing import Any

from threpl.bridge.context import Context
from threpl.bridge.quirks import LuaTable
from threpl.bridge.sharing import Shared, introduced

_BOOLEANS = {True: (True,), False: (False,)}  # as keys, a dict would take them for 1 and 0


class Store(Shared):
    """A Hash's entries; a Vec's, by position, with its length in `size`; or a counter, which is `size`."""

    def __init__(self, kind: str, number: int, size: int) -> None:
        super().__init__(kind, number)
        self.size = size
        self.entries: dict[Any, Any] = {}
        self.lock = threading.Lock()


def store(kind: str, number: int, size: int) -> Store:
    return Store(kind, number, size)


def fill(context: Context, shared: Store, plain: LuaTable) -> None:
    """From a table that has only numbers and strings."""
    shared.entries.update(context.values.entries(plain))


def get(context: Context, shared: Store, key: Any) -> tuple[object, ...]:
    value = shared.entries.get(_BOOLEANS[key] if type(key) is bool else key)
    context.sharing.catch_up()
    return introduced(value)


def put(context: Context, shared: Store, key: Any, value: Any) -> None:
    context.sharing.catch_up()
    key = _BOOLEANS[key] if type(key) is bool else key
    with shared.lock:
        if value is None:
            shared.entries.pop(key, None)
        else:
            shared.entries[key] = value
        if shared.kind == "Vec":
            shared.size = max(shared.size, int(key))


def size(context: Context, shared: Store) -> int:
    count = len(shared.entries) if shared.kind == "Hash" else shared.size
    context.sharing.catch_up()
    return count


def keys(context: Context, shared: Store) -> list[object]:
    """A shared key comes as a list."""
    found = [key[0] if type(key) is tuple else key for key in list(shared.entries)]
    context.sharing.catch_up()
    return [introduced(key) if isinstance(key, Shared) else key for key in found]


def resize(shared: Store, length: int) -> None:
    with shared.lock:
        for position in range(length + 1, shared.size + 1) if shared.entries else ():
            shared.entries.pop(position, None)
        shared.size = length


def increase(context: Context, shared: Store) -> int:
    """Gives the count before."""
    with shared.lock:
        before = shared.size
        shared.size += 1
    context.sharing.catch_up()
    return before
