"""The class that stands for a layer with no rule. It holds all that the layer saved, and lacks only a `forward`."""

import re
from typing import Any

import numpy as np

from threpl.checkpoints import layers, tree
from threpl.checkpoints.layers import Role
from threpl.checkpoints.pytorch.calls import INDENT, Call, class_body, literal
from threpl.checkpoints.pytorch.names import Names
from threpl.checkpoints.pytorch.saved import Saved
from threpl.checkpoints.wording import short
from threpl.core.dtypes import Array
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.formats.t7 import printable
from threpl.formats.t7.values import Dict, List, Record

_SCALARS = (int, float, bool, str, bytes)
_BOOKKEEPING = ("output", "gradInput", "train", "_type", "sharedClones")
_DEEPEST = 8
_LONGEST_STORAGE = 64  # a longer one is data, and no list of sizes
_NOT_PLAIN = object()
_FORWARD = "forward(self, x)"


class _Holdings:
    """A table with tensors or modules in it is spread out: `cells[1]` becomes `cells_0`."""

    def __init__(self, layer: Saved) -> None:
        self.layer, self.names = layer, Names(taken=("settings", "dim", "copies"))
        modules = layer["modules"] if type(layer["modules"]) is List else []
        self.call = Call("", *(layer.converted(module, i) for i, module in enumerate(modules)))
        self.setting_names = Names()
        self.lines = ["super().__init__(*modules)", "self.settings = settings"]
        self._seen = {id(module) for module in modules}
        self._plain: dict[int, Any] = {}

    def _as_setting(self, value: Any, depth: int = 0) -> Any:
        if value is None or type(value) in _SCALARS:
            return value
        if type(value) is Storage and len(value) <= _LONGEST_STORAGE:
            return value.data.tolist()
        if type(value) not in (List, Dict) or depth > _DEEPEST or id(value) in self._plain:
            return _NOT_PLAIN  # a table that was met before is not written out again
        self._plain[id(value)] = value
        pairs = dict(enumerate(value)) if type(value) is List else value
        plain = {key: self._as_setting(item, depth + 1) for key, item in pairs.items()}
        if any(item is _NOT_PLAIN or type(key) not in _SCALARS for key, item in plain.items()):
            return _NOT_PLAIN
        return list(plain.values()) if type(value) is List else plain

    def _add_array(self, key: str, array: Array, is_learned: bool) -> None:
        name, zeros = self.names.like(key, "tensor"), f"torch.zeros({literal(array.shape)})"
        if is_learned and array.dtype.kind == "f":
            self.call.parameters[name] = array
            self.lines.append(f"self.{name} = nn.Parameter({zeros})")
        else:
            self.call.buffers[name] = array
            self.lines.append(f'self.register_buffer("{name}", {zeros}{".long()" * (array.dtype.kind != "f")})')

    def _add_module(self, key: str, module: Record) -> None:
        name, call = self.names.like(key, "module"), self.layer.converted(module, key)
        self.call.children.append((name, call))
        self.lines.append(f"self.{name} = {call.text(INDENT * 2, len(name) + 8)}")

    def add(self, key: str, value: Any, is_learned: bool, depth: int = 0) -> None:
        self._plain.clear()
        if (setting := self._as_setting(value)) is not _NOT_PLAIN:
            self.call.options[self.setting_names.like(key, "setting")] = setting
        elif type(value) is Storage:
            self._add_array(key, value.data, False)
        elif type(value) is Tensor and value.count <= len(value.storage):
            if value.count:
                self._add_array(key, np.asarray(value.array), is_learned)
        elif not tree.is_container(value) or depth > _DEEPEST:
            self.layer.leaves_behind("what a layer to fill in holds, such as functions", key)
        elif id(value) not in self._seen and not self.layer.translator.is_within(value):
            self._seen.add(id(value))
            if layers.is_layer(value):
                self._add_module(key, value)
                return
            pairs = dict(enumerate(value)) if type(value) is List else getattr(value, "fields", value)
            for inner, item in pairs.items():
                self.add(f"{key}.{tree.key_text(inner)}", item, is_learned, depth + 1)


def to_fill_in(layer: Saved) -> Call:
    record, holdings = layer.record, _Holdings(layer)
    fields = [(tree.key_text(key), value, role) for key, value, role in layers.own_fields(record)]
    fields.sort(key=lambda field: field[0])
    gradients = {f"grad{key[:1].upper()}{key[1:]}" for key, _, role in fields if role is Role.PARAMETER}
    for key, value, role in fields:
        if key not in gradients and key not in _BOOKKEEPING:
            holdings.add(key, value, role is Role.PARAMETER)
    message = literal(f"fill in the forward pass of {short(record.class_name)}")
    methods = {
        "__init__(self, *modules, **settings)": holdings.lines,
        _FORWARD: [f"raise NotImplementedError({message})  # TODO"],
    }
    stem = re.sub(r"\W", "", record.class_name.rpartition(".")[2][:60], flags=re.ASCII)
    holdings.call.function = layer.translator.define(f"Todo{stem}", class_body("Branches", methods))
    return holdings.call


def with_source(definition: str, lua_class: str, source: str) -> str:
    """Puts Lua above the `forward` to fill in. Whatever could end a comment is written as an escape."""
    if not source:
        return definition
    lines = [f"{short(lua_class)} in Lua, where indices and dimensions count from 1:", "", *source.split("\n")]
    comment = "".join(f"{INDENT}# {printable(line.expandtabs(4))}".rstrip() + "\n" for line in lines)
    before, method, after = definition.rpartition(f"{INDENT}def {_FORWARD}:\n")
    return before + comment + method + after
