"""`threpl.LuaModule`."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from threpl.api import tensor
from threpl.bridge.crossing.proxies import LuaObject
from threpl.embedding import session
from threpl.embedding.pytorch import passes, sides
from threpl.embedding.pytorch.binding import Binding
from threpl.embedding.pytorch.passes import Pass, Run
from threpl.embedding.pytorch.sides import TorchSide, mapped, tensors_in, with_tensors

_RESERVED = {*dir(torch.nn.Module()), "module", "forget"}


def _name(key: str) -> str:
    name = key.replace(".", "_")
    return f"{name}_" if name in _RESERVED or name[:1] in ("", "_") else name


class Part(torch.nn.Module):
    """A Lua layer's weights, under their names. Only the whole can be called."""

    def __setattr__(self, name: str, value: Any) -> None:
        """A tensor that is put in the place of a weight gives Lua its values, and takes Lua's memory."""
        binding = vars(self).get("_owner", lambda: None)()
        old = binding and self._parameters.get(name, self._buffers.get(name))
        super().__setattr__(name, value)
        for i, own in enumerate(binding.tensors if binding and isinstance(value, torch.Tensor) else ()):
            if own is old:
                try:
                    binding.weights[i].adopt(value)
                except ValueError:
                    super().__setattr__(name, old)
                    raise
                binding.tensors[i] = value

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_owner"}

    def __getitem__(self, index: int) -> Any:
        """The layer at a position, from 0, if it has weights."""
        if str(index) not in self._modules:
            raise IndexError(f"no layer with weights is at position {index}")
        return self._modules[str(index)]

    __iter__ = None  # or Python would stop at the first layer that has none


class _Travelling:
    """A Lua module while its LuaModule is copied or pickled."""

    def __init__(self, module: LuaObject, side: TorchSide) -> None:
        self.module, self.side = module, side

    def __deepcopy__(self, _memo: dict[int, Any]) -> _Travelling:
        return _Travelling(self.module.clone(), self.side)

    def __reduce__(self) -> tuple[Any, ...]:
        with self.side.turn():
            data, classes = self.side.ask("bindings", "serialize", self.module)
        return _arrived, (data, list(classes))


def _arrived(data: bytes, classes: list[str]) -> _Travelling:
    """In the newest session that has the classes. Users' pickles name this function, so it cannot move."""
    for side in *map(TorchSide, session.open_hosts()), None:
        side = side or sides.own_side()
        side.host.request("require", "nngraph")
        if not (missing := side.ask("bindings", "missingClass", dict.fromkeys(classes, True))):
            return _Travelling(side.host.request("eval", "torch.deserialize(...)", data)[0], side)
    raise RuntimeError(f"this LuaModule needs the class {missing[0]}: first require its file in a threpl.Session")


def _as_tensor(value: Any) -> Any:
    is_array = isinstance(value, np.ndarray | tensor.Tensor)
    return torch.from_numpy(np.array(value)) if is_array else value


class LuaModule(Part):
    """Any module or criterion of Lua's nn, as a `torch.nn.Module`. Its parameters lie on the memory of Lua's weights.

        lua = threpl.Session()
        net = threpl.LuaModule(lua["torch"].load("model.t7"))
        net(x).square().mean().backward()

    `recurrent` says whether each forward is one time step of a sequence, which `backward` goes back through. By default
    that holds for a class that has a `forget` of its own.
    """

    def __init__(self, module: LuaObject, *, recurrent: bool | None = None) -> None:
        super().__init__()
        self._places: list[tuple[dict[str, Any], str]] = []  # for each weight, a Part's table, and its name there
        self._bind(Binding(module, recurrent, {}))
        self.training = getattr(module, "train", True) is not False
        for part in self.modules():
            part.training = self.training

    @property
    def module(self) -> LuaObject:
        """The Lua module."""
        return self._binding.module

    def _bind(self, binding: Binding) -> None:
        self._binding = binding
        self._sequence: tuple[Run, Any] | None = None  # the run that the next time step joins, and its last token
        binding.watch(self._register)
        self._register()

    def _part(self, steps: list[str]) -> Part:
        part: Part = self
        for step in steps:
            if step not in part._modules:
                part.add_module(step, Part().train(self.training))
            part = part._modules[step]
        return part

    def _register(self) -> None:
        binding, places = self._binding, []
        for table, name in self._places:
            table.pop(name, None)
        for weight, x in zip(binding.weights, binding.tensors):
            *steps, name = map(_name, weight.path)
            part = self._part(steps)
            while name in part._parameters or name in part._buffers or name in part._modules:
                name += "_"
            table = part._parameters if weight.is_parameter else part._buffers
            table[name] = x
            part._owner = weakref.ref(binding)
            places.append((table, name))
        self._places = places

    def _values(self) -> list[Any]:
        return [table[name] for table, name in self._places]

    def forward(self, *arguments: Any) -> Any:
        """Gives the arguments to Lua's `forward`. The gradient flows to the first that holds tensors."""
        binding, arguments = self._binding, tuple(mapped(_as_tensor, arguments))
        inputs, *others = [found for argument in arguments if (found := tensors_in(argument))] or [[]]
        if torch.is_grad_enabled() and any(x.requires_grad for found in others for x in found):
            raise RuntimeError(
                "Lua gives a gradient only for its first argument, not for a criterion's target, so detach() the "
                "others. To give a module a table of inputs, pass one list"
            )
        with binding.side.host.gate.lock:
            binding.refresh()
            is_recorded = torch.is_grad_enabled()
            run, token = self._sequence or (None, None)
            self._sequence = None
            with binding.side.turn():
                if not (run and is_recorded and run.is_open()):
                    run, token = Run(binding), None
                with passes.using(binding, self._values()):
                    step = run.forward(arguments)
            binding.refresh()  # some layers make their weights in their first pass
            output, others = step.output, step.others
            if is_recorded:
                token, *outputs = Pass.apply(run, step, token, *inputs, *self._values())
                output = with_tensors(output, outputs)
                self._sequence = (run, token) if binding.takes_steps and token.requires_grad else None
        return (output, *others) if others else output

    def forget(self) -> None:
        """Starts a new sequence, for a module that takes time steps. The last one can still have its backward."""
        self._sequence = None
        with self._binding.side.turn():
            self._binding.side.ask("runs", "forget", self.module)

    def train(self, mode: bool = True) -> LuaModule:
        super().train(mode)
        binding = self._binding
        binding.refresh()
        with binding.side.turn():
            binding.side.ask("runs", "setMode", binding.module, binding.parts, mode)
        return self

    def _apply(self, change: Callable[[Any], Any], *arguments: Any, **options: Any) -> LuaModule:
        """Behind `to`, `cuda`, `float` and the like. Once Lua has converted its weights, they need no more."""
        self._binding.convert(change)
        return super()._apply(change, *arguments, **options)

    def __getstate__(self) -> dict[str, Any]:
        binding = self._binding
        binding.refresh()
        known = {tuple(weight.path): x for weight, x in zip(binding.weights, self._values())}
        travelling = _Travelling(binding.module, binding.side), binding.recurrent, known
        return super().__getstate__() | {"_binding": travelling, "_sequence": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        travelling, recurrent, known = state["_binding"]
        values = {path: x.detach() for path, x in known.items()}  # where `map_location` has put them
        binding = Binding(travelling.module, recurrent, known)
        self._bind(binding)
        like = next((x for x in values.values() if x.is_floating_point()), None)
        if like is not None:
            binding.convert(lambda x: x.to(like.device))
        for weight in binding.weights:
            if tuple(weight.path) in values:
                weight.memory.copy_(values[tuple(weight.path)])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.module!r})"
