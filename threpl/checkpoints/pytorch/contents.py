"""Telling a checkpoint's models from the rest, such as vocabularies and options, which becomes JSON."""

from collections import defaultdict
from typing import Any

from threpl.checkpoints import layers, tree
from threpl.core.dtypes import Array
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.formats.t7.values import FormatError, List, Record, SavedFunction

_LISTED = 10_000  # elements, beyond which a tensor goes with the weights
_DEEPEST = 100
_MOST_VALUES = 20_000_000
_VOCABULARIES = ("idx_to_token", "token_to_idx")  # which torch-rnn keeps in its model
_NOTHING = object()


class Contents:
    """`data` has the checkpoint's shape, without its models. Names are those of `--inspect`."""

    def __init__(self, root: Any) -> None:
        self.models: dict[str, Record] = {}
        self.arrays: dict[str, Array] = {}
        self.left: dict[str, list[str]] = defaultdict(list)
        self._count, self._open = 0, list[int]()
        data = self._plain(root, "")
        self.data = None if data is _NOTHING else data

    def model(self, name: str) -> Record:
        if name not in self.models:
            names = ", ".join(map(repr, sorted(self.models))) or "none"
            has = "only one, which needs no name" if list(self.models) == [""] else names
            raise ValueError(f"the file has no model called {name!r}, but has {has}")
        return self.models[name]

    def _unused(self, name: str) -> str:
        while name in self.models or name in self.arrays:
            name += "~"
        return name

    def _array(self, array: Array, name: str, is_real: bool) -> Any:
        if array.size <= _LISTED:
            return array.tolist()
        if not is_real:
            self.left["large tensors that repeat their elements"].append(name)
            return None
        self.arrays[name := self._unused(name)] = array
        return {"tensor": name}

    def _plain(self, value: Any, name: str) -> Any:
        self._count += 1
        if self._count > _MOST_VALUES:
            raise FormatError(f"it holds over {_MOST_VALUES:,} values beside its models")
        if layers.is_layer(value) and value.class_name != "nn.StochasticGradient":
            self.models[self._unused(name)] = value
            return self._table({key: value[key] for key in _VOCABULARIES if key in value}, name) or _NOTHING
        if type(value) is Tensor:
            return self._array(value.array, name, value.count <= len(value.storage))
        if type(value) is Storage:
            return self._array(value.data, name, True)
        if not tree.is_container(value) and type(value) is not SavedFunction:
            return value.decode(errors="surrogateescape") if type(value) is bytes else value
        if type(value) is SavedFunction or id(value) in self._open or len(self._open) > _DEEPEST:
            self.left["functions, and tables within themselves or very deep"].append(name)
            return _NOTHING
        self._open.append(id(value))
        table = self._table(dict(enumerate(value)) if type(value) is List else getattr(value, "fields", value), name)
        self._open.pop()
        if value and not table:
            return _NOTHING
        return [table.get(str(i)) for i in range(len(value))] if type(value) is List else table

    def _table(self, pairs: dict[Any, Any], name: str) -> dict[str, Any]:
        table = {}
        for key, item in pairs.items():
            text = key if type(key) is str else tree.key_text(key)
            while text in table or (type(key) is not str and text in pairs):  # as with the keys 1 and '1'
                text += "~"
            if (plain := self._plain(item, f"{name}.{text}" if name else text)) is not _NOTHING:
                table[text] = plain
        return table
