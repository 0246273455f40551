"""`function`: a graph made callable, with its inputs checked and its shared variables updated."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from threpl.core.dtypes import Array
from threpl.symbolic.errors import GraphTypeError, GraphValueError, MissingInputError, plural, position, sizes_text
from threpl.symbolic.graph import Constant, SharedVariable, Variable, ancestors, as_variable, listed, substitute
from threpl.symbolic.ops.basic import conform
from threpl.symbolic.program import Program
from threpl.symbolic.schedule import Schedule
from threpl.symbolic.types import accept
from threpl.symbolic.updates import OrderedUpdates, checked_updates, pairs_of, with_default_updates


@dataclass
class In:
    """An input with a name to pass it by, or a default value."""

    variable: Variable
    name: str | None = None
    value: Any = None
    allow_downcast: bool | None = None
    borrow: bool = False


def Param(variable: Variable, default: Any = None, name: str | None = None) -> In:
    """`In`, as Theano spelt it before 0.8."""
    return In(variable, name, default)


def Out(variable: Variable, borrow: bool = False) -> Variable:
    """Theano's hint about memory, which changes nothing here."""
    return variable


class Function:
    """A compiled graph. Call it with a value for each input."""

    def __init__(self, inputs: Sequence[In], outputs: Any, updates: OrderedUpdates) -> None:
        self.inputs, self.outputs, self.updates = inputs, outputs, updates
        results = [*(outputs.values() if isinstance(outputs, dict) else listed(outputs)), *updates.values()]
        # Any variable can be an input: the graph is then cut there.
        parameters = {entry.variable: entry.variable.type(entry.name) for entry in inputs}
        self.schedule = Schedule(substitute(results, parameters))
        self._shared = [x for x in self.schedule.leaves if isinstance(x, SharedVariable)]
        known = [*parameters.values(), *self._shared]
        if missing := [x for x in self.schedule.leaves if not isinstance(x, Constant) and x not in known]:
            raise MissingInputError(
                "missing input: the function needs {}, which is not one of its inputs", missing[0].label()
            )
        self._program = Program(known, self.schedule)
        self._roles = [f"input #{i + 1}" + f" ('{entry.name}')" * bool(entry.name) for i, entry in enumerate(inputs)]
        # What is handed out must share no memory with an input, a constant, a shared variable or another result.
        first = {y: i for i, y in reversed(list(enumerate(self.schedule.outputs)))}
        self._owned = [
            bool(y.owner and y.owner.op.fresh and first[y] == i) for i, y in enumerate(self.schedule.outputs)
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self.inputs, self.outputs, self.updates)

    def _bind(self, values: Sequence[Any], named: Mapping[str, Any]) -> list[Any]:
        if len(values) > len(self.inputs):
            raise GraphTypeError(
                "the function takes {}, but is given {}", plural(len(self.inputs), "input"), len(values)
            )
        rest = self.inputs[len(values) :]
        for name in named:
            if sum(entry.name == name for entry in rest) != 1:
                raise GraphTypeError("'{}' does not name one of the inputs that are still to be given", name)
        return [*values, *[named.get(entry.name or "", entry.value) for entry in rest]]

    def _accept(self, value: Any, entry: In, role: str) -> Array:
        if value is None:
            raise GraphTypeError("missing input: no value is given for {}", role)
        x = entry.variable
        array = accept(value, x.dtype, x.ndim, role, entry.allow_downcast)
        for axis, single in enumerate(x.broadcastable):
            if single and array.shape[axis] != 1:
                template = "{} should have size 1 in dimension {}, but is {}"
                raise GraphTypeError(template, role, position(axis), sizes_text(array.shape))
        return array

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        given = self._bind(values, named) if named or len(values) != len(self.inputs) else values
        computed = self._program(
            [*map(self._accept, given, self.inputs, self._roles), *[x.storage for x in self._shared]]
        )
        results = [np.asarray(y) if owned else np.array(y) for y, owned in zip(computed, self._owned)]
        count = len(results) - len(self.updates)
        for x, new in zip(self.updates, results[count:]):
            x.storage = new
        if isinstance(self.outputs, dict):
            return dict(zip(self.outputs, results))
        return results[0] if isinstance(self.outputs, Variable) else results[:count]

    def copy(self, swap: Mapping[Variable, Variable] | None = None, delete_updates: bool = False) -> Function:
        """The same function on other shared variables, or without its updates."""
        swap = swap or {}
        updates = {} if delete_updates else {swap.get(x, x): new for x, new in self.updates.items()}
        return function(self.inputs, self.outputs, updates=updates, givens=swap, no_default_updates=True)


def _checked_inputs(inputs: Any, downcast: bool | None) -> list[In]:
    if not isinstance(inputs, list | tuple):
        raise GraphTypeError("the inputs of a function should be a list, even if there is only one")
    entries: dict[Variable, In] = {}
    for i, item in enumerate(inputs):
        entry = item if isinstance(item, In) else In(item)
        x = entry.variable
        if isinstance(x, SharedVariable):
            raise GraphTypeError("input #{} is a shared variable, which has its own value: use givens", i + 1)
        if not isinstance(x, Variable) or isinstance(x, Constant):
            raise GraphTypeError(
                "input #{} should be a placeholder; values are given when the function is called", i + 1
            )
        if x in entries:
            raise GraphValueError("{} is among the inputs twice", x.label())
        entries[x] = In(x, entry.name or x.name, entry.value, entry.allow_downcast or downcast)
    return list(entries.values())


def _report_unused(inputs: Sequence[In], results: Sequence[Variable], action: str) -> None:
    if action not in ("ignore", "warn", "raise"):
        raise GraphValueError("on_unused_input should be 'ignore', 'warn' or 'raise', not {!r}", action)
    given = [entry.variable for entry in inputs]
    used = given if action == "ignore" else ancestors(results, set(given))
    for x in given:
        if x not in used:
            error = GraphValueError("the function does not use its input {}", x.label())
            if action == "raise":
                raise error
            warnings.warn(str(error), stacklevel=3)


def function(
    inputs: Sequence[Variable | In],
    outputs: Any = None,
    mode: object = None,
    updates: Any = None,
    givens: Any = None,
    no_default_updates: bool | Sequence[Variable] = False,
    *,
    name: str | None = None,
    allow_input_downcast: bool | None = None,
    on_unused_input: str | None = None,
    profile: object = None,
) -> Function:
    """Compiles a graph. `outputs` is a variable, a list or a dict, and a call returns arrays in the same form.

    `updates` gives shared variables their values after each call. `givens` replaces variables before compiling.
    """
    entries = _checked_inputs(inputs, allow_input_downcast)
    replacements = {x: conform(new, x, f"in givens, {x.label()}") for x, new in pairs_of(givens, "givens")}
    cut = {entry.variable for entry in entries}
    if both := cut & set(replacements):
        raise GraphValueError("{} is both an input and replaced by givens", both.pop().label())
    results = [as_variable(y) for y in (outputs.values() if isinstance(outputs, Mapping) else listed(outputs))]
    count, changes = len(results), checked_updates(updates)
    results = substitute([*results, *changes.values()], {x: x for x in cut} | replacements)
    results, changes = results[:count], OrderedUpdates(zip(changes, results[count:]))
    if no_default_updates is not True:
        defaults = with_default_updates(results, changes, cut | set(no_default_updates or ()))
        defaults = OrderedUpdates({x: new for x, new in defaults.items() if x not in changes})
        changes.update(zip(defaults, substitute(list(defaults.values()), replacements)))
    _report_unused(entries, [*results, *changes.values()], on_unused_input or "ignore")
    if isinstance(outputs, Mapping):
        return Function(entries, dict(zip(outputs, results)), changes)
    return Function(entries, results if isinstance(outputs, list | tuple | None) else results[0], changes)


def evaluate(x: Variable, inputs_to_values: Mapping[Any, Any] | None = None) -> Array:
    """The value of `x`, given values for its placeholders. The compiled function is kept for the next call."""
    values = dict(pairs_of(inputs_to_values, "the argument of eval"))
    if (inputs := tuple(values)) not in x.evaluators:
        x.evaluators[inputs] = function(inputs, x)
    return x.evaluators[inputs](*values.values())
