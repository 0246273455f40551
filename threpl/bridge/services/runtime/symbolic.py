"""Values crossing between `require 'symbolic'` and `threpl.symbolic`.

`lua/runtime/symbolic/crossing.lua` is the other half.
"""

from typing import Any

import numpy as np

from threpl.bridge.context import Context
from threpl.bridge.quirks import LuaFunction, Opaque, is_wrapper
from threpl.bridge.services import Refusal
from threpl.bridge.services.runtime import symbolic_forms
from threpl.bridge.values import encode
from threpl.core.dtypes import BY_NUMPY, Array
from threpl.core.errors import TensorError
from threpl.core.storage import Storage
from threpl.core.tensor import MAX_RANK, Tensor
from threpl.symbolic.graph import Variable, foreign_place
from threpl.symbolic.types import Untyped, config


def _table(entries: dict[Any, Any]) -> list[Any] | dict[Any, Any]:
    """A list, in which nil may leave a few holes, or else a dict."""
    if not all(isinstance(key, Variable | str | int) for key in entries):
        raise Refusal("the keys of a table should be variables, names or positions")
    if all(type(key) is int and 0 < key <= len(entries) + MAX_RANK for key in entries):
        return [entries.get(i + 1) for i in range(max(entries, default=0))]
    return entries


def _from_lua(value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.array.view(Untyped)
    if is_wrapper(value):
        raise Refusal("expected a symbolic variable, a tensor, a number or a table of those")
    return value.data.tolist() if isinstance(value, Storage) else value  # sizes


def _tensor(array: Array) -> Tensor:
    if array.dtype == bool or array.dtype not in BY_NUMPY:
        array = array.astype("uint8" if array.dtype == bool else "int64")
    return Tensor.adopt(array if array.size else array.ravel())


def _to_lua(value: Any, wrap: LuaFunction) -> Any:
    if isinstance(value, np.ndarray):
        return _tensor(value) if value.ndim else value.item()
    if isinstance(value, list | tuple):
        return type(value)(_to_lua(item, wrap) for item in value)
    if isinstance(value, dict):
        return {_to_lua(key, wrap): _to_lua(item, wrap) for key, item in value.items()}
    if value is None or isinstance(value, str | int):
        return value
    kind = "Variable" if isinstance(value, Variable) else type(value).__name__
    return wrap(Opaque(value), encode(f"{id(value)}"), encode(kind))


def run(context: Context, wrap: LuaFunction, place: str, float_type: str, name: str, *given: Any) -> Any:
    """Calls one of the forms. A last table with names in it holds keyword arguments, after any further positional."""
    arguments, options = [context.values.copied(value, _from_lua, _table) for value in given], {}
    if arguments and isinstance(arguments[-1], dict) and any(isinstance(key, str) for key in arguments[-1]):
        table = arguments.pop()
        options = {key: table.pop(key) for key in list(table) if isinstance(key, str)}
        if not isinstance(rest := _table(table), list):
            raise Refusal("a table of keyword arguments should have only names and positions as its keys")
        arguments += rest
    usual, config.floatX = config.floatX, float_type
    token = foreign_place.set(place)
    try:
        return _to_lua(symbolic_forms.apply(name, arguments, options), wrap)
    except TensorError:
        raise
    except (TypeError, ValueError, AttributeError) as error:
        raise Refusal(f"bad arguments to '{name}' ({error})") from None
    finally:
        config.floatX = usual
        foreign_place.reset(token)
