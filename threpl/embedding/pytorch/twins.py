"""For `load_lua`: each layer has a twin in Lua, which computes for it. See `lua/runtime/python/twins.lua`.

Programs change a layer's fields as they please, so before each call the twins get what has changed, and after it the
layers get what Lua has. Tensors are shared, not copied.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable
from typing import Any

import torch

from threpl.core import exchange
from threpl.core.dtypes import DOUBLE, DType
from threpl.core.memory import GPU
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes
from threpl.embedding.pytorch import fields, sides
from threpl.embedding.pytorch.fields import Conversion, Fields, Rebuilder
from threpl.embedding.pytorch.foreign import Foreign
from threpl.embedding.pytorch.sides import TorchSide, cells, mapped, tensors_in
from threpl.formats.t7.bytecode import does_nothing
from threpl.formats.t7.values import Dict, List, SavedFunction

_RESULTS = ("output", "gradInput")
_DEEPEST = 20


@functools.cache
def _side() -> TorchSide:
    side = sides.own_side()
    side.host.request("require", "nngraph")
    return side


class Twin:
    def __init__(self, layer: Fields) -> None:
        self.handle, is_foreign = _side().ask("twins", "new", layer._typename)
        self.marks: dict[str, Hashable] | None = None  # of the fields as Lua has them
        self.held: dict[str, Any] = {}  # those fields, so that no other object takes the id of one
        self.inner: dict[str, list[Fields]] = {}  # the layers in each
        self.given: tuple[Hashable, Any, Any] = None, None, None  # the last input, and Lua's copy of it
        if is_foreign:
            own = Foreign(layer, _side())
            functions = {"forward": own.forward, "backward": own.backward, "accumulate": own.accumulate}
            _side().ask("twins", "computeBy", self.handle, functions)


def _twin(layer: Fields) -> Twin:
    if not hasattr(layer, "_twin"):
        layer._twin = Twin(layer)
    return layer._twin


def _mark(value: Any, depth: int = 0) -> Hashable:
    """It changes when a field does, short of a tensor's elements and of what is in another layer or in a node."""
    if isinstance(value, torch.Tensor):
        return cells(value)
    if isinstance(value, list | tuple) and depth < _DEEPEST:
        return tuple(_mark(entry, depth + 1) for entry in value)
    if isinstance(value, dict) and depth < _DEEPEST and not fields.class_of(value):
        return frozenset((_mark(key, _DEEPEST), _mark(entry, depth + 1)) for key, entry in value.items())
    return (type(value).__name__, value) if isinstance(value, int | float | str | bytes) else id(value)


class _Sender:
    """Gives values the form in which they cross."""

    def __init__(self) -> None:
        self.instances: list[list[Any]] = []
        self._storages: dict[Hashable, Storage] = {}
        self._met: list[Fields] = []
        self._rebuilt = Rebuilder(self._converted)

    def sent(self, value: Any) -> tuple[Any, list[Fields]]:
        """With the layers in it."""
        self._met = _layers_in(value)
        return self._rebuilt(value), self._met

    def _shared(self, x: Any) -> Tensor:
        """Tensors on one storage are so in Lua too, where some layers look for that."""
        x, dtype = torch.atleast_1d(x.detach()), sides.type_of(x)
        if not x.numel():
            return shapes.empty(dtype if x.is_cpu else dtype.within(GPU))
        if not x.is_cpu:
            sides.open_gpu(x.device)
            return _side().to_tensor(x)  # type: ignore[return-value]
        memory = x.untyped_storage()
        if (key := (memory.data_ptr(), memory.nbytes(), dtype)) not in self._storages:
            self._storages[key] = exchange.from_array(x.new_empty(0).set_(memory).numpy().view(dtype.numpy)).storage
        return Tensor(self._storages[key], x.storage_offset(), tuple(x.shape), x.stride())

    def _converted(self, value: Any) -> Conversion:
        if isinstance(value, Fields):
            self._met.append(value)
            return _twin(value).handle, None, None
        if isinstance(value, SavedFunction):
            return _side().ask("twins", "standIn", does_nothing(value.code))[0], None, None
        if fields.is_storage(value):
            x = self._shared(torch.as_tensor(value))
            return _side().request("ask", "twins", "storageOf", x)[0], None, None
        if isinstance(value, list | tuple | dict):
            table = Dict() if isinstance(value, dict) else List()
            self.instances += [[table, name]] if (name := fields.class_of(value)) else []
            return table, table, value
        return self._shared(value) if isinstance(value, torch.Tensor) else value, None, None


def _layers_in(value: Any) -> list[Fields]:
    entries = value if isinstance(value, list | tuple) else [value]
    return [entry for entry in entries if isinstance(entry, Fields)]


def _send(root: Fields) -> list[Fields]:
    """Gives every layer that Lua can reach from this one."""
    found, seen, changes, sender, marks = [root], {id(root)}, [], _Sender(), []
    for layer in found:  # grows on the way
        twin, own = _twin(layer), fields.for_lua(layer)
        before, now = twin.marks or {}, {name: _mark(value) for name, value in own.items()}
        changed, removed = {}, [name for name in before if name not in now]
        for name, value in own.items():
            if before.get(name) != now[name]:
                # The file may hold these very tensors elsewhere, and Lua is about to write to them.
                value = sides.cloned(value) if name in _RESULTS and twin.marks is None else value
                changed[name], twin.inner[name] = sender.sent(value)
            for inner in twin.inner.get(name, ()):
                found += [inner] * (id(inner) not in seen)
                seen.add(id(inner))
        if changed or removed or twin.marks is None:
            changes.append({"twin": twin.handle, "fields": changed, "removed": removed, "isNew": twin.marks is None})
            marks.append((twin, now, own))
    if changes:
        _side().ask("twins", "update", changes, sender.instances)
    for twin, now, own in marks:
        twin.marks, twin.held = now, own
    return found


def _receive(layers: list[Fields]) -> None:
    (everything,) = _side().ask("twins", "fields", [layer._twin.handle for layer in layers])
    for layer, found in zip(layers, everything):
        twin, own = layer._twin, vars(layer)
        found = found if isinstance(found, dict) else {}
        changed = {name: value for name, value in found.items() if twin.marks.get(name) != _mark(value)}
        dropped = [name for name, x in twin.held.items() if isinstance(x, torch.Tensor) and name not in found]
        for name in dropped:
            if not fields.is_storage(twin.held[name]):
                own[name] = None
                del twin.marks[name], twin.held[name]
        twin.marks |= {name: _mark(value) for name, value in changed.items()}
        twin.held |= changed
        own |= fields.shifted(layer._typename, changed, -1)


def _type(layer: Fields) -> DType | None:
    return sides.type_named(next(iter(_side().ask("layers", "typeOf", layer._twin.handle)), None))


def call(layer: Fields, method: str, *arguments: Any, takes_input: bool = False) -> list[Any]:
    """Lua's method of that name. Tensors go as copies of the layer's type, and come as views."""
    with _side().turn():
        layers = _send(layer)
        twin, dtype = layer._twin, _type(layer) if tensors_in(arguments) else None
        given = mapped(lambda x: sides.copy_for_lua(x, dtype), arguments)
        if method in ("forward", "updateOutput"):
            twin.given = _mark(arguments[0]), arguments[0], given[0]
        elif takes_input and twin.given[0] == _mark(arguments[0]):
            given[0] = twin.given[2]  # as the layers that work in place have left it
        try:
            return _side().ask("twins", "call", twin.handle, method, *given)
        finally:
            _receive(layers)


def convert(layer: Fields, change: Callable[[Any], Any]) -> None:
    """Does to the layer what `change` does to a tensor's type and device."""
    with _side().turn():
        layers = _send(layer)
        _side().convert(layer._twin.handle, sides.type_after(change, _type(layer) or DOUBLE))
        _receive(layers)
        for inner in layers:
            inner._twin.given = None, None, None


def type_name(layer: Fields) -> str:
    """As PyTorch spells it."""
    with _side().turn():
        _send(layer)
        return sides.empty_of(_type(layer) or DOUBLE).type()
