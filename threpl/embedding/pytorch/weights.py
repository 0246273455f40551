"""A Lua module's weights, as the tensors that PyTorch should see: one for each piece of memory."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from numpy.lib.stride_tricks import as_strided

from threpl.embedding.pytorch.sides import cells
from threpl.formats.t7.bytecode import does_nothing


def _extent(x: Any) -> int:
    return 1 + sum((size - 1) * stride for size, stride in zip(x.shape, x.stride()))


def _end(x: Any) -> int:
    return x.data_ptr() + _extent(x) * x.element_size()


def _is_frozen(entry: dict[str, Any]) -> bool:
    code = entry.get("accumulation", b"")
    return entry["gradient"] is False or does_nothing(code.encode() if isinstance(code, str) else code)


class Weight:
    """Layers may share a tensor as it is, transposed or in part, and may or may not share its gradient too."""

    def __init__(self, entries: Sequence[dict[str, Any]]) -> None:
        """The entries are those of `layers.weights` in Lua, and overlap."""
        uses = [entry for entry in entries if "gradient" in entry]
        start = min(entry["tensor"].data_ptr() for entry in entries)
        width = entries[0]["tensor"].element_size()
        count = (max(_end(entry["tensor"]) for entry in entries) - start) // width
        whole = next((entry for entry in entries if entry["tensor"].numel() == count), None)
        self.path: list[str] = [str(name) for name in (whole or entries[0])["path"]]
        self.is_parameter = bool(uses)
        self.is_frozen = all(map(_is_frozen, uses))
        self.memory = (whole or entries[0])["tensor"]
        if not whole and len({cells(entry["tensor"]) for entry in entries}) > 1:
            self.memory = _spanning(next(e["tensor"] for e in entries if e["tensor"].data_ptr() == start), count)
        distinct = {cells(use["gradient"]): use for use in uses if use["gradient"] is not False}
        self._gradients = [(use["tensor"], use["gradient"]) for use in distinct.values()]
        self.cells = cells(self.memory)
        self._is_plain = [(cells(x), gradient.shape) for x, gradient in self._gradients] == [
            (self.cells, self.memory.shape)
        ]

    def is_under(self, tensor: Any) -> bool:
        """Whether a tensor lies on Lua's memory."""
        return cells(tensor) == self.cells

    def clear_gradient(self) -> None:
        for _, gradient in self._gradients:
            gradient.zero_()

    def gradient(self) -> Any:
        """A copy of what Lua has added up."""
        if self._is_plain:
            return self._gradients[0][1].clone()
        memory = self.memory
        total = memory.new_zeros(_extent(memory))
        for x, gradient in self._gradients:
            offset = (x.data_ptr() - memory.data_ptr()) // x.element_size()
            total.as_strided(x.shape, x.stride(), offset).add_(gradient.reshape(x.shape))
            gradient.zero_()  # so that what it shares with the next is counted once
        return total.as_strided(memory.shape, memory.stride())

    def adopt(self, tensor: Any) -> None:
        """Gives Lua the values of a tensor, which from then on lies on Lua's memory."""
        if not self.is_under(tensor):
            self.memory.copy_(self._fitting(tensor))
            tensor.data = self.memory

    def _fitting(self, tensor: Any) -> Any:
        if tensor.shape != self.memory.shape:
            sizes = f"{tuple(self.memory.shape)} in Lua, and cannot become {tuple(tensor.shape)}"
            raise ValueError(f"{'.'.join(self.path)} has the sizes {sizes}")
        return tensor.detach()

    @contextlib.contextmanager
    def holding(self, tensor: Any) -> Iterator[None]:
        """Lua has another tensor's values meanwhile, as `torch.func.functional_call` asks."""
        own = self.memory.clone()
        self.memory.copy_(self._fitting(tensor))
        try:
            yield
            if not self.is_parameter:
                tensor.copy_(self.memory)
        finally:
            self.memory.copy_(own)


def _spanning(first: Any, count: int) -> Any:
    """A vector from a tensor's first element on. On the host, PyTorch knows only the memory that it was shown."""
    if first.untyped_storage().nbytes() >= (first.storage_offset() + count) * first.element_size():
        return first.as_strided((count,), (1,))
    return torch.from_numpy(as_strided(first.numpy(), (count,), (first.element_size(),)))


def weights_of(entries: Sequence[dict[str, Any]]) -> list[Weight]:
    """In the order of Lua's `parameters`, and then the running statistics and other constants."""
    groups: list[list[int]] = []
    end = 0
    filled = [i for i, entry in enumerate(entries) if entry["tensor"].numel()]
    for i in sorted(filled, key=lambda i: entries[i]["tensor"].data_ptr()):
        if entries[i]["tensor"].data_ptr() >= end:
            groups.append([])
        groups[-1].append(i)
        end = max(end, _end(entries[i]["tensor"]))
    return [Weight([entries[i] for i in group]) for group in sorted(map(sorted, groups))]
