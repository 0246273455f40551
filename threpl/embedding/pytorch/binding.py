"""A Lua module and the PyTorch tensors that lie on its weights."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable
from typing import Any

import torch

from threpl.bridge.crossing.proxies import LuaObject, side_of
from threpl.core.dtypes import DType
from threpl.core.memory import GPU, HOST
from threpl.embedding.pytorch import sides
from threpl.embedding.pytorch.sides import TorchSide
from threpl.embedding.pytorch.weights import Weight, weights_of
from threpl.embedding.session import Host

# Modules that share a weight in Lua share the Parameter, or an optimiser would keep two histories of it.
_PARAMETERS: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()


def _tensor_on(weight: Weight) -> Any:
    known = _PARAMETERS.get(weight.cells)
    if weight.is_parameter and known is not None and weight.is_under(known):
        return known
    # Its memory comes through `data`, so that autograd does not count Lua's own writes.
    return torch.nn.Parameter(torch.empty(0), not weight.is_frozen) if weight.is_parameter else torch.empty(0)


def _calling(method: Callable[[], None]) -> Callable[[], None]:
    """Lua must not keep alive the Python objects that keep it alive."""
    reference = weakref.WeakMethod(method)
    return lambda: alive() if (alive := reference()) else None


class Binding:
    """`tensors` has the Parameter or the buffer of each of `weights`. They stay the same objects when Lua's move."""

    def __init__(self, module: LuaObject, recurrent: bool | None, known: dict[tuple[str, ...], Any]) -> None:
        host = side_of(module) if isinstance(module, LuaObject) else None
        if not isinstance(host, Host) or not host.request("ask", "layers", "isLayer", module)[0]:
            kind = f"Lua {host.request('type', module)[0]}" if host else type(module).__name__
            raise TypeError(f"LuaModule takes an nn.Module or an nn.Criterion from a threpl.Session, not a {kind}")
        self.module, self.side, self.recurrent = module, TorchSide(host), recurrent
        self.weights: list[Weight] = []
        self.tensors: list[Any] = []
        self.on_change: Callable[[], None] = lambda: None
        self._known = known
        # As a proxy, since a function would hold the host, and so keep the session open.
        self._handle = host.request("ask", "bindings", "new", module, host.link.guest.proxy(_calling(self.refresh)))[0]
        self.refresh()

    def watch(self, method: Callable[[], None]) -> None:
        """The method is called whenever `weights` is new."""
        self.on_change = _calling(method)

    def refresh(self) -> None:
        """Follows whatever Lua has done to the module."""
        if not self.side.ask("bindings", "isCurrent", self._handle)[0]:
            with self.side.turn():
                self._follow(self.side.ask("bindings", "news", self._handle)[0])
                self.side.ask("bindings", "settle", self._handle)

    def _follow(self, news: dict[str, Any]) -> None:
        known = self._known or {tuple(weight.path): x for weight, x in zip(self.weights, self.tensors)}
        weights, tensors = weights_of(news["weights"]), []
        for weight in weights:
            x = known.get(tuple(weight.path))
            if x is None or isinstance(x, torch.nn.Parameter) != weight.is_parameter:
                x = _tensor_on(weight)
            self._place(x, weight)
            tensors.append(x)
        self.weights, self.tensors, self._known = weights, tensors, {}
        self.parts, self.dtype = news["parts"], sides.type_named(news.get("type"))
        self.takes_steps = news["takesSteps"] if self.recurrent is None else self.recurrent
        self.holds_steps = news["holdsSteps"] and self.recurrent is None
        self.on_change()

    @staticmethod
    def _place(x: Any, weight: Weight) -> None:
        memory, gradient = weight.memory, x.grad
        x.grad, x.data = None, memory
        if gradient is not None and gradient.shape == memory.shape:
            x.grad = gradient.to(memory.device, memory.dtype)
        if weight.is_parameter:
            _PARAMETERS[weight.cells] = x

    def convert(self, change: Callable[[Any], Any]) -> None:
        """Does in Lua what `change` does to a tensor's type and device."""
        self.refresh()
        if self.dtype is None or (wanted := sides.type_after(change, self.dtype)) is self.dtype:
            return
        with self.side.turn():
            for weight, x in zip(self.weights, self.tensors):
                weight.adopt(x)
            self.side.convert(self.module, wanted)
        self.refresh()

    def kept(self, value: Any) -> Any:
        """Something that Lua gave, in a form that its next pass will not change."""
        if isinstance(value, LuaObject):
            return self.side.host.request("same", value)[0]
        return value.clone() if isinstance(value, torch.Tensor) else value

    def like_output(self, output: Any, gradient: Any) -> Any:
        """Lua's own copy of an output's gradient, or of zeros, where the output lay."""
        is_far = self.dtype and self.dtype.memory is GPU and output.device == sides.empty_of(self.dtype).device
        dtype: DType = sides.type_of(output).within(GPU if is_far or not output.is_cpu else HOST)
        return sides.copy_for_lua(output.new_zeros(()).expand(output.shape) if gradient is None else gradient, dtype)
