"""Running the comparison, and putting its result in words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from threpl.bridge.interpreter import LuaError
from threpl.checkpoints import inputs
from threpl.checkpoints.wording import counted, listed, short
from threpl.core.dtypes import Array
from threpl.embedding.pytorch.sides import mapped
from threpl.embedding.verifying.gradients import Difference, Gradients
from threpl.embedding.verifying.lua import LuaModel
from threpl.embedding.verifying.pairing import Pairing
from threpl.embedding.verifying.port import Port, failure
from threpl.embedding.verifying.traces import Call, Judge, sizes, worst

# Converting a model may round a weight to float32, though both sides then compute in float64.
_TOLERANCES = {torch.float64: 1e-5, torch.float32: 1e-3}


class Verdict(NamedTuple):
    lines: list[str]
    agrees: bool
    has_failed: bool = False  # whether the port raised an error


def _tensor(array: Array, dtype: Any) -> Any:
    if array.dtype.kind == "f":
        return torch.from_numpy(array.astype(np.float64)).to(dtype)
    return torch.from_numpy(array.astype(np.int64))


class _Comparison:
    def __init__(self, lua: LuaModel, port_path: str, given: Any, dtype: Any) -> None:
        self._lua, self._path, self._dtype = lua, port_path, dtype
        self._port, self._judge = Port(port_path, lua.name), Judge(_TOLERANCES[dtype])
        given = mapped(lambda x: _tensor(x, dtype), given)
        if lua.is_criterion and not (isinstance(given, list) and len(given) == 2):
            raise ValueError("a criterion needs --input twice: its input, and then its target")
        self._arguments = given if lua.is_criterion else [given]

    def _progress(self, end: Call | None) -> list[str]:
        """What is known of the layers before this one."""
        pairing = self._pairing
        unpaired = [call for call in pairing.unpaired(end) if call.is_leaf]
        count = sum(call.is_leaf for call in pairing.before(end))
        lines = [f"Before it, {count - len(unpaired):,} of {counted(count, 'layer')} agree."] * bool(end and count)
        if unpaired:
            names = listed(list(dict.fromkeys(map(str, unpaired))))
            lines.append(f"Cannot pair these layers, since no module of the port gives or gets their output: {names}.")
        return lines

    def _differing(self, found: Difference, end: Call | None) -> list[str]:
        what = f"{found.what[0].upper()}{found.what[1:]}."
        return [
            f"The first layer that differs is {found.lua} in Lua, and {found.port} in {self._path}.",
            what,
            *self._progress(end),
        ]

    def _of_outputs(self, call: Call, other: Call) -> Verdict:
        what = f"its output {self._judge.difference(call.outputs, other.outputs)}"
        lines = self._differing(Difference(call, other, what), call)
        if lost := self._pairing.first_lost(call):
            lines.append(f"The two sides do not meet again from {lost} on, so the mistake may lie there.")
        if self._lua.draws:
            lines.append("The Lua model draws random numbers even in evaluation mode, and no port can draw the same.")
        return Verdict(lines, False)

    def _failed(self, error: Exception, where: str) -> Verdict:
        return Verdict([f"The port fails {where}: {short(failure(error, self._path), 1000)}"], False, True)

    def run(self) -> Verdict:
        lua, port, judge = self._lua, self._port, self._judge
        lua.forward(self._arguments, self._dtype)
        try:
            port.forward(self._arguments, self._dtype)
        except Exception as error:
            verdict = self._failed(error, f"in {port.trace.under_way[-1]}" if port.trace.under_way else "to start")
            self._pairing = Pairing(lua.trace, port.trace, judge)
            if call := self._pairing.first_difference():
                verdict.lines[:0] = self._of_outputs(call, self._pairing.differing[call]).lines
            return verdict
        self._pairing = pairing = Pairing(lua.trace, port.trace, judge)
        whole, theirs = lua.trace.calls[-1], port.trace.calls[-1]
        if not judge.agree(whole.outputs, theirs.outputs) or sizes(whole.outputs) != sizes(theirs.outputs):
            call = pairing.first_difference()
            return self._of_outputs(call, pairing.differing[call]) if call else self._of_outputs(whole, theirs)
        if call := pairing.hidden_difference():
            lines = self._of_outputs(call, pairing.differing[call]).lines
            return Verdict([*lines, "On this input, later layers hide the difference."], False)
        return self._of_gradients(f"The outputs agree: {worst(whole.outputs, theirs.outputs)}.")

    def _of_gradients(self, outputs: str) -> Verdict:
        try:
            gradients = Gradients(self._lua, self._port, self._pairing, self._judge.tolerance)
            found = gradients.first_difference()
        except LuaError:
            raise
        except Exception as error:
            return self._failed(error, "in its backward pass")
        if found:
            return Verdict([outputs, *self._differing(found, None)], False)
        leaves = [call for call in self._pairing.lua if call.is_leaf]
        count = len(leaves) - sum(call.is_leaf for call in self._pairing.unpaired(None))
        last = f"{self._path} agrees with Lua, at {count:,} of {counted(len(leaves), 'layer')} and as a whole."
        return Verdict([outputs, *gradients.summary(), *self._progress(None), last], True)


def verify(source: str, port: str, values: Sequence[str], libraries: Sequence[str], part: str | None) -> Verdict:
    """Both sides compute in float64, where rounding hides nothing, unless one of them is tied to float32."""
    given = inputs.read(values)
    for dtype in torch.float64, torch.float32:
        lua = LuaModel(source, part, libraries)
        is_last = lua.is_double or dtype is torch.float32
        with lua.session:
            try:
                verdict = _Comparison(lua, port, given, dtype).run()
            except LuaError as error:
                if is_last:
                    raise ValueError(f"Lua cannot run it on this input: {error.message}") from None
                continue
        if is_last or not verdict.has_failed:
            break
    if dtype is torch.float32 and not verdict.has_failed:
        verdict.lines.insert(0, "Compared in float32, and less strictly, since one side cannot compute in float64.")
    return verdict
