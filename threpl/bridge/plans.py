"""Plans: the functions through which Lua calls an operation, a kernel or a service.

Lua keeps a plan for each list of argument kinds, so whatever follows from the kinds is worked out once, as a `Recipe`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from threpl.bridge.context import Context
from threpl.bridge.failures import failure
from threpl.bridge.interrupts import abandonable
from threpl.bridge.parameters import Converter, type_of
from threpl.core.memory import GPU
from threpl.core.shortcuts import Shortcut
from threpl.core.torch7 import views

Plan = Callable[..., Any]
Built = tuple[Plan, object, object]  # with what Lua needs for its shortcut, and for recording its calls

_RECORDED_KINDS = ("Tensor", "number", "boolean", "string", "nil")


class Passed(NamedTuple):
    """A parameter that comes from the token at `place`, or from a run of tokens."""

    convert: Converter
    place: int | slice


class Recipe(NamedTuple):
    label: str  # what an error is prefixed with
    run: Callable[..., Any]
    parameters: Sequence[Passed | Any]  # any other value is a constant
    reply: Callable[[Any, list[Any]], Any]  # given what `run` returned, and its arguments
    shortcut: Shortcut | None
    request: Callable[[Shortcut], object]  # gives what Lua needs in order to attach it, or None
    dims: Sequence[tuple[int, int]] = ()  # each parameter that is a dimension, and the tensor that must have it
    stops_for_interrupt: bool = False
    is_recordable: bool = False  # `run` depends on its arguments alone, and changes only their elements
    is_result_passed: bool = False
    reals: Sequence[int] = ()  # the parameters that are numbers as Lua has them, which a recording may leave open


def names_cuda_type(kinds: Sequence[str]) -> bool:
    return any(dtype and dtype.memory is GPU for dtype in map(type_of, kinds))


def refusing(reply: tuple[int, bytes]) -> Built:
    return lambda *_tokens: reply, None, None


@cache
def _converter_maker(
    terms: tuple[str, ...], dims: tuple[tuple[int, int], ...]
) -> Callable[..., Callable[..., list[Any]]]:
    """Given each parameter's converter or constant, it gives the function from tokens to arguments.

    That is written out, since a loop over the parameters would take longer than most of their converters.
    """
    source = f"def make({', '.join(f'p{slot}' for slot in range(len(terms)))}):\n def arguments_for(tokens):\n"
    source += f"  arguments = [{', '.join(terms)}]\n"
    for slot, operand in dims:
        source += f"  arguments[{slot}] = checked_dim(arguments[{operand}], arguments[{slot}])\n"
    scope: dict[str, Any] = {"checked_dim": views.checked_dim}
    exec(f"{source}  return arguments\n return arguments_for", scope)
    return scope["make"]


def build(recipe: Recipe, kinds: Sequence[str], context: Context) -> Built:
    label, run, reply = recipe.label, recipe.run, recipe.reply
    interrupts, stops = context.interrupts, recipe.stops_for_interrupt
    passed = {slot: p for slot, p in enumerate(recipe.parameters) if type(p) is Passed}
    terms = [
        f"p{slot}(tokens[{passed[slot].place}])" if slot in passed else f"p{slot}"
        for slot in range(len(recipe.parameters))
    ]
    maker = _converter_maker(tuple(terms), tuple(recipe.dims))
    arguments_for = maker(*[p.convert if type(p) is Passed else p for p in recipe.parameters])

    def record(is_open: bool, *tokens: Any) -> object:
        from threpl.bridge.shortcuts import recording

        return recording.record(recipe, arguments_for, kinds, tokens, is_open, context.values)

    @abandonable
    def plan(*tokens: Any) -> Any:
        try:
            if stops and interrupts.raised and interrupts.take():
                raise KeyboardInterrupt
            arguments = arguments_for(tokens)
            return reply(run(*arguments), arguments)
        except BaseException as error:
            return failure(label, error)

    if not context.uses_shortcuts or "numeral" in kinds:
        return plan, None, None
    is_recordable = recipe.is_recordable and kinds and all(kind.endswith(_RECORDED_KINDS) for kind in kinds)
    request = recipe.shortcut and context.values.to_lua(recipe.request(recipe.shortcut))
    reals = {place + 1: True for slot, (_, place) in passed.items() if slot in recipe.reals and type(place) is int}
    return plan, request, context.values.to_lua({"record": record, "isReal": reals}) if is_recordable else None
