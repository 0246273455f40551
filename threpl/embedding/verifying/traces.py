"""What passed through each layer of a model, on either side, and how far two such values are apart."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch

from threpl.checkpoints.wording import short
from threpl.core.errors import shape_text
from threpl.embedding.pytorch.sides import mapped, tensors_in


class Elements:
    """A copy of a tensor's elements. Equal ones are one object, which saves memory and shows what flows where."""

    def __init__(self, flat: Any) -> None:
        self.flat = flat
        self.largest: float = flat.nan_to_num(0, 0, 0).abs().max().item() if flat.numel() else 0.0


class Value(NamedTuple):
    elements: Elements
    sizes: tuple[int, ...]


Values = Sequence[Value]


@dataclass(eq=False)
class Call:
    """One pass through one layer."""

    path: str
    kind: str
    inputs: Values
    parent: Call | None
    outputs: Values = ()
    is_leaf: bool = True
    grad_outputs: Values | None = None
    grad_inputs: Values = ()
    again: Any = None  # for the port: the module and its arguments

    def ancestors(self) -> list[Call]:
        return [self.parent, *self.parent.ancestors()] if self.parent else []

    def __str__(self) -> str:
        return f"{short(self.path) or 'the whole model'} ({short(self.kind)})"


@dataclass
class Trace:
    calls: list[Call] = field(default_factory=list)  # in the order in which they ended
    under_way: list[Call] = field(default_factory=list)
    _known: dict[tuple[int, float], list[Elements]] = field(default_factory=lambda: defaultdict(list))

    def values(self, nest: Any) -> Values:
        numbers_too = mapped(lambda x: torch.tensor(x, dtype=torch.float64) if type(x) in (int, float) else x, nest)
        return [Value(self._elements(x), tuple(x.shape)) for x in tensors_in(numbers_too)]

    def _elements(self, x: Any) -> Elements:
        flat = x.detach().to("cpu", torch.float64, copy=True).reshape(-1)
        alike = self._known[flat.numel(), flat.nan_to_num().sum().item()]
        if not (same := [elements for elements in alike if torch.equal(elements.flat, flat)]):
            alike += (same := [Elements(flat)])
        return same[0]

    def enter(self, path: str, kind: str, inputs: Any) -> Call:
        parent = self.under_way[-1] if self.under_way else None
        if parent:
            parent.is_leaf = False
        self.under_way.append(Call(path, kind, self.values(inputs), parent))
        return self.under_way[-1]

    def leave(self, outputs: Any) -> None:
        self.calls.append(self.under_way.pop())
        self.calls[-1].outputs = self.values(outputs)


def gap(a: Any, b: Any) -> float:
    """The largest difference. Where both have NaN or the same infinity there is none."""
    differences = (a - b).abs().masked_fill((a == b) | (a.isnan() & b.isnan()), 0)
    return differences.nan_to_num(math.inf, math.inf).max().item() if a.numel() else 0.0


def counts(values: Values) -> list[int]:
    return [len(value.elements.flat) for value in values]


def sizes(values: Values) -> list[tuple[int, ...]]:
    """Lua has no tensor of no dimensions."""
    return [value.sizes or (1,) for value in values]


def _sizes_text(values: Values) -> str:
    return ", ".join(map(shape_text, sizes(values))) or "no tensor"


class Judge:
    """Values agree if they differ by at most `tolerance` times Lua's largest element, or times `floor`."""

    def __init__(self, tolerance: float, floor: float = 1e-9) -> None:
        self.tolerance, self.floor = tolerance, floor
        self._verdicts: dict[tuple[Elements, Elements], bool] = {}

    def _are_close(self, a: Elements, b: Elements) -> bool:
        allowed = self.tolerance * max(a.largest, self.floor)
        if len(a.flat) != len(b.flat) or abs(a.largest - b.largest) > allowed:
            return False
        if (a, b) not in self._verdicts:
            self._verdicts[a, b] = gap(a.flat, b.flat) <= allowed
        return self._verdicts[a, b]

    def agree(self, lua: Values, port: Values) -> bool:
        """Sizes may differ, as long as the elements come in the same order."""
        return len(lua) == len(port) and all(self._are_close(a.elements, b.elements) for a, b in zip(lua, port))

    def difference(self, lua: Values, port: Values) -> str:
        """In words, for values that differ."""
        for i, (a, b) in enumerate(zip(lua, port) if len(lua) == len(port) else ()):
            if counts([a]) == counts([b]) and not self.agree([a], [b]):
                which = f" in entry {i}" * (len(lua) > 1)
                amount = gap(a.elements.flat, b.elements.flat)
                other = f", and has the sizes {_sizes_text([b])} for Lua's {_sizes_text([a])}" * (a.sizes != b.sizes)
                return f"differs by up to {amount:.3g}{which}, where Lua's largest is {a.elements.largest:.3g}{other}"
        return f"has the sizes {_sizes_text(port)}, where Lua's has {_sizes_text(lua)}"


def worst(lua: Values, port: Values) -> str:
    """For values that agree."""
    amount = max((gap(a.elements.flat, b.elements.flat) for a, b in zip(lua, port)), default=0)
    largest = max((value.elements.largest for value in lua), default=0)
    return f"the largest difference is {amount:.2g}, and the largest value {largest:.3g}"
