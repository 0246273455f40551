"""What each value becomes on the other side."""

from __future__ import annotations

import contextlib
import functools
import inspect
import io
import os
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from threpl.bridge.crossing import arrays, packets
from threpl.bridge.crossing.packets import EXACT, FUNCTION, KEPT, LIST, MAP, PYTHON, Tagged
from threpl.bridge.crossing.proxies import LuaObject, reference_of
from threpl.bridge.interpreter import Interpreter
from threpl.bridge.quirks import LuaFunction, LuaTable
from threpl.core import exchange
from threpl.core.dtypes import LONG
from threpl.core.memory import GPU
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes

Reply = tuple[list[object], list[int] | None]


class Link:
    """What one Lua state shares with Python."""

    def __init__(self, session: Interpreter, fetch: LuaFunction) -> None:
        self.session = session
        self.fetch = fetch  # gives the packet of the call that Lua is making
        self.released: list[int] = []  # kept values whose proxies have died, perhaps on another thread
        self.thread = threading.get_ident()  # the last to have entered Lua
        self.guard: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext
        self.namespace: dict[str, Any] = {"__name__": "__lua__"}  # of `python.eval` and `python.exec`
        self.last_failure: tuple[str, BaseException] | None = None  # of Python code, with the message that Lua got
        self.files: weakref.WeakSet[io.IOBase] = weakref.WeakSet()
        self.guest = Guest(self)
        session.context.at_exit.append(self._flush_files)

    def disconnect(self) -> None:
        """Proxies may outlive the session, and must not keep its Lua state from closing."""
        self.session.disconnect()
        self.namespace.clear()
        del self.session, self.fetch

    def _flush_files(self) -> None:
        """`os.exit` ends the process without Python's own clean-up."""
        for file in list(self.files):
            with contextlib.suppress(OSError, ValueError):
                file.flush()


class Peer:
    """A Python object that Lua holds, and the side that sent it, whose conversions a function's arguments get."""

    __slots__ = ("side", "value")

    def __init__(self, value: Any, side: Side) -> None:
        self.value = value
        self.side = side


class Side:
    """The conversions for one kind of Python code. The language in charge sees the other's containers as proxies."""

    copies_tables: bool
    copies_containers: bool

    def __init__(self, link: Link) -> None:
        self.link = link

    def from_tensor(self, x: Tensor) -> object:
        return exchange.to_array(x)

    def to_tensor(self, value: Any) -> Tensor | None:
        """For what is not a NumPy array."""
        if not arrays.is_exporter(value):
            return None
        return (GPU.backend and GPU.backend.borrow(value)) or arrays.tensor_on(arrays.exported(value))

    def _from_lua(self, value: Tensor | Storage | Tagged) -> object:
        if isinstance(value, Tensor) and value.dtype.memory is GPU:
            return arrays.lent(value) if GPU.backend else self.from_tensor(arrays.host_twin(value))
        if isinstance(value, Tensor):
            return self.from_tensor(value)
        if isinstance(value, Storage):
            sizes = value.dtype is LONG
            return tuple(value.data.tolist()) if sizes else self._from_lua(shapes.whole_storage(value))
        if value.tag == KEPT:
            return LuaObject(self, value.payload)
        return value.payload.value

    def proxy(self, value: object) -> Tagged:
        """Stands for the object itself, whatever it is."""
        if isinstance(value, io.IOBase):
            self.link.files.add(value)
        return Tagged(PYTHON, Peer(value, self.link.guest))

    def _scalar(self, value: Any) -> object:
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, float | np.floating):
            return float(value)
        return int(value) if -EXACT <= int(value) <= EXACT else self.proxy(value)

    def _by_reference(self, value: Any) -> object:
        if type(value) is Tagged or type(value) is Tensor:
            return value
        if isinstance(value, np.timedelta64):  # which NumPy counts among its integers
            return self.proxy(value)
        if isinstance(value, int | float | np.bool_ | np.integer | np.floating):
            return self._scalar(value)
        if isinstance(value, bytes):
            return bytes(value)
        if arrays.is_plain(value):
            return arrays.tensor_on(value) if value.ndim else value[()]
        if isinstance(value, LuaObject):
            return Tagged(KEPT, reference_of(value, self.link))
        return self.proxy(value)

    def _by_value(self, value: Any) -> object:
        if isinstance(value, list | tuple) and type(value) is not Tagged:
            return Tagged(LIST, value)
        if isinstance(value, PurePath):
            return os.fsencode(value)
        if isinstance(value, dict):
            return Tagged(MAP, value)
        if inspect.isroutine(value) or isinstance(value, functools.partial):
            return Tagged(FUNCTION, Peer(value, self))
        if type(value) in (np.ndarray, np.memmap) and value.dtype.kind == "u":
            value = arrays.widened(value)
        x = self.to_tensor(value)
        if x is None:
            return self._by_reference(value)
        return arrays.for_lua(x) if getattr(value, "ndim", 1) else x.array.flat[0]

    def pack(self, values: Sequence[object], by_value: bool = False) -> Reply:
        """The arguments of `crossing.unpack` in Lua."""
        convert = self._by_value if by_value or self.copies_containers else self._by_reference
        items = packets.Writer(convert).write(values)
        released = [self.link.released.pop() for _ in range(len(self.link.released))]
        return items, released or None

    def _unpack(self, packet: LuaTable) -> list[Any]:
        return packets.Reader(self.link.session.values, self._from_lua).read(packet)

    def arguments(self) -> list[Any]:
        """Those of the call that Lua is making."""
        return self._unpack(self.link.fetch())

    def request(self, name: str, *arguments: object, copies: bool = False) -> list[Any]:
        """Run a handler of `lua/runtime/python/requests.lua`."""
        with self.link.guard():
            packed = self.pack((name, *arguments))
            return self._unpack(*self.link.session.call("python.requests", "answer", copies, *packed))

    def call(self, name: str, arguments: Sequence[object], keywords: Mapping[str, object]) -> Any:
        """Keywords become a last argument, a table. Several results make a tuple."""
        last = [Tagged(MAP, keywords)] if keywords else []
        results = self.request(name, *arguments, *last, copies=self.copies_tables)
        return tuple(results) if len(results) > 1 else results[0] if results else None


class Guest(Side):
    """Libraries that Lua calls. They expect arrays, lists and dicts."""

    copies_tables = True
    copies_containers = False

    def request(self, name: str, *arguments: object, copies: bool = False) -> list[Any]:
        # The thread that runs Lua holds lupa's lock while it waits for this one.
        if threading.get_ident() != self.link.thread:
            raise RuntimeError("a Lua function or object can be used only from the thread that runs Lua")
        return super().request(name, *arguments, copies=copies)
