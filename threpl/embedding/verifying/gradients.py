"""Comparing the gradients of two models whose outputs agree."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch

from threpl.checkpoints.wording import counted, listed, short
from threpl.embedding.pytorch.weights import Weight
from threpl.embedding.verifying.lua import LuaModel
from threpl.embedding.verifying.pairing import Pairing
from threpl.embedding.verifying.port import Port
from threpl.embedding.verifying.traces import Call, Judge, Values, counts, worst


class Difference(NamedTuple):
    lua: Call
    port: Call
    what: str


class _Compared(NamedTuple):
    """The gradients of one weight."""

    name: str
    owner: Call
    lua: Values = ()
    port: Values = ()
    problem: str = ""


def _layouts(x: Any) -> tuple[Any, Any]:
    """A port may keep a weight's elements in another order, so they are also compared sorted."""
    return x.flatten(), x.flatten().sort().values


def _random_like(outputs: list[Any]) -> list[Any]:
    """Lua takes the gradient of a loss to be 1."""
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(y.shape, generator=generator) if y.dim() else torch.ones(()) for y in outputs]


class Gradients:
    """Both sides go back from the same random gradient of the output."""

    def __init__(self, lua: LuaModel, port: Port, pairing: Pairing, tolerance: float) -> None:
        self._port, self._pairing, self._values = port, pairing, lua.trace.values
        self._close = Judge(tolerance)
        given = _random_like(lua.outputs)
        of_lua, (of_port, self._of_parameters) = lua.backward(given), port.backward(given)
        pairs = [(a, b) for a, b in zip(of_lua, of_port) if a is not None]
        self._inputs = self._values([a for a, _ in pairs]), self._values([b for _, b in pairs])
        self._tensors = dict(port.model.named_parameters()) | dict(port.model.named_buffers())
        weights = {weight: weight.gradient() for weight in lua.weights()}
        # A gradient that should be zero is made of the rounding errors of larger ones.
        sizes = [x.nan_to_num(0, 0, 0).abs().max().item() for x in (*weights.values(), *(a for a, _ in pairs))]
        self._judge = Judge(tolerance, max(sizes, default=0) * tolerance / 10 + 1e-30)
        self._sorted = {name: self._values(_layouts(x)[1]) for name, x in self._tensors.items()}
        found = {".".join(weight.path): self._compared(weight, gradient) for weight, gradient in weights.items()}
        self._weights = [compared for compared in found.values() if compared]
        self._unpaired = [name for name, compared in found.items() if not compared]

    def _owner(self, weight: Weight) -> Call:
        """The innermost layer around the weight that has a partner."""
        path = ".".join(weight.path)
        around = [call for call in self._pairing.agreeing if not call.path or path.startswith(f"{call.path}.")]
        return max(around, key=lambda call: len(call.path))

    def _is_right(self, compared: _Compared) -> bool:
        return not compared.problem and self._judge.agree(compared.lua, compared.port)

    def _compared(self, weight: Weight, gradient: Any) -> _Compared | None:
        """Its partner is a tensor with the same values. Where several have those, any that agrees will do."""
        owner, own = self._owner(weight), self._values(_layouts(weight.memory)[1])
        home = self._pairing.agreeing[owner].path
        everywhere = [name for name in self._tensors if self._close.agree(own, self._sorted[name])]
        inside = [name for name in everywhere if not home or name.startswith(f"{home}.")]
        names = inside or everywhere
        if 2 * len(weight.memory.unique()) <= weight.memory.numel() + 1:  # such as zeros, which many others hold too
            names = [name for name in inside if name in self._of_parameters and owner.is_leaf]
        choices = [compared for name in names for compared in self._against(weight, owner, gradient, name)]
        return max(choices, key=self._is_right) if choices else self._against_pieces(weight, owner, gradient, own)

    def _against_pieces(self, weight: Weight, owner: Call, gradient: Any, own: Values) -> _Compared | None:
        """PyTorch's recurrent layers keep as several matrices what Lua's keep as one."""
        home = self._pairing.agreeing[owner].path
        inside = (name for name in self._of_parameters if not home or name.startswith(f"{home}."))
        trained = (name for name in inside if self._tensors[name].requires_grad and self._tensors[name].any())
        names = [name for name in trained if torch.isin(self._tensors[name], weight.memory).all()]

        def joined(tensors: dict[str, Any]) -> Values:
            return self._values(torch.cat([tensors[name].flatten() for name in names]).sort().values)

        if weight.is_frozen or len(names) < 2 or not self._close.agree(own, joined(self._tensors)):
            return None
        label = f"{short(weight.path[-1])} ({listed(names)} in the port)"
        return _Compared(label, owner, self._values(_layouts(gradient)[1]), joined(self._of_parameters))

    def _against(self, weight: Weight, owner: Call, gradient: Any, name: str) -> list[_Compared]:
        label = f"{short(weight.path[-1])} ({short(name)} in the port)"
        if self._tensors[name].requires_grad == weight.is_frozen and (weight.is_frozen or gradient.any()):
            side = "Lua" if weight.is_frozen else "the port"
            return [_Compared(label, owner, problem=f"its {label} is frozen only in {side}")]
        if not self._tensors[name].requires_grad:
            return [_Compared(label, owner)]
        flat = self._values(weight.memory), self._values(self._tensors[name])
        both = list(zip(_layouts(gradient), _layouts(self._of_parameters[name])))[not self._close.agree(*flat) :]
        return [_Compared(label, owner, self._values(a), self._values(b)) for a, b in both]

    def _alone(self, call: Call) -> str:
        """What is wrong with the gradient that a layer's partner gives, if it is handed Lua's."""
        other, given = self._pairing.agreeing[call], call.grad_outputs or ()
        if not other.again or counts(given) != counts(call.outputs) or not self._close.agree(call.inputs, other.inputs):
            return ""
        outputs, found = self._port.alone(other, given)
        if not self._close.agree(call.outputs, outputs):  # it remembers its last call
            return ""
        pairs = [(a, b) for a, b in zip(call.grad_inputs, found) if counts([a]) == counts([b])]
        return self._of_input([a for a, _ in pairs], [b for _, b in pairs])

    def _of_input(self, lua: Values, port: Values) -> str:
        return "" if self._judge.agree(lua, port) else f"the gradient of its input {self._judge.difference(lua, port)}"

    def first_difference(self) -> Difference | None:
        agreeing = self._pairing.agreeing
        wrong = [weight for weight in self._weights if not self._is_right(weight)]
        if not wrong and not self._of_input(*self._inputs):
            return None
        # Only now, since tied maxima let a layer's gradient differ with no consequence. The last layer is the first
        # of the backward pass, and a container is at fault only if nothing in it is.
        faulty = {call: what for call in agreeing if (what := self._alone(call))}
        around = {outer for call in faulty for outer in call.ancestors()}
        if innermost := [call for call in faulty if call not in around]:
            return Difference(innermost[-1], agreeing[innermost[-1]], faulty[innermost[-1]])
        if not wrong:
            return Difference(self._pairing.lua[-1], self._pairing.port[-1], self._of_input(*self._inputs))
        last = wrong[-1]
        what = last.problem or f"the gradient of its {last.name} {self._judge.difference(last.lua, last.port)}"
        return Difference(last.owner, agreeing[last.owner], what)

    def summary(self) -> list[str]:
        own = [*self._inputs[0], *(value for weight in self._weights for value in weight.lua)]
        theirs = [*self._inputs[1], *(value for weight in self._weights for value in weight.port)]
        what = "the input and of " * bool(self._inputs[0]) + counted(len(self._weights), "weight")
        lines = [f"The gradients of {what} agree: {worst(own, theirs)}."]
        if self._unpaired:
            lines.append(f"Cannot pair these weights, so their gradients were not compared: {listed(self._unpaired)}.")
        return lines
