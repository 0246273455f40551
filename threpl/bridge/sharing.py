"""Tensors that several sessions hold at once. `lua/runtime/threpl/sharing.lua` is the other half.

Each session has a handle of its own on such a tensor, since compiled code reads the geometry from there. Wherever
threads meet, a session publishes what it has done to its handles, and then catches up with what the others published.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

from threpl.bridge.handles import Handles
from threpl.core.tensor import Tensor

UNINTERRUPTIBLE = True  # see interrupts.py
_FOLLOWING = threading.Lock()
TENSORS: WeakValueDictionary[int, SharedTensor] = WeakValueDictionary()  # by number


class Shared:
    """Something that every session knows by the same `number`."""

    __slots__ = ("__weakref__", "kind", "number")

    def __init__(self, kind: str, number: int) -> None:
        self.kind, self.number = kind, number


class SharedTensor(Shared):
    __slots__ = ("followers", "view")

    def __init__(self, number: int, view: Tensor) -> None:
        super().__init__("Tensor", number)
        self.view = view
        self.followers: tuple[Sharing, ...] = ()
        TENSORS[number] = self


def introduced(value: object) -> tuple[object, ...]:
    """A value for Lua, and if it is shared, its kind and its number."""
    return (value, value.kind, value.number) if isinstance(value, Shared) else (value,)


class Sharing:
    """One session's part."""

    def __init__(self, handles: Handles) -> None:
        self._handles: Handles | None = handles
        self._news: set[int] = set()  # the tensors that other threads have changed
        self.tell_changed: Callable[[int, object], object] | None = None

    def follow(self, shared: SharedTensor) -> Tensor:
        """Gives the current view. News of later ones will come."""
        with _FOLLOWING:
            if self not in shared.followers:
                shared.followers = (*[other for other in shared.followers if other._handles], self)
            return shared.view

    def publish(self, shared: SharedTensor, view: Tensor) -> None:
        with _FOLLOWING:
            shared.view = view
            self._news.discard(shared.number)
            for other in shared.followers:
                if other is not self and other._handles:
                    other._news.add(shared.number)

    def catch_up(self) -> None:
        """For after a wait, or a look at anything that another thread may have written. It calls into Lua."""
        assert self._handles
        if not self._news:
            self._handles.claim()
            return
        changed = [TENSORS.get(self._news.pop()) for _ in range(len(self._news))]
        views = [(shared.number, shared.view) for shared in changed if shared]
        self._handles.claim()  # second, so that no storage is older than its view
        for number, view in views:
            assert self.tell_changed
            self.tell_changed(number, self._handles.describe_tensor(view))

    def close(self) -> None:
        """A tensor that lives on must not keep the session alive."""
        with _FOLLOWING:
            self._handles = self.tell_changed = None
            self._news.clear()
