"""The contents of tds containers that workers share. Until then, Lua keeps them."""

import threading
from typing import Any

from threpl.bridge.context import Context
from threpl.bridge.quirks import LuaTable

_BOOLEANS = {True: (True,), False: (False,)}  # as keys, a dict would take them for 1 and 0


class Store:
    """A Hash's entries; a Vec's, by position, with its length in `size`; or a counter, which is `size`."""

    def __init__(self, kind: str, size: int) -> None:
        self.kind, self.size = kind, size
        self.entries: dict[Any, Any] = {}
        self.lock = threading.Lock()


def store(kind: str, size: int) -> Store:
    return Store(kind, size)


def identify(shared: Store) -> tuple[str, int]:
    return shared.kind, id(shared)


def fill(context: Context, shared: Store, plain: LuaTable) -> None:
    """From a table that has only numbers and strings."""
    shared.entries.update(context.values.entries(plain))


def get(shared: Store, key: Any) -> object:
    return (shared.entries.get(_BOOLEANS[key] if type(key) is bool else key),)


def put(context: Context, shared: Store, key: Any, value: Any) -> None:
    context.values.handles.claim()
    key = _BOOLEANS[key] if type(key) is bool else key
    with shared.lock:
        if value is None:
            shared.entries.pop(key, None)
        else:
            shared.entries[key] = value
        if shared.kind == "Vec":
            shared.size = max(shared.size, int(key))


def size(shared: Store) -> int:
    return len(shared.entries) if shared.kind == "Hash" else shared.size


def keys(shared: Store) -> list[Any]:
    return [key[0] if type(key) is tuple else key for key in list(shared.entries)]


def resize(shared: Store, length: int) -> None:
    with shared.lock:
        for position in range(length + 1, shared.size + 1 if shared.entries else 0):
            shared.entries.pop(position, None)
        shared.size = length


def increase(shared: Store) -> int:
    """Gives the count before."""
    with shared.lock:
        shared.size += 1
        return shared.size - 1
