"""A saved layer as a rule sees it. A file may hold anything anywhere, so each field is checked as it is read."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Protocol

from threpl.checkpoints.pytorch.calls import Call, Code
from threpl.checkpoints.pytorch.sharing import OWN, Memory, Sharing, is_shared, merged
from threpl.core.dtypes import Array
from threpl.core.storage import Storage
from threpl.core.tensor import MAX_RANK, Tensor
from threpl.formats.t7.values import List, Record


class NoRule(ValueError):
    """The message says what about a layer stands in the way."""


class Translator(Protocol):
    calls: dict[int, Call]  # by the id of the record
    changed: set[Hashable]  # the forks whose memory some layer changes in place
    inexact: set[Record]  # the modules whose outputs are copied here and not in Lua, or the reverse
    left: dict[str, list[str]]
    path: list[str]
    rearranged: dict[Hashable, Array]
    unpooled: set[int]

    def layer(self, value: Any, key: str, sharing: Sharing, held: Iterable[Sharing]) -> Call: ...
    def is_within(self, value: Any) -> bool: ...
    def define(self, stem: str, body: str) -> str: ...


class Saved:
    def __init__(self, record: Record, sharing: Sharing, translator: Translator) -> None:
        self.record, self.sharing, self.translator = record, sharing, translator

    def __getitem__(self, name: str) -> Any:
        return self.record.fields.get(name)

    def _wrong(self, name: str, wanted: str) -> NoRule:
        return NoRule(f"it has no {name}" if self[name] is None else f"its {name} is not {wanted}")

    def number(self, name: str, default: float | None = None) -> Any:
        value = default if self[name] is None else self[name]
        if type(value) not in (int, float):
            raise self._wrong(name, "a number")
        return value

    def whole(self, name: str, default: int | None = None) -> int:
        return int(self.number(name, default))

    def optional(self, name: str) -> int | None:
        return None if self[name] in (None, False) else self.whole(name)

    def position(self, name: str, default: int | None = None) -> int:
        """A dimension or an index, counted from 0. A negative one counts from the end in both languages."""
        value = self.whole(name, default)
        return value - 1 if value > 0 else value

    def flag(self, name: str, default: bool = False) -> bool:
        return default if self[name] is None else self[name] is not False

    def text(self, name: str) -> str:
        if type(self[name]) is not str:
            raise self._wrong(name, "a string")
        return self[name]

    def along(self, prefix: str, axes: Iterable[str], default: int | None = None) -> tuple[int, ...]:
        """Such as (kH, kW)."""
        return tuple(self.whole(prefix + letter, default) for letter in axes)

    def sizes(self, name: str) -> list[int]:
        sizes = self[name].data if type(self[name]) is Storage else self.array(name, -1)
        return [int(size) for size in sizes[: MAX_RANK + 1]]

    def has(self, name: str) -> bool:
        """Whether it is a tensor with elements."""
        return type(self[name]) is Tensor and self[name].count > 0

    def array(self, name: str, *sizes: int) -> Array:
        if not self.has(name) or self[name].count > len(self[name].storage):
            raise self._wrong(name, "a tensor with elements of its own")
        return self[name].array.reshape(sizes) if sizes else self[name].array

    def array_if_any(self, name: str, *sizes: int) -> Array | None:
        return self.array(name, *sizes) if self.has(name) else None

    def rearranged(self, name: str, change: Callable[[Array], Array]) -> Array:
        """A changed copy of a tensor. Layers of one class that share the tensor share the copy."""
        array, x = self.array(name), self[name]
        key = self.record.class_name, x.storage, x.offset, x.sizes, x.strides
        return self.translator.rearranged.setdefault(key, change(array))

    def entries(self, name: str = "modules") -> list[Any]:
        if type(self[name]) is not List:
            raise self._wrong(name, "a list")
        return self[name]

    def part(self, value: Any) -> Saved:
        """A layer within this one, for a rule that reads its fields."""
        if type(value) is not Record:
            raise NoRule("it lacks a layer that it should hold")
        return Saved(value, self.sharing, self.translator)

    def converted(self, value: Any, key: str | int, sharing: Sharing = OWN, held: Iterable[Sharing] = ()) -> Call:
        """`held` has the values that this layer still needs once that module has run."""
        return self.translator.layer(value, str(key), sharing, held)

    def place(self, field: str = "") -> str:
        return ".".join(filter(None, [*self.translator.path, field])) or "the top level"

    def leaves_behind(self, what: str, field: str = "") -> None:
        self.translator.left[what].append(self.place(field))

    def fork(self, node: int = 0) -> Hashable:
        """Names a place in this layer where a value is handed to several."""
        return *self.translator.path, node

    def copies_at(self, fork: Hashable, sharing: Sharing) -> bool:
        """A copy keeps a change in place from the caller's tensor, and from any that autograd has saved."""
        return fork in self.translator.changed and not is_shared(sharing)

    def passing(self, call: Call) -> Call:
        """For a layer whose output is its input, or a view of that."""
        return call.giving(merged(self.sharing))

    def viewing(self, call: Call) -> Call:
        """For a layer that passes on an input which is contiguous, and copies any other."""
        return call if isinstance(self.sharing, Memory) and self.sharing.repeats else self.passing(call)

    def notes_inexactness(self) -> None:
        self.translator.inexact |= merged(self.sharing).makers

    def _is_input_changed(self) -> bool:
        self.notes_inexactness()
        return bool(self.translator.changed & merged(self.sharing).forks.keys())

    def copying(self, call: Call) -> Call:
        """For a layer that copies in Lua, where PyTorch's may give its input back."""
        return Call("nn.Sequential", call, Call("Apply", Code("torch.clone"))) if self._is_input_changed() else call

    def seeming_to_pass(self, call: Call) -> Call:
        """For a layer that passes its input on in Lua, and a copy in PyTorch."""
        if self._is_input_changed():
            raise NoRule("it passes on memory that several layers see, and one of them works in place")
        return self.passing(call)

    def in_place(self, plain: Call, changing: Call, sharing: Sharing | None = None, settles: bool = False) -> Call:
        """`changing` only where other layers see the change. Elsewhere it would alter nothing, and hinder autograd.

        A layer `settles` if a second run on the same cells changes nothing.
        """
        if not self.flag("inplace"):
            return plain
        self.notes_inexactness()
        sharing = self.sharing if sharing is None else sharing
        forks = merged(sharing).forks
        if not forks:
            return plain.giving(sharing)
        if isinstance(sharing, Memory) and sharing.repeats and len(forks) == 1:
            return (plain if settles else Call("Repeatedly", plain, times=sharing.repeats)).giving(sharing)
        self.translator.changed.update(forks)
        return changing.giving(sharing)
