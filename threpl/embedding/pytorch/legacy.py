"""What `threpl.load_lua` gives: layers with the methods of PyTorch 0.4's `torch.legacy.nn`. Lua does their work."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any

import torch

from threpl.checkpoints import layers
from threpl.checkpoints.pytorch import running
from threpl.checkpoints.pytorch.running import Table
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.embedding.pytorch import fields, twins
from threpl.embedding.pytorch.fields import Conversion, Fields, Rebuilder
from threpl.embedding.pytorch.sides import cells, mapped
from threpl.formats.t7.values import Dict, List, Record, SavedFunction

# The fields that PyTorch gave other names, and by how much Lua's value is greater.
_RENAMED = {
    "nn.ReLU nn.Threshold": {"value": ("val", 0)},
    "nn.HardShrink nn.SoftShrink nn.GradientReversal": {"lambd": ("lambda", 0)},
    "nn.SpatialAdaptiveMaxPooling": {"h": ("H", 0), "w": ("W", 0)},
    "nn.Unsqueeze": {"dim": ("pos", 1)},
}


def _kept(value: Any) -> Any:
    """A result that the next pass leaves alone. A loss is a tensor too."""
    if type(value) in (int, float):
        return torch.tensor(value, dtype=torch.float64)
    return value.clone() if isinstance(value, torch.Tensor) else value


def _pass(name: str) -> Callable[..., Any]:
    def method(self: Layer, input: Any, *arguments: Any, scale: float | None = None) -> Any:
        results = twins.call(self, name, input, *arguments, *[scale] * (scale is not None), takes_input=True)
        return mapped(_kept, results[0]) if results else None

    method.__name__, method.__doc__ = name, f"Lua's `{name}`."
    return method


def _command(name: str) -> Callable[..., Layer]:
    def method(self: Layer, *arguments: Any) -> Layer:
        twins.call(self, name, *arguments)
        return self

    method.__name__, method.__doc__ = name, f"Lua's `{name}`. Gives the layer."
    return method


def _children(layer: Fields) -> list[Any]:
    return vars(layer).get("modules") or []


class Layer(Fields):
    """A saved layer, with its fields as attributes. Its class has the name that Torch7's had, less the package."""

    weight = bias = gradWeight = gradBias = None

    forward, updateOutput = _pass("forward"), _pass("updateOutput")
    backward, updateGradInput = _pass("backward"), _pass("updateGradInput")
    accGradParameters, accUpdateGradParameters = _pass("accGradParameters"), _pass("accUpdateGradParameters")
    backwardUpdate = _pass("backwardUpdate")
    zeroGradParameters, updateParameters = _command("zeroGradParameters"), _command("updateParameters")
    training, evaluate = _command("training"), _command("evaluate")
    reset, clearState = _command("reset"), _command("clearState")

    def parameters(self) -> tuple[list[Any], list[Any]] | None:
        """A list of the weights and a list of their gradients, or None if there are none."""
        lists = twins.call(self, "parameters")
        if not lists or not lists[0]:
            return None
        everything = (x for layer in Layer.listModules(self) for x in vars(layer).values())
        own = {cells(x): x for x in everything if isinstance(x, torch.Tensor)}
        weights, gradients = mapped(lambda x: own.get(cells(x), x), lists[:2])
        return weights, gradients

    def flattenParameters(self) -> tuple[Any, Any] | None:
        """Moves all weights into one vector and all gradients into another, and gives the two."""
        return tuple(twins.call(self, "getParameters")) if Layer.parameters(self) else None

    def type(self, type: Any = None, tensorCache: Any = None) -> Any:
        """Converts it to a type such as 'torch.FloatTensor'. With no argument, gives its type."""
        if type is None:
            return twins.type_name(self)
        twins.convert(self, lambda x: x.type(type))
        return self

    def float(self) -> Layer:
        return Layer.type(self, "torch.FloatTensor")

    def double(self) -> Layer:
        return Layer.type(self, "torch.DoubleTensor")

    def cuda(self, device: Any = None) -> Layer:
        twins.convert(self, lambda x: x.float().cuda(device))
        return self

    def get(self, index: int) -> Any:
        """The module at a position, from 0."""
        return _children(self)[index]

    def size(self) -> int:
        return len(_children(self))

    def add(self, module: Layer) -> Layer:
        vars(self)["modules"].append(module)
        return self

    def insert(self, module: Layer, index: int) -> None:
        vars(self)["modules"].insert(index, module)

    def remove(self, index: int = -1) -> None:
        del vars(self)["modules"][index]

    def listModules(self) -> list[Layer]:
        return [self, *(inner for module in _children(self) for inner in Layer.listModules(module))]

    def apply(self, callback: Callable[[Layer], object]) -> None:
        """Calls it on this layer, and then on everything inside."""
        callback(self)
        for module in _children(self):
            Layer.apply(module, callback)

    def applyToModules(self, callback: Callable[[Layer], object]) -> None:
        for module in _children(self):
            callback(module)

    def findModules(self, kind: Any, container: Layer | None = None) -> tuple[list[Layer], list[Layer | None]]:
        """The layers of a class, or of a name such as 'nn.Linear'; and the container of each."""
        is_one = kind in (self._typename, self.__class__.__name__, self.__class__)
        found, containers = [self] * is_one, [container] * is_one
        for module in _children(self):
            more, theirs = Layer.findModules(module, kind, self)
            found, containers = found + more, containers + theirs
        return found, containers

    def replace(self, callback: Callable[[Layer], Layer]) -> Layer:
        """Puts `callback(layer)` in the place of each layer inside, and gives it for this one."""
        if "forwardnodes" in vars(self):
            raise TypeError("the layers of a graph cannot be replaced through load_lua")
        replacement = callback(self)
        for i, module in enumerate(_children(self)):
            _children(self)[i] = Layer.replace(module, callback)
        return replacement

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (self._typename,), vars(self)

    def __repr__(self) -> str:
        inner = [f"({i}): {module!r}".replace("\n", "\n  ") for i, module in enumerate(_children(self))]
        return self._typename + " {\n  " * bool(inner) + "\n  ".join(inner) + "\n}" * bool(inner)


def _alias(name: str, step: int) -> property:
    return property(
        lambda layer: vars(layer)[name] - step, lambda layer, value: vars(layer).update({name: value + step})
    )


@functools.cache
def _class(name: str) -> type[Layer]:
    renamed = next((names for classes, names in _RENAMED.items() if name in classes.split()), {})
    members = {"_typename": name, **{new: _alias(*old) for new, old in renamed.items()}}
    return type(ascii(name.rpartition(".")[2])[1:-1], (Layer,), members)


def _blank(name: str) -> Layer:
    """Users' pickles name this function, so it cannot move."""
    return _class(name)()


def _own_fields(record: Record) -> dict[str, Any]:
    """A function would hide the method of its name, so those lie apart."""
    reserved = ("_typename", "_twin", "_functions")
    named = {key: value for key, value in record.fields.items() if type(key) is str and key not in reserved}
    functions = Dict({key: value for key, value in named.items() if type(value) is SavedFunction})
    own = {key: value for key, value in named.items() if not key.startswith("__") and key not in functions}
    return fields.shifted(record.class_name, own, -1) | ({"_functions": functions} if functions else {})


def load(path: str | os.PathLike[str]) -> Any:
    memories: dict[Storage, Any] = {}

    def loaded(value: Any) -> Conversion:
        if type(value) is Storage:
            return fields.storage_as_tensor(value), None, None
        if type(value) is Tensor:
            if not value.array.size:
                return torch.from_numpy(value.array), None, None
            memory = memories.setdefault(value.storage, torch.from_numpy(value.storage.data))
            return memory.as_strided(value.sizes, value.strides, value.offset), None, None
        if layers.is_layer(value):
            layer = _blank(value.class_name)
            return layer, vars(layer), _own_fields(value)
        if type(value) not in (Record, Dict, List):
            return value, None, None
        table = List() if type(value) is List else Table()
        if type(value) is Record:
            vars(table)["_typename"] = value.class_name
        return table, table, value.fields if type(value) is Record else value

    return Rebuilder(loaded)(running.read(path))
