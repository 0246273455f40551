"""What Lua can do to Python's objects. `lua/runtime/python/` asks for these by name.

Each takes the `Guest` and Lua's arguments, and gives the sequence of values that Lua receives.
"""

import contextlib
import importlib
import importlib.machinery
import importlib.util
import operator
import os
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from threpl.bridge.crossing import arrays
from threpl.bridge.crossing.link import Guest
from threpl.bridge.crossing.packets import LIST, MAP, Tagged
from threpl.bridge.values import encode

MAX_VALUES = 4000  # that fit on Lua's stack, with room to pass them on

Results = Sequence[object]


class Keywords(dict[str, object]):
    pass


def spread(result: object) -> Results:
    """A plain tuple is how Python returns several values."""
    return result if type(result) is tuple and len(result) <= MAX_VALUES else (result,)


def _call(_guest: Guest, function: Any, *arguments: Any) -> Results:
    if any(type(argument) is Keywords for argument in arguments[:-1]):
        raise TypeError("python.kw{...} must be the last argument")
    if arguments and type(arguments[-1]) is Keywords:
        return spread(function(*arguments[:-1], **arguments[-1]))
    return spread(function(*arguments))


def _named(table: object) -> dict[str, object]:
    if table is None or table == []:
        return {}
    if not isinstance(table, dict) or not all(isinstance(key, str) for key in table):
        raise TypeError("expected a table of named values, such as {axis = 0}")
    return table


def _subscript(key: object) -> object:
    return tuple(key) if type(key) is list else key


def _may_have_named_items(target: object, method: str) -> bool:
    return hasattr(type(target), method) and not isinstance(target, Sequence) and not arrays.is_exporter(target)


def _index(_guest: Guest, target: Any, key: Any) -> Results:
    """Lua cannot tell `x.name` from `x['name']`. A mapping's keys come first, and anything else's attributes."""
    key = _subscript(key)
    if isinstance(target, Mapping):
        return (target[key] if key in target else getattr(target, key, None) if isinstance(key, str) else None,)
    if not isinstance(key, str):
        return (target[key],)
    try:
        return (getattr(target, key),)
    except AttributeError:
        if _may_have_named_items(target, "__getitem__"):
            with contextlib.suppress(LookupError, TypeError, ValueError):
                return (target[key],)
        raise


def _assign(_guest: Guest, target: Any, key: Any, value: object) -> Results:
    has_items = _may_have_named_items(target, "__setitem__")
    if isinstance(key, str) and not isinstance(target, Mapping) and (hasattr(target, key) or not has_items):
        setattr(target, key, value)
    else:
        target[_subscript(key)] = value
    return ()


def _clear(guest: Guest, target: Any, key: Any, _nil: None) -> Results:
    if not isinstance(target, Mapping):
        return _assign(guest, target, key, None)
    if _subscript(key) in target:
        del target[_subscript(key)]  # type: ignore[attr-defined]
    return ()


def _import(_guest: Guest, name: str, script_folder: str | None = None) -> Results:
    top = name.partition(".")[0]
    importlib.invalidate_caches()  # the file may be newer than the prompt
    if top and top not in sys.modules and not importlib.util.find_spec(top):
        folders = (os.fsdecode(folder) for folder in (script_folder, os.getcwd()) if folder)
        sys.path += islice((f for f in folders if importlib.machinery.PathFinder.find_spec(top, [f])), 1)
    return (importlib.import_module(name),)


def _eval(guest: Guest, expression: str, variables: object) -> Results:
    return spread(eval(expression.strip(), guest.link.namespace | _named(variables)))


def _exec(guest: Guest, statements: str, variables: object) -> Results:
    guest.link.namespace.update(_named(variables))
    exec(compile(textwrap.dedent(statements), "<python.exec>", "exec"), guest.link.namespace)
    return ()


def _step(_guest: Guest, iterator: Iterator[object]) -> Results:
    for item in iterator:
        return (True, *spread(item))
    return (False,)


def _unpack(_guest: Guest, iterable: Any) -> Results:
    items = tuple(islice(iterable, MAX_VALUES + 1))
    if len(items) > MAX_VALUES:
        raise ValueError(f"more than {MAX_VALUES} values to unpack: use python.table")
    return items


def _table(_guest: Guest, source: Any) -> Results:
    if isinstance(source, Mapping):
        return (Tagged(MAP, source),)
    return (Tagged(LIST, source if isinstance(source, list) else list(source)),)


def _dict(table: Any) -> dict[object, object]:
    return dict(enumerate(table, 1)) if type(table) is list else dict(table)


_CASTS: dict[str, Callable[[Any], object]] = {
    "tuple": tuple,
    "dict": _dict,
    "float": float,
    "bytes": lambda text: encode(text) if isinstance(text, str) else text,
}


def _object(guest: Guest, value: object, cast: str | None = None) -> Results:
    return (guest.proxy(_CASTS[cast](value) if cast else value),)


def _equal(a: object, b: object) -> bool:
    """Arrays answer with an array, and are then equal only to themselves, as Torch's tensors are."""
    outcome = a is b or a == b
    return not hasattr(outcome, "__len__") and bool(outcome)


def _single(function: Callable[..., object]) -> Callable[..., Results]:
    return lambda _guest, *arguments: (function(*arguments),)


OPERATIONS: dict[str, Callable[..., Results]] = {
    **{"call": _call, "index": _index, "assign": _assign, "clear": _clear, "import": _import},
    **{"eval": _eval, "exec": _exec, "step": _step, "unpack": _unpack, "table": _table, "object": _object},
    **{name: _single(getattr(operator, name)) for name in ("add", "sub", "mul", "mod", "pow")},
    "div": _single(operator.truediv),
    "unm": _single(operator.neg),
    "eq": _single(_equal),
    "lt": _single(lambda a, b: bool(a < b)),
    "le": _single(lambda a, b: bool(a <= b)),
    "len": _single(len),
    "tostring": _single(str),
    "concat": _single(lambda a, b: b"".join(x if isinstance(x, bytes) else encode(str(x)) for x in (a, b))),
    "keywords": _single(lambda table: Keywords(_named(table))),
    "tensor": _single(lambda source: arrays.tensor_on(arrays.exported(source))),
    "iterate": lambda guest, source: (guest.proxy(iter(source)),),
    "numbered": _single(lambda source: enumerate(source, 1)),
    "entries": _single(lambda source: iter(source.items()) if isinstance(source, Mapping) else enumerate(source, 1)),
}
