"""A storage: one resizable run of elements, which any number of tensors may view."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from threpl.core.dtypes import BY_NUMPY, Array, DType, assign, convert
from threpl.core.errors import Position, TensorError
from threpl.core.memory import FarArray, on_host

UNINTERRUPTIBLE = True  # see bridge/interrupts.py
MAX_COUNT = 2**53  # beyond this, a double cannot count elements
# A smaller private mapping is read instead: if a mapped file is truncated, touching it kills the process.
_READ_LIMIT = 64 * 2**20  # bytes


def allocate(dtype: DType, count: int, zeroed: bool = True) -> Array:
    if count < 0:
        raise TensorError("invalid size {}: a storage cannot have a negative size", count)
    try:
        if count <= MAX_COUNT:
            if dtype.memory.backend:
                return dtype.memory.backend.allocate(dtype.numpy, count, zeroed)
            return (np.zeros if zeroed else np.empty)(count, dtype.numpy)
    except MemoryError:
        pass
    gigabytes = min(count, 10**300) * dtype.itemsize / 2**30
    raise TensorError("not enough memory: you tried to allocate {:.4g} GB", gigabytes)


def placed(values: Array, dtype: DType) -> Array:
    """`values` in the type and the memory of `dtype`: themselves if they are so already."""
    if not dtype.memory.backend:
        return convert(on_host(values), dtype.numpy)
    if isinstance(values, FarArray):
        return convert(values, dtype.numpy)
    far: Any = allocate(dtype, values.size, zeroed=False).reshape(values.shape)
    far.receive(convert(values, dtype.numpy))
    return far


def transfer(out: Array, values: Array) -> None:
    """`assign`, where either array may be on the device. The host converts, so that no doubles go there."""
    if isinstance(out, FarArray) and not isinstance(values, FarArray):
        out.receive(convert(values, out.dtype))
    else:
        assign(out, values if isinstance(out, FarArray) else on_host(values))


class Storage:
    """`data` is replaced by every resize, so never keep it across one."""

    __slots__ = ("__weakref__", "_base", "_reserve", "_windows", "data", "dtype", "fixed", "shared", "watchers")
    _base: Storage

    def __init__(self, data: Array, fixed: str = "", dtype: DType | None = None) -> None:
        self.data = self._reserve = data
        self.dtype = dtype or BY_NUMPY[data.dtype]
        self.fixed = fixed  # why it cannot be resized, if it cannot
        self.shared = False  # whether arrays outside threpl view this memory
        self.watchers: tuple[Callable[[Storage], None], ...] = ()  # told of each resize
        self._windows: WeakKeyDictionary[Storage, slice] | None = None

    @classmethod
    def zeros(cls, dtype: DType, count: int) -> Storage:
        return cls(allocate(dtype, count), dtype=dtype)

    @classmethod
    def holding(cls, dtype: DType, values: Array) -> Storage:
        """On a vector that nothing else uses."""
        return cls(placed(values, dtype), dtype=dtype)

    def __len__(self) -> int:
        return len(self.data)

    def __reduce__(self) -> tuple[type[Storage], tuple[Array]]:
        """A pickle or a deep copy takes only the elements. Users' pickles name this class, so it cannot move."""
        return Storage, (self.data,)

    def resize(self, count: int) -> None:
        """Keep the first `count` elements; any new ones are zero.

        Shared memory is left as it is to those who hold it, and the storage moves.
        """
        old = len(self.data)
        if count == old:
            return
        if self.fixed:
            raise TensorError("Trying to resize storage that is not resizable: it is {}", self.fixed)
        if not self.shared and len(self._reserve) // 2 <= count <= len(self._reserve):
            self._reserve[old:count] = 0
        else:
            # Spare room keeps a loop that grows a tensor row by row linear in time.
            reserve = allocate(self.dtype, old + old // 4 if old < count < old + old // 4 else count)
            reserve[: min(old, count)] = self.data[:count]
            self._reserve, self.shared = reserve, False
        self._move(self._reserve[:count])

    def _move(self, data: Array) -> None:
        self.data = data
        for watcher in self.watchers:
            watcher(self)
        for window, part in list(self._windows.items()) if self._windows else ():
            window._reserve = data[part]
            window._move(window._reserve)

    def window(self, offset: int, count: int | None) -> Storage:
        """A storage that shares part of this one's memory, wherever that moves, and as far as it still reaches."""
        size = len(self.data)
        if not 0 <= offset < size:
            raise TensorError("offset out of bounds: {} in a storage of size {}", Position(offset), size)
        if count is None:
            count = size - offset
        if not 1 <= count <= size - offset:
            template = "size out of bounds: {} elements from {} in a storage of size {}"
            raise TensorError(template, count, Position(offset), size)
        part = slice(offset, offset + count)
        window = Storage(self.data[part], "a window on another storage", self.dtype)
        window._base = self  # a window on a window hears of moves only through it
        self._windows = self._windows or WeakKeyDictionary()
        self._windows[window] = part
        return window


def map_file(dtype: DType, path: str, shared: bool, count: int) -> Storage:
    """A storage on a file's bytes. Only a shared one writes to the file, which it creates or extends."""
    try:
        if shared:
            with open(path, "ab") as file:
                if file.tell() < count * dtype.itemsize:
                    file.truncate(count * dtype.itemsize)
        available = os.path.getsize(path) // dtype.itemsize
        if count > available:
            template = "file <{}> holds {} elements, fewer than the required mapping size {}"
            raise TensorError(template, path, available, count)
        if count <= 0:
            count = available
        if count == 0:
            return Storage.zeros(dtype, 0)
        if shared or count * dtype.itemsize >= _READ_LIMIT:
            mapped = np.asarray(np.memmap(path, dtype.numpy, "r+" if shared else "c", shape=count))
        else:
            mapped = np.fromfile(path, dtype.numpy, count)
    except OSError as error:
        raise TensorError("unable to open file <{}>: {}", path, error.strerror) from None
    return Storage(mapped, fixed="mapped from a file")
