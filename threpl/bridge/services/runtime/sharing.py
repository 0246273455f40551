"""Shared tensors, and the numbers that stand for addresses, for `lua/runtime/threpl/sharing.lua`."""

import itertools
import threading
from weakref import WeakKeyDictionary, WeakValueDictionary

from threpl.bridge.context import Context
from threpl.bridge.quirks import LuaFunction
from threpl.bridge.sharing import TENSORS, SharedTensor, introduced
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor

_BLOCK = 1 << 24
_blocks = itertools.count(_BLOCK, _BLOCK)
_LOCK = threading.RLock()
_storages: WeakValueDictionary[int, Storage] = WeakValueDictionary()
_numbers: WeakKeyDictionary[Storage, int] = WeakKeyDictionary()
_references: WeakKeyDictionary[SharedTensor | Storage, int] = WeakKeyDictionary()  # that scripts count by hand
_retained: set[SharedTensor | Storage] = set()


def connect(context: Context, tell_changed: LuaFunction) -> None:
    context.sharing.tell_changed = context.values.from_lua(tell_changed)


def reserve_numbers() -> tuple[int, int]:
    """The start and the end of a range that no other session gets."""
    start = next(_blocks)
    return start, start + _BLOCK


def share(context: Context, number: int, view: Tensor) -> SharedTensor:
    shared = SharedTensor(number, view)
    context.sharing.follow(shared)
    return shared


def follow(context: Context, shared: SharedTensor) -> Tensor:
    return context.sharing.follow(shared)


def publish(context: Context, shared: SharedTensor, view: Tensor) -> None:
    context.sharing.publish(shared, view)


def catch_up(context: Context) -> None:
    if context.values.handles.thread:  # or else it has met no other
        context.sharing.catch_up()


def number_storage(storage: Storage, unused: int) -> int:
    with _LOCK:
        number = _numbers.setdefault(storage, unused)
        _storages[number] = storage
        return number


def find(number: int) -> tuple[object, ...]:
    return introduced(TENSORS.get(number) or _storages.get(number))


def count_reference(value: SharedTensor | Storage, change: int) -> None:
    """The count may pass below zero, as when `pushudata` is followed by `retain`."""
    with _LOCK:
        count = _references[value] = _references.get(value, 0) + change
        if count > 0:
            _retained.add(value)
        else:
            _retained.discard(value)
