"""How Lua's handles refer to tensors and storages. `lua/runtime/threpl/handles*.lua` is the other half.

Lua sends a *token* for each handle that it passes, and makes a handle from each *description* that
it receives. Python keeps a storage alive until Lua releases it.
"""

import ctypes
import struct
from collections.abc import Callable
from threading import RLock, get_ident
from typing import Any

import numpy as np

from threpl.core.dtypes import TORCH7_TYPES, Array
from threpl.core.memory import FarArray
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes

UNINTERRUPTIBLE = True  # see interrupts.py
CODES = {dtype: code for code, dtype in enumerate(TORCH7_TYPES, 1)}
_CHARGE_STEP = 1 << 20
_WATCHING = RLock()


class Handles:
    """What both runtimes share: telling Lua's collector about memory that it cannot see."""

    tensors: dict[Any, Tensor]  # by token
    storages: dict[int, Storage]
    _watcher: Callable[[Storage], None]

    def __init__(self) -> None:
        self.charge_lua: Callable[[int], object] = lambda _bytes: None
        self._uncharged = 0
        self.thread = 0  # once storages may be shared with workers, the thread that runs this session

    def claim(self) -> None:
        """Catches up with what other threads did to shared storages."""
        self.thread = get_ident()

    def _is_elsewhere(self) -> bool:
        """Then a call into Lua would wait for as long as that is busy, which may be for this very thread."""
        return self.thread not in (0, get_ident())

    def _charge(self, storage: Storage) -> None:
        if not (self.thread and self._is_elsewhere()):
            backend, size = storage.dtype.memory.backend, storage.data.nbytes
            self.charge(backend.weigh(size) if backend else size)

    def charge(self, size: int) -> None:
        """For memory that only Lua's collector can free."""
        self._uncharged += size
        if self._uncharged > _CHARGE_STEP:
            amount, self._uncharged = self._uncharged, 0
            self.charge_lua(amount)

    def release_all(self) -> None:
        """For when Lua has ended. A storage that lives on must not keep its state alive, or call into it."""
        self.charge_lua = lambda _bytes: None
        for storage in (*self.storages.values(), *[x.storage for x in self.tensors.values()]):
            self._unwatch(storage)
        self.tensors.clear()
        self.storages.clear()

    def _unwatch(self, storage: Storage) -> None:
        with _WATCHING:
            storage.watchers = tuple([w for w in storage.watchers if w is not self._watcher])

    def _watch(self, storage: Storage) -> None:
        with _WATCHING:
            storage.watchers += (self._watcher,)

    def describe_tensor(self, x: Tensor) -> object:
        raise NotImplementedError

    def describe_storage(self, storage: Storage) -> object:
        raise NotImplementedError


class NumberedHandles(Handles):
    """For Lua 5.1, where a handle is only a number, and Python holds the geometry."""

    def __init__(self) -> None:
        super().__init__()
        self.tensors = {}
        self.storages = {}
        self._last = 0
        self._watcher = self._charge
        self.on_release: Callable[[], object] = lambda: None

    def _number(self, storage: Storage) -> int:
        if self._watcher not in storage.watchers:
            self._watch(storage)
            self._charge(storage)
        self._last += len(CODES) + 1  # what is left over is the code
        return self._last + CODES[storage.dtype]

    def describe_tensor(self, x: Tensor) -> int:
        number = self._number(x.storage)
        self.tensors[number] = x
        return number

    def describe_storage(self, storage: Storage) -> int:
        number = self._number(storage)
        self.storages[number] = storage
        return number

    def release(self, *numbers: int) -> None:
        self.on_release()
        for number in numbers:
            if self.tensors.pop(number, None) is None:
                del self.storages[number]

    def release_all(self) -> None:
        self.on_release()
        super().release_all()


# A token is these fields of the handle struct: type, rank, storage id, offset, five sizes, five strides.
# For a tensor of more dimensions, the rank is -1 and all its sizes, then strides, follow as doubles.
_GEOMETRY = struct.Struct("=hh12d")
INLINE_RANK = 5
_NO_AXES = (0, 1, 1, 1, 1, 0, 0, 0, 0, 0)
_RECORD = struct.Struct("=4d")  # storage id, type, size, address
_VIEWS_KEPT = 256  # per storage


def _address(memory: Array) -> int:
    if isinstance(memory, FarArray) or not len(memory):
        return 0
    return ctypes.addressof(ctypes.c_char.from_buffer(memory.data))


class _Block(ctypes.c_char * 2**24):  # type: ignore[misc]
    """Memory that Lua allocated, which lives as long as an array on it. The length is the most that it can have."""

    __slots__ = ()
    _free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_RawFree", ctypes.pythonapi))

    def __del__(self) -> None:
        self._free(self)


class _Entry:
    __slots__ = ("id", "memory", "record", "sent", "tokens")

    def __init__(self, number: int, sent: int, memory: Array) -> None:
        self.id = number
        self.memory = memory  # what Lua points at, which must outlive a resize by another thread
        self.sent = sent  # descriptions that Lua has not released; some may still be on their way
        self.tokens: list[bytes] = []
        self.record = b""


class _Views(dict[bytes, Tensor]):
    def __init__(self, build: Callable[[bytes], Tensor]) -> None:
        super().__init__()
        self.build = build

    def __missing__(self, token: bytes) -> Tensor:
        return self.build(token)


class StructHandles(Handles):
    """For LuaJIT, where a handle holds the geometry, and its bytes are the token.

    Tensors are cached by token, so a view that Lua makes again and again is built here once.
    """

    def __init__(self) -> None:
        super().__init__()
        self.tensors = _Views(self._build)
        self.storages = {}
        self.tell_moved: Callable[[bytes], object] = lambda _record: None
        self._entries: dict[Storage, _Entry] = {}
        self._last = 0
        self._watcher = self._moved
        self._stale: set[Storage] = set()

    def _build(self, token: bytes) -> Tensor:
        code, rank, *fields = _GEOMETRY.unpack_from(token)
        number, offset, *geometry = map(int, fields)
        if not number:
            return shapes.empty(TORCH7_TYPES[code - 1])
        storage = self.storages[number]
        if rank < 0:
            geometry = list(map(int, memoryview(token)[_GEOMETRY.size :].cast("d")))
            rank = len(geometry) // 2
        half = len(geometry) // 2
        sizes, strides = tuple(geometry[:rank]), tuple(geometry[half : half + rank])
        x = Tensor(storage, offset, sizes, strides) if rank else shapes.empty_on(storage, offset)
        self._remember(self._entries[storage], token, x)
        return x

    def _remember(self, entry: _Entry, token: bytes, x: Tensor) -> None:
        if len(entry.tokens) >= _VIEWS_KEPT:
            self._forget_views(entry)
        entry.tokens.append(token)
        self.tensors[token] = x

    def _forget_views(self, entry: _Entry) -> None:
        for token in entry.tokens:
            self.tensors.pop(token, None)
        entry.tokens.clear()

    def _register(self, storage: Storage, number: int, sent: int) -> _Entry:
        entry = self._entries[storage] = _Entry(number, sent, storage.data)
        self.storages[number] = storage
        self._watch(storage)
        return entry

    def _locate(self, storage: Storage, entry: _Entry) -> None:
        memory = entry.memory = storage.data
        entry.record = _RECORD.pack(entry.id, CODES[storage.dtype], len(memory), _address(memory))
        self._charge(storage)

    def claim(self) -> None:
        super().claim()
        while self._stale:
            self._moved(self._stale.pop())

    def _moved(self, storage: Storage) -> None:
        if self._is_elsewhere():
            self._stale.add(storage)
            return
        if not (entry := self._entries.get(storage)):
            return
        self._forget_views(entry)  # they hold on to the old memory
        self._locate(storage, entry)
        self.tell_moved(entry.record)

    def _send(self, storage: Storage) -> _Entry:
        entry = self._entries.get(storage)
        if entry is None:
            self._last += 1
            entry = self._register(storage, self._last, 0)
            self._locate(storage, entry)
        entry.sent += 1
        return entry

    def describe_storage(self, storage: Storage) -> bytes:
        return self._send(storage).record

    def describe_tensor(self, x: Tensor) -> bytes:
        """The storage's record, then the token."""
        code, rank = CODES[x.dtype], len(x.sizes) if x.count else 0
        if shapes.storage_of(x) is None:
            return _RECORD.pack(0, code, 0, 0) + _GEOMETRY.pack(code, 0, 0, 0, *_NO_AXES)
        entry = self._send(x.storage)
        if 0 < rank <= INLINE_RANK:
            spare = INLINE_RANK - rank
            token = _GEOMETRY.pack(code, rank, entry.id, x.offset, *x.sizes, *(1,) * spare, *x.strides, *(0,) * spare)
        else:
            token = _GEOMETRY.pack(code, -1 if rank else 0, entry.id, x.offset, *_NO_AXES)
            token += struct.pack(f"={2 * rank}d", *x.sizes[:rank], *x.strides[:rank])
        if token not in self.tensors:
            self._remember(entry, token, x)
        return entry.record + token

    def adopt(self, number: int, code: int, address: int, count: int) -> None:
        """Take over a storage that Lua allocated by itself."""
        dtype = TORCH7_TYPES[code - 1]
        storage = Storage(np.frombuffer(_Block.from_address(address), dtype.numpy, count), dtype=dtype)
        self._register(storage, number, 1).record = _RECORD.pack(number, code, count, address)

    def release(self, *pairs: int) -> None:
        """Each storage id is followed by the number of its descriptions that Lua received."""
        for number, received in zip(pairs[0::2], pairs[1::2]):
            storage = self.storages[number]
            entry = self._entries[storage]
            entry.sent -= received
            if not entry.sent:
                self._forget_views(entry)
                self._unwatch(storage)
                del self.storages[number], self._entries[storage]

    def release_all(self) -> None:
        super().release_all()
        self._entries.clear()
