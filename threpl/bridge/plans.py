"""Plans: the functions through which Lua calls an operation, a kernel or a service.

Lua keeps a plan for each list of argument kinds, so whatever follows from the kinds is worked out once, as a `Recipe`.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from threpl.bridge.context import Context
from threpl.bridge.failures import failure
from threpl.bridge.interrupts import abandonable
from threpl.bridge.parameters import Converter
from threpl.core.torch7 import views

Plan = Callable[..., Any]


class Passed(NamedTuple):
    """A parameter that comes from the token at `place`, or from a run of tokens."""

    convert: Converter
    place: int | slice


class Recipe(NamedTuple):
    label: str  # what an error is prefixed with
    run: Callable[..., Any]
    parameters: Sequence[Passed | Any]  # any other value is a constant
    reply: Callable[[Any, list[Any]], Any]  # given what `run` returned, and its arguments
    shortcut: Callable[[], object]  # gives the request for one, or None
    dims: Sequence[tuple[int, int]] = ()  # each parameter that is a dimension, and the tensor that must have it
    stops_for_interrupt: bool = False


def refusing(reply: tuple[int, bytes]) -> tuple[Plan, None]:
    return lambda *_tokens: reply, None


def build(recipe: Recipe, kinds: Sequence[str], context: Context) -> tuple[Plan, object]:
    """The plan, and the request for its shortcut."""
    label, run, reply, dims = recipe.label, recipe.run, recipe.reply, recipe.dims
    constants = list(recipe.parameters)
    passed = [(slot, *parameter) for slot, parameter in enumerate(constants) if type(parameter) is Passed]
    interrupts, stops, checked_dim = context.interrupts, recipe.stops_for_interrupt, views.checked_dim

    @abandonable
    def plan(*tokens: Any) -> Any:
        try:
            if stops and interrupts.raised and interrupts.take():
                raise KeyboardInterrupt
            arguments = constants.copy()
            for slot, convert, place in passed:
                arguments[slot] = convert(tokens[place])
            for slot, operand in dims:
                arguments[slot] = checked_dim(arguments[operand], arguments[slot])
            return reply(run(*arguments), arguments)
        except BaseException as error:
            return failure(label, error)

    has_shortcut = context.uses_shortcuts and "numeral" not in kinds
    return plan, context.values.to_lua(recipe.shortcut()) if has_shortcut else None
