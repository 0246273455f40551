"""Recording one call as a list of NumPy's inner loops, which LuaJIT replays when the call recurs.

The function runs once on stand-ins (`arrays.py`) for copies of its operands. Everything but their elements is taken to
be constant: `lua/runtime/threpl/fast/memory/replay.lua` keeps a recording by the sizes, the strides and the other
arguments. Only where a kernel's real numbers keep changing do they get stand-ins too.

Whatever the stand-ins cannot follow leaves the call to Python for good.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from threpl.bridge.handles import CODES, INLINE_RANK
from threpl.bridge.plans import Passed, Recipe
from threpl.bridge.shortcuts.recording import loops
from threpl.bridge.shortcuts.recording.arrays import Number, Recorded, address, plain
from threpl.bridge.shortcuts.recording.functions import FUNCTIONS
from threpl.bridge.shortcuts.recording.tape import (
    CONSTANTS,
    MOST_ELEMENTS,
    RESULT,
    WORKSPACE,
    Region,
    Tape,
    Unrecordable,
    packed,
    require,
)
from threpl.bridge.values import NOTHING, Values
from threpl.core.dtypes import Array
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes

Recorded.functions.update(FUNCTIONS)


class _Recording:
    """Before Lua trusts it, it replays it on a second copy of the operands, which must come out as the first did."""

    def __init__(self) -> None:
        self.tape = Tape()
        self._trials: dict[int, tuple[Array, Array]] = {}  # by base: what to replay on, and what it should become

    def stand_in(self, number: int, x: Tensor) -> Tensor:
        if not x.count:
            return shapes.empty(x.dtype)
        require(len(x.sizes) <= INLINE_RANK and max(x.count, x.extent - x.offset) <= MOST_ELEMENTS)
        x.check_fits()
        data: Any = self._operand(number, x.storage.data[x.offset : x.extent].copy(), x.count)
        return Tensor(Storage(data, "being recorded", x.dtype), 0, x.sizes, x.strides)

    def variable(self, number: int, value: float) -> Number:
        return self._operand(number, np.array([value]), 1).item()

    def _operand(self, number: int, values: Array, count: int) -> Recorded:
        region = self.tape.operand(number, values.nbytes, count * values.itemsize)
        self._trials[region.base] = values.copy(), values
        return Recorded(self.tape, values, region, address(values))

    def _deliver(self, values: Any) -> None:
        """Makes a packed vector or a scalar the result."""
        require(values.size <= MOST_ELEMENTS)
        expected = np.array(plain(values))
        source = values.place if type(values) is Recorded else self.tape.constant(expected)
        require(source.region.base in (WORKSPACE, CONSTANTS))
        if source.region.base == WORKSPACE and source.region.size == expected.nbytes:
            source.region.base = RESULT
        else:
            loops.assign(self.tape, source, packed(Region(expected.nbytes, RESULT), source.shape, source.dtype))
        self._trials[RESULT] = np.zeros_like(expected), expected

    def outcome(self, returned: Any, recipe: Recipe, arguments: list[Any]) -> dict[str, object]:
        if type(returned) is Number:
            self._deliver(returned.cell.astype(np.float64))
            return {"gives": "number"}
        if recipe.is_result_passed:
            require(returned is arguments[0] and recipe.reply(returned, arguments) is None)
            return {"gives": "first"}
        if type(returned) is Tensor:
            rank, data = len(returned.sizes), returned.storage.data
            require(returned.count and 0 < rank <= INLINE_RANK and not returned.offset)
            self._deliver(data)
            spare = INLINE_RANK - rank
            axes = struct.pack("=10d", *returned.sizes, *[1] * spare, *returned.strides, *[0] * spare)
            return {"gives": "tensor", "code": CODES[returned.dtype], "size": len(data), "rank": rank, "axes": axes}
        require(type(returned) in (type(None), bool, int, float))
        return {"gives": "nothing" if recipe.reply(returned, arguments) == NOTHING else "value", "value": returned}

    def program(self) -> dict[str, object]:
        steps, constants = self.tape.finish()
        trials = self._trials
        return {
            "steps": steps,
            "constants": constants,
            "trial": {base: address(copy) for base, (copy, _) in trials.items()},
            "agrees": lambda: all(copy.tobytes() == wanted.tobytes() for copy, wanted in trials.values()),
        }


def record(
    recipe: Recipe,
    arguments_for: Callable[[Sequence[Any]], list[Any]],
    kinds: Sequence[str],
    tokens: Sequence[Any],
    is_open: bool,
    values: Values,
) -> object:
    """The program for `replay.lua`, or None. If it `is_open`, it serves any values of the recipe's reals."""
    recording, tensors = _Recording(), values.handles.tensors
    aliases = {i: object() for i, kind in enumerate(kinds) if kind.endswith("Tensor")}  # the stand-ins' tokens
    try:
        for i, alias in aliases.items():
            tensors[alias] = recording.stand_in(i + 1, tensors[tokens[i]])
        arguments = arguments_for([aliases.get(i, token) for i, token in enumerate(tokens)])
        for slot in recipe.reals if is_open else ():
            if type(passed := recipe.parameters[slot]) is Passed and isinstance(passed.place, int):
                arguments[slot] = recording.variable(passed.place + 1, arguments[slot])
        outcome = recording.outcome(recipe.run(*arguments), recipe, arguments)
        return values.to_lua(outcome | recording.program())
    except (Exception, Unrecordable):  # an error is for the call itself to raise
        return None
    finally:
        for alias in aliases.values():
            tensors.pop(alias, None)
