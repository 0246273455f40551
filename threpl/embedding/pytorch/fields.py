"""The fields of `load_lua`'s layers, between the form of a file and the form that PyTorch 0.4 gave."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from threpl.checkpoints.pytorch.running import Table
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.formats.t7.values import Dict, List, Record

#: What a value becomes; and, if that is a container, its empty table and the entries to fill that with.
Conversion = tuple[Any, Any, Any]

_POSITIONS = ("dim", "dimension", "index", "offset", "inputDimension", "outputDimension")


class Fields:
    """A saved layer, whose `vars` are its fields. `_functions` has those that are Lua functions."""

    __slots__ = ("__dict__", "__weakref__", "_twin")
    _typename: str
    _twin: Any


class Rebuilder:
    """Converts values to any depth, each once. It does not recurse, since the nodes of a graph are a long chain."""

    def __init__(self, convert: Callable[[Any], Conversion]) -> None:
        self._convert = convert
        self._done: dict[int, tuple[Any, Any]] = {}
        self._waiting: list[tuple[Any, Any]] = []

    def _new(self, value: Any) -> Any:
        if id(value) not in self._done:
            new, table, entries = self._convert(value)
            self._done[id(value)] = new, value  # which must live on, or its id might be used again
            self._waiting.append((table, entries))
        return self._done[id(value)][0]

    def __call__(self, root: Any) -> Any:
        result = self._new(root)
        while self._waiting:
            table, entries = self._waiting.pop()
            if isinstance(table, list):
                table.extend(map(self._new, entries))
            elif table is not None:
                table.update((self._new(key), self._new(item)) for key, item in entries.items())
        return result


def shifted(class_name: str, fields: dict[Any, Any], step: int) -> dict[Any, Any]:
    """PyTorch's reader counted dimensions and indices from 0. Those that count from the end are the same in both."""

    def moved(number: Any) -> Any:
        return number + step if type(number) is int and min(number, number + step) >= 0 else number

    changes = {key: moved(fields[key]) for key in _POSITIONS if class_name.startswith("nn.") and key in fields}
    if class_name == "nn.Transpose" and isinstance(swaps := fields.get("permutations"), list):
        changes["permutations"] = List(List(map(moved, swap)) if isinstance(swap, list) else swap for swap in swaps)
    return fields | changes


def for_lua(layer: Fields) -> dict[str, Any]:
    fields = {name: value for name, value in vars(layer).items() if value is not None}
    return shifted(layer._typename, {**fields.pop("_functions", {}), **fields}, 1)


def storage_as_tensor(storage: Storage) -> Any:
    x = torch.from_numpy(storage.data)
    x.is_lua_storage = True
    return x


def is_storage(value: Any) -> bool:
    return isinstance(value, torch.Size) or (isinstance(value, torch.Tensor) and hasattr(value, "is_lua_storage"))


def class_of(value: Any) -> str | None:
    """For a Table that was an instance, such as a node of a graph."""
    return vars(value).get("_typename") if isinstance(value, Table) else None


def as_saved(value: Any) -> Conversion:
    """As the reader of files would give it."""
    if isinstance(value, Fields):
        record = Record(value._typename)
        return record, record.fields, for_lua(value)
    if isinstance(value, list | dict):
        table = List() if isinstance(value, list) else Dict()
        return table, table, value
    if not isinstance(value, torch.Tensor | torch.Size):
        return value, None, None
    x = Tensor.adopt(torch.as_tensor(value).detach().cpu().contiguous().numpy())
    return x.storage if is_storage(value) else x, None, None
