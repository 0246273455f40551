"""The notation in which operations are declared, and how a call is matched against it.

A form's signature lists its parameters as `name:kind`, or `name:kind=default` if optional.
`parameters.py` has the kinds. A name that starts with `_` is never passed, and takes its default.
`kind?` also takes nil for the default. A final `...` ignores any further arguments, as many of
Torch7's methods do: scripts rely on it in calls such as `x:copy(y:max(1))`.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from threpl.bridge.parameters import KINDS, Kind, option_kind
from threpl.core.dtypes import TORCH7_TYPES, DType
from threpl.core.memory import GPU
from threpl.core.shortcuts import Shortcut

FUNCTION, METHOD = "function", "method"
BOTH = (FUNCTION, METHOD)

NAME, CONSTRUCTOR, SUBSCRIPT, METAMETHOD = "name", "constructor", "subscript", "metamethod"

EVERY_TYPE = TORCH7_TYPES
NUMERIC = tuple(dtype for dtype in EVERY_TYPE if dtype.has_arithmetic)
ON_DEVICE = tuple(dtype for dtype in EVERY_TYPE if dtype.memory is GPU)
FLOATING = tuple(dtype for dtype in NUMERIC if dtype.is_float)

_CONSTANTS = {"true": True, "false": False, "nil": None, "last": None}


class Parameter(NamedTuple):
    name: str
    kind: Kind
    optional: bool
    default: Any  # as Lua would pass it
    shown_default: str
    takes_nil: bool


def _parse(text: str, style: str) -> Parameter:
    declaration, has_default, default = text.strip().partition("=")
    name, kind_name = declaration.split(":")
    takes_nil = kind_name.endswith("?")
    kind_name = kind_name.rstrip("?")
    kind = option_kind(kind_name) if "|" in kind_name else KINDS[kind_name]
    value: Any = None
    if has_default:
        value = (
            _CONSTANTS[default] if default in _CONSTANTS else default.encode() if "|" in kind_name else float(default)
        )
    return Parameter(name, kind, bool(has_default) or style in kind.optional_in, value, default, takes_nil)


@functools.cache
def parse(signature: str, style: str) -> tuple[Parameter, ...]:
    return tuple(_parse(text, style) for text in signature.split(",") if text.strip(" ."))


class Form(NamedTuple):
    """One overload. `run` gets a value for every parameter, in order, and so does the routine of a `shortcut`."""

    signature: str
    run: Callable[..., Any]
    styles: tuple[str, ...] = BOTH
    shortcut: Shortcut | None = None
    may_return_self: bool = False  # as `contiguous` does: then Lua gets the same handle back


class Operation(NamedTuple):
    name: str
    summary: str
    forms: tuple[Form, ...]
    types: tuple[DType, ...] = NUMERIC
    styles: tuple[str, ...] = BOTH
    syntax: str = NAME  # how a script calls it
    symbol: str = ""  # of a metamethod that is an operator
    ignores_last_nils: bool = False  # as those do that Torch7 has in Lua
    takes_list: bool = False  # whose first tensor then gives the element type

    @property
    def label(self) -> str:
        """What an error is prefixed with."""
        if self.symbol:
            return f"operator {self.symbol}"
        return self.name if self.syntax in (NAME, CONSTRUCTOR) else ""


def operation(
    name: str, summary: str, *forms: Form, types: Sequence[DType] = NUMERIC, styles: Sequence[str] = BOTH, **traits: Any
) -> Operation:
    return Operation(name, summary, forms, tuple(types), tuple(styles), **traits)


class Match(NamedTuple):
    form: Form
    parameters: tuple[Parameter, ...]
    places: list[range | None]  # which arguments each parameter takes; None if it was left out


def _arrangements(parameters: Sequence[Parameter], count: int) -> Iterator[list[range | None]]:
    """Every way to deal out `count` arguments. Earlier optional parameters are filled first."""
    optional = [i for i, p in enumerate(parameters) if p.optional and not p.name.startswith("_")]
    for chosen in range(1 << len(optional)):
        places: list[range | None] = []
        used = 0
        for i, parameter in enumerate(parameters):
            if parameter.name.startswith("_") or (i in optional and not chosen >> optional.index(i) & 1):
                places.append(None)
            else:
                places.append(range(used, max(used, count) if parameter.kind.takes_rest else used + 1))
                used = places[-1].stop  # type: ignore[union-attr]
        if used == count:
            yield places


def match(op: Operation, style: str, dtype: DType, kinds: Sequence[str]) -> Match | None:
    for form in op.forms:
        if style not in form.styles:
            continue
        parameters = parse(form.signature, style)
        count = len(kinds)
        if form.signature.endswith("..."):
            count = min(count, sum(not p.name.startswith("_") for p in parameters))
        for places in _arrangements(parameters, count):
            places = [
                None if place and p.takes_nil and kinds[place.start] == "nil" else place
                for p, place in zip(parameters, places)
            ]
            given = [(p, kinds[place.start : place.stop]) for p, place in zip(parameters, places) if place is not None]
            if all(p.kind.accepts(passed, dtype) for p, passed in given):
                return Match(form, parameters, places)
    return None
