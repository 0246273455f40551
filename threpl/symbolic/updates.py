"""New values for shared variables, as `function` and the step of a `scan` take them."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from typing import Any

from threpl.symbolic.errors import GraphTypeError, GraphValueError
from threpl.symbolic.graph import SharedVariable, Variable, ancestors
from threpl.symbolic.ops.basic import conform


class OrderedUpdates(dict[SharedVariable, Variable]):
    """A dict that `+` joins with other updates."""

    def __add__(self, other: Any) -> OrderedUpdates:
        return checked_updates([*self.items(), *pairs_of(other, "updates")])

    def __radd__(self, other: Any) -> OrderedUpdates:
        return checked_updates([*pairs_of(other, "updates"), *self.items()])


def _is_pair(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2


def is_updates(value: Any) -> bool:
    if isinstance(value, list | tuple) and value:
        return all(_is_pair(pair) and isinstance(pair[0], SharedVariable) for pair in value)
    return isinstance(value, Mapping)


def pairs_of(value: Any, role: str) -> list[tuple[Variable, Any]]:
    """From a dict or a list of pairs, whose keys are variables."""
    pairs = value.items() if isinstance(value, Mapping) else () if value is None else value
    pairs = [pairs] if isinstance(pairs, Variable | str | float | int) else list(pairs)
    if not all(_is_pair(pair) and isinstance(pair[0], Variable) for pair in pairs):
        raise GraphTypeError("{} should map variables to values, or be a list of such pairs", role)
    return pairs


def checked_updates(value: Any) -> OrderedUpdates:
    updates = OrderedUpdates()
    for x, new in pairs_of(value, "updates"):
        if not isinstance(x, SharedVariable):
            raise GraphTypeError("only a shared variable can be updated, and {} is not one", x.label())
        if x in updates:
            raise GraphValueError("{} is updated twice", x.label())
        updates[x] = conform(new, x, f"in its update, {x.label()}", ": cast the new value")
    return updates


def with_default_updates(
    outputs: Sequence[Variable], updates: OrderedUpdates, stop: Container[Variable] = ()
) -> OrderedUpdates:
    """Adds the `default_update` of each shared variable in use, which is how a random stream moves on."""
    updates, pending = OrderedUpdates(updates), [*outputs, *updates.values()]
    while pending:
        found = [x for x in ancestors(pending, stop) if isinstance(x, SharedVariable) and x not in stop]
        more = checked_updates(
            {x: x.default_update for x in found if x.default_update is not None and x not in updates}
        )
        updates.update(more)
        pending = list(more.values())
    return updates
