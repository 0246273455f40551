"""How an operation or a kernel says that LuaJIT may answer a call by itself. `bridge/shortcuts` does the rest."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from threpl.core import parallel

F = TypeVar("F", bound=Callable[..., Any])

ONE_THREAD = parallel.THRESHOLD - 1  # the most elements that the core does not spread over threads
ANY_SIZE = 2**53


class Shortcut(NamedTuple):
    """`routine` is `module.name` in `lua/runtime/threpl/fast/`, and `limit` the most elements that it computes on.

    The routines of `maps` replay a `kernel`, which takes the call's parameters in order and only calls ufuncs.
    """

    routine: str
    limit: int = ONE_THREAD
    kernel: Callable[..., object] | None = None


def shortcut(routine: str, limit: int = ONE_THREAD) -> Callable[[F], F]:
    """For a service or a kernel. A form of the operation table takes a `Shortcut` instead."""

    def declare(function: F) -> F:
        function.shortcut = Shortcut(routine, limit, function if routine.startswith("maps.") else None)  # type: ignore[attr-defined]
        return function

    return declare


replayed = shortcut("maps.into", 2**22)  # for a kernel whose first parameter is its result
