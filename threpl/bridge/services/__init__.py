"""Services: plain Python functions that the bundled Lua packages call.

`call.service('paths').mkdir(name)` in Lua runs `mkdir` of `paths.py`, in whichever folder here it lies, which is
imported on first use. A name with a dot, such as `kernels.pooling`, is a module of threpl instead.

Annotations say how each argument is checked and converted:

    str, bytes        a string, or a number as text     Tensor, Storage   that core object
    int, float        a number, or a numeric string     Array             a tensor's NumPy view
    bool              Lua's idea of truth               LuaTable, LuaFunction   lupa's wrapper
    Context           the session's; not passed         Any, object       whatever was passed

An `Array` of a Cuda type is handled by `bridge/devices.py`, and `Labels` is one that may be in either memory.
Any other class stands for an opaque Python object, and `A | B` allows either. nil gives the
default, if there is one. A tuple that is returned becomes several values, a list or dict a table.
Raise `Refusal` with the words that the Lua error should have.
"""

import importlib
import inspect
from collections.abc import Callable, Sequence
from functools import partial
from types import UnionType
from typing import Any, Union, get_args, get_origin

from threpl.bridge import bundled, plans, shortcuts
from threpl.bridge.context import Context
from threpl.bridge.failures import Refusal, failure
from threpl.bridge.parameters import NUMBERS, STRINGS, Converter, as_bytes, number_converter, whole
from threpl.bridge.plans import Built, Passed, Recipe
from threpl.bridge.quirks import LuaFunction, LuaTable, Opaque
from threpl.bridge.values import NOTHING, Values, decode
from threpl.core.dtypes import DOUBLE, Array, Labels
from threpl.core.shortcuts import Shortcut
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor

__all__ = ["Refusal", "make_plan"]

_LUA_KINDS: dict[object, str] = {type(None): "nil", LuaTable: "table", LuaFunction: "function"}
_WORDS = {
    str: "string",
    bytes: "string",
    int: "number",
    float: "number",
    Array: "tensor",
    Labels: "tensor",
    **_LUA_KINDS,
}
_NOT_OPAQUE = {"nil", "boolean", "table", "function", "thread", "cdata", *STRINGS}


def _converter(wanted: Any, kind: str, values: Values) -> Converter | None:
    if wanted in (Any, object) or (wanted in (Tensor, Storage) and kind.endswith(wanted.__name__)):
        return lambda token: values.from_token(kind, token)
    if wanted in (Array, Labels):
        tensors = values.handles.tensors
        return (lambda token: tensors[token].array) if kind.endswith("Tensor") else None
    if wanted in (int, float):
        return number_converter(kind, whole if wanted is int else float) if kind in NUMBERS else None
    if wanted in (str, bytes) and kind in STRINGS:
        return as_bytes if wanted is bytes else lambda token: decode(as_bytes(token))
    if wanted is bool:
        return lambda token: token is not None and token is not False
    if wanted in _WORDS or wanted in (Tensor, Storage):
        return (lambda token: token) if _LUA_KINDS.get(wanted) == kind else None
    if kind in _NOT_OPAQUE or kind.endswith(("Tensor", "Storage")):
        return None

    def opaque(token: Any) -> Any:
        if not isinstance(value := token.value if type(token) is Opaque else token, wanted):
            raise Refusal(f"bad argument ({wanted.__name__} expected, got {kind})")
        return value

    return opaque


def _constant(value: object) -> Converter:
    return lambda _token: value


def _argument(name: str, number: int, parameter: inspect.Parameter, kind: str, values: Values) -> Converter:
    if kind == "nil" and parameter.default is not parameter.empty:
        return _constant(parameter.default)
    annotation = parameter.annotation
    choices = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation or type(None),)
    if kind == "nil" and type(None) in choices:
        return _constant(None)
    if convert := next(filter(None, (_converter(wanted, kind, values) for wanted in choices)), None):
        return convert
    expected = " or ".join(dict.fromkeys(_WORDS.get(wanted) or wanted.__name__ for wanted in choices))
    raise Refusal(f"bad argument #{number} to '{name}' ({expected} expected, got {kind.replace('numeral', 'string')})")


def _parameters(name: str, signature: inspect.Signature, kinds: Sequence[str], context: Context) -> list[Any]:
    declared = [p for p in signature.parameters.values() if p.kind is not p.KEYWORD_ONLY]
    parameters: list[Any] = []
    if declared and declared[0].annotation is Context:
        parameters.append(context)
        del declared[0]
    if declared and declared[-1].kind is inspect.Parameter.VAR_POSITIONAL:
        declared[-1:] *= len(kinds) - len(declared) + 1
    for i, parameter in enumerate(declared):
        kind = kinds[i] if i < len(kinds) else "nil"
        convert = _argument(name, i + 1, parameter, kind, context.values)
        parameters.append(convert(None) if kind == "nil" else Passed(convert, i))
    return parameters


def _replier(signature: inspect.Signature, values: Values) -> Callable[[Any, list[Any]], Any]:
    reply, returns_nothing = values.reply, signature.return_annotation is None

    def make_reply(returned: Any, _arguments: list[Any]) -> Any:
        if type(returned) is tuple:
            return tuple([part for value in returned for part in reply(value)]) or NOTHING
        return NOTHING if returns_nothing else reply(returned)

    return make_reply


def _request(function: Any, kinds: Sequence[str], shortcut: Shortcut) -> dict[str, object] | None:
    """The element type is that of the first tensor, which for a replayed kernel is its result."""
    dtype = next(filter(None, map(shortcuts.element_type, kinds)), DOUBLE)
    taken = kinds[: function.__code__.co_argcount] if shortcut.kernel else kinds  # the rest are ignored
    parameters = [shortcuts.Parameter(f"a{i}", kind, i == 1) for i, kind in enumerate(taken, 1)]
    return shortcuts.request(shortcut, dtype, len(kinds), parameters)


def make_plan(module: str, name: str, kinds: Sequence[str], context: Context) -> Built:
    try:
        function: Callable[..., Any] = getattr(importlib.import_module(bundled.service_module(module)), name)
        signature = inspect.signature(function, eval_str=True)
        parameters = _parameters(name, signature, kinds, context)
        reply, request = _replier(signature, context.values), partial(_request, function, kinds)
        shortcut, is_kernel = getattr(function, "shortcut", None), module.startswith("kernels.")
        reals = [slot for slot, p in enumerate(signature.parameters.values()) if p.annotation is float]
        recipe = Recipe("", function, parameters, reply, shortcut, request, is_recordable=is_kernel, reals=reals)
        if plans.names_cuda_type(kinds):
            from threpl.bridge import devices

            recipe = devices.adapt_service(recipe, f"{module.rpartition('.')[2]}.{name}", signature, kinds, context)
    except BaseException as error:
        return plans.refusing(failure("", error))
    return plans.build(recipe, kinds, context)
