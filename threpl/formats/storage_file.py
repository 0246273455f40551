"""A file object on a CharStorage, which is what a MemoryFile reads and writes."""

import errno
from collections.abc import Callable
from typing import Any

import numpy as np

from threpl.core.errors import TensorError
from threpl.core.storage import Storage


class StorageFile:
    """The contents are followed by a zero byte, and then perhaps by room to grow. Reading needs no such byte."""

    def __init__(self, storage: Storage, terminated: bool = True, on_growth: Callable[[int], object] = int) -> None:
        if terminated and (not len(storage) or storage.data[-1]):
            raise TensorError("provided CharStorage must be terminated by 0")
        self._storage, self._on_growth = storage, on_growth
        self._size = len(storage) - terminated
        self._position = 0

    def trimmed(self) -> Storage:
        self._storage.resize(self._size + 1)
        return self._storage

    def _unread(self, limit: int) -> memoryview:
        return self._storage.data[self._position : min(self._size, self._position + limit)].view(np.uint8).data

    def read1(self, size: int) -> bytes:
        data = bytes(self._unread(size))
        self._position += len(data)
        return data

    def readinto(self, target: memoryview) -> int:
        data = self._unread(len(target))
        target[: len(data)] = data
        self._position += len(data)
        return len(data)

    def write(self, data: Any) -> None:
        end = self._position + len(data)
        if end >= len(self._storage):
            before = len(self._storage)
            self._storage.resize(max(end + 1, before * 3 // 2, 256))
            self._on_growth(len(self._storage) - before)
        self._storage.data[self._position : end] = np.frombuffer(data, np.int8)
        self._position = end
        if end > self._size:
            self._size = end
            self._storage.data[end] = 0

    def seek(self, offset: int, whence: int = 0) -> int:
        position = offset + (self._size if whence else 0)
        if position > self._size:
            raise OSError(errno.EINVAL, "beyond the end")
        self._position = position
        return position

    def tell(self) -> int:
        return self._position

    def seekable(self) -> bool:
        return True

    readable = seekable

    def flush(self) -> None:
        """Every write goes straight to the storage."""

    close = flush
