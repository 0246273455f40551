"""Lua's tables, objects and functions, as Python sees them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from threpl.bridge.crossing.link import Link, Side

_CHUNK = 1000  # values that are fetched at once


class _Reference:
    """Keeps a value alive in Lua."""

    __slots__ = ("number", "side")

    def __init__(self, side: Side, number: int) -> None:
        self.side = side
        self.number = number

    def __del__(self) -> None:
        self.side.link.released.append(self.number)


def _ask(target: LuaObject, name: str, *arguments: object) -> list[Any]:
    return _reference(target).side.request(name, target, *arguments)


def _reference(target: LuaObject) -> _Reference:
    return object.__getattribute__(target, "__reference__")


def side_of(target: LuaObject) -> Side:
    return _reference(target).side


def reference_of(target: LuaObject, link: Link) -> int:
    """The number under which Lua keeps the value."""
    if _reference(target).side.link is not link:
        raise ValueError("this Lua object belongs to another session: only tensors and plain values can be shared")
    return _reference(target).number


def _survey(target: LuaObject) -> tuple[int, bool]:
    count, is_list = _ask(target, "survey")
    if count is None:
        raise TypeError(f"a Lua {_ask(target, 'type')[0]} has no entries")
    return count, is_list


def _listed(target: LuaObject, count: int) -> Iterator[Any]:
    for first in range(1, count + 1, _CHUNK):
        yield from _ask(target, "slice", first, min(first + _CHUNK - 1, count))


def _keys(target: LuaObject) -> list[Any]:
    count, is_list = _survey(target)
    return list(range(1, count + 1) if is_list else _listed(_ask(target, "keys")[0], count))


# A table has these unless it has a field of the same name.
_MAPPING_METHODS: dict[str, Callable[[LuaObject], list[Any]]] = {
    "keys": _keys,
    "values": lambda table: [table[key] for key in _keys(table)],
    "items": lambda table: [(key, table[key]) for key in _keys(table)],
}


def _method(target: LuaObject, name: str) -> Callable[..., Any]:
    def method(*arguments: object, **keywords: object) -> Any:
        return _reference(target).side.call("callMethod", (target, name, *arguments), keywords)

    method.__name__ = method.__qualname__ = name
    return method


class LuaObject:
    """A Lua table, object or function. Changes made through it are made in Lua.

    `t.name` and `t[key]` are its fields, with Lua's keys, so a list starts at `t[1]`. A function that comes from
    its class is a method: `model.forward(x)` is Lua's `model:forward(x)`, while `t["f"]` is always the bare function.
    A list iterates over its values, and any other table over its keys.
    """

    __slots__ = ("__reference__",)  # any ordinary name would hide a field of Lua's

    def __init__(self, side: Side, number: int) -> None:
        object.__setattr__(self, "__reference__", _Reference(side, number))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name.endswith("__"):  # Python's own protocols ask for these
            raise AttributeError(name)
        value, is_method = _ask(self, "attribute", name)
        if value is not None:
            return _method(self, name) if is_method else value
        if name in _MAPPING_METHODS and _ask(self, "survey")[0] is not None:
            return lambda: _MAPPING_METHODS[name](self)
        raise AttributeError(f"this Lua {_ask(self, 'type')[0]} has no field {name!r}", name=name, obj=self)

    def __getitem__(self, key: object) -> Any:
        if isinstance(key, slice):
            raise TypeError("a Lua table cannot be sliced: make a list of it first")
        value = next(iter(_ask(self, "get", key)), None)
        if value is None:
            raise KeyError("0: Lua's lists start at 1" if type(key) is int and key == 0 else key)
        return value

    def __setitem__(self, key: object, value: object) -> None:
        _ask(self, "set", key, value)

    def __delitem__(self, key: object) -> None:
        _ask(self, "set", key, None)

    __setattr__ = __setitem__
    __delattr__ = __delitem__

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        return _reference(self).side.call("call", (self, *arguments), keywords)

    def __len__(self) -> int:
        return _survey(self)[0]

    def __bool__(self) -> bool:
        return True  # as in Lua

    def __iter__(self) -> Iterator[Any]:
        count, is_list = _survey(self)
        return _listed(self, count) if is_list else iter(_keys(self))

    def __reversed__(self) -> Iterator[Any]:
        return reversed(list(self))

    def __eq__(self, other: object) -> bool:
        return _identity(self) == _identity(other) if isinstance(other, LuaObject) else NotImplemented

    def __hash__(self) -> int:
        return hash(_identity(self))

    def __dir__(self) -> list[str]:
        return sorted(set(_ask(self, "names")[0].split()))

    def __repr__(self) -> str:
        try:
            text = _ask(self, "show")[0]
        except RuntimeError:
            return "<Lua object that is out of reach>"
        return text if isinstance(text, str) else text.decode(errors="replace")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Lua object cannot be pickled or copied by Python: use its clone method, or torch.save")


def _identity(target: LuaObject) -> tuple[int, int]:
    return id(_reference(target).side.link), _reference(target).number
