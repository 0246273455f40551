"""How an operation or a kernel says that LuaJIT may answer a call by itself. `bridge/shortcuts` does the rest."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from threpl.core import parallel

F = TypeVar("F", bound=Callable[..., Any])

ONE_THREAD = parallel.THRESHOLD - 1  # the most elements that the core does not spread over threads
ANY_SIZE = 2**53


class Shortcut(NamedTuple):
    """`routine` is `folder.module.name` in `lua/runtime/threpl/fast/`, and `limit` the most elements that it takes.

    The routines of `memory.maps` replay a `kernel`, which takes the call's parameters in order and only calls ufuncs.
    If some cases of a routine in `memory` touch no elements, `geometry` names the routine that answers those alone.
    """

    routine: str
    limit: int = ONE_THREAD
    kernel: Callable[..., object] | None = None
    geometry: str = ""

    @property
    def touches_memory(self) -> bool:
        return self.routine.startswith("memory.")

    def without_memory(self) -> Shortcut | None:
        """What is left of it for tensors whose elements Lua cannot reach."""
        if not self.touches_memory:
            return self
        return Shortcut(self.geometry) if self.geometry else None


def shortcut(routine: str, limit: int = ONE_THREAD) -> Callable[[F], F]:
    """For a service or a kernel. A form of the operation table takes a `Shortcut` instead."""

    def declare(function: F) -> F:
        kernel = function if routine.startswith("memory.maps.") else None
        function.shortcut = Shortcut(routine, limit, kernel)  # type: ignore[attr-defined]
        return function

    return declare


replayed = shortcut("memory.maps.into", 2**22)  # for a kernel whose first parameter is its result
