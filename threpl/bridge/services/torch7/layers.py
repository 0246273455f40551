"""Applying the rules of `formats/layers` to layers that Lua holds.

`lua/torch7/nn/support/upgrades.lua` is the other half.
"""

from collections import Counter
from typing import Any

from threpl.bridge.context import Context
from threpl.bridge.quirks import LuaTable
from threpl.bridge.services import Refusal
from threpl.bridge.services.torch7.files import File
from threpl.bridge.values import Values, decode, encode
from threpl.core.tensor import Tensor
from threpl.formats import layers
from threpl.formats.layers import gpu, old
from threpl.formats.layers.fields import Fields
from threpl.formats.t7.values import Record, SavedFunction


class _Fields(Fields):
    def __init__(self, table: LuaTable, values: Values, hooks: LuaTable) -> None:
        self._table, self._values, self._hooks = table, values, hooks

    def __getitem__(self, key: str | int) -> Any:
        value, code = self._hooks[b"get"](self._table, self._values.to_lua(key))
        if code:
            return SavedFunction(code, value)
        if self._values.is_table(value):
            return _Fields(value, self._values, self._hooks)
        return decode(value) if type(value) is bytes else self._values.from_lua(value)

    def _stored(self, value: Any) -> Any:
        if type(value) is Record:
            instance = _Fields(self._values.to_lua({}), self._values, self._hooks)
            instance.update(**value.fields)
            instance.become(value.class_name)
            return instance._table
        if type(value) is SavedFunction:
            return value.upvalues  # where `__getitem__` left the function itself
        if type(value) is _Fields:
            return value._table
        return self._values.to_lua([self._stored(item) for item in value] if type(value) is list else value)

    def __setitem__(self, key: str | int, value: Any) -> None:
        self._hooks[b"set"](self._table, self._values.to_lua(key), self._stored(value))

    def names(self) -> list[str]:
        return self._values.texts(self._hooks[b"names"](self._table))

    def become(self, class_name: str) -> None:
        self._hooks[b"become"](self._table, encode(class_name))


def equivalents() -> dict[str, str]:
    return {name: twin for name, (twin, _) in gpu.EQUIVALENTS.items()}


def classes_with_rules() -> dict[str, bool]:
    return dict.fromkeys([*old.RULES, *gpu.EQUIVALENTS], True)


def refuse(name: str) -> None:
    raise Refusal(str(gpu.NoEquivalent(name)))


def upgrade(context: Context, hooks: LuaTable, layer: LuaTable, name: str, keeps_class: bool) -> str | None:
    """Gives the layer's stock class, if it is stripped of its buffers."""
    fields = _Fields(layer, context.values, hooks)
    try:
        treatment = gpu.Treatment.KEEP if keeps_class else gpu.Treatment.EXPAND
        name = layers.upgrade(fields, name, treatment, context.has_device())
    except gpu.NoEquivalent as error:
        raise Refusal(str(error)) from None
    return name if layers.is_stripped(fields, name) else None


def restore_buffers(context: Context, hooks: LuaTable, layer: LuaTable, name: str, file: File, like: Tensor) -> None:
    dtypes = file.objects.reader.dtypes if file.objects else Counter()
    layers.restore_buffers(_Fields(layer, context.values, hooks), name, dtypes, like.dtype)
