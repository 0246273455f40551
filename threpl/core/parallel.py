"""Large arrays in cache-sized blocks, spread over threads. NumPy lets go of the GIL while it loops."""

from __future__ import annotations

import _thread
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from threpl import system
from threpl.core import threads
from threpl.core.dtypes import Array
from threpl.core.memory import FarArray

# Measured on `add`, the cheapest kernel: below this many elements, waking a thread costs more than it saves.
THRESHOLD = 1 << 18
_BLOCK = 1 << 17

T = TypeVar("T")


class _Pool:
    def __init__(self) -> None:
        import queue

        self.jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self.size = 0

    def _serve(self) -> None:
        np.seterr(all="ignore")
        while True:
            self.jobs.get()()

    def offer(self, job: Callable[[], None], helpers: int) -> None:
        for _ in range(self.size, helpers):
            _thread.start_new_thread(self._serve, ())
        self.size = max(self.size, helpers)
        for _ in range(helpers):
            self.jobs.put(job)


@functools.cache
def _pool(_process: int) -> _Pool:
    """One for each process, since threads do not survive a fork."""
    return _Pool()


def over_blocks(work: Callable[[slice], T], length: int, weight: int = 1) -> list[T]:
    """`work` for each block of `range(length)`, where one item is `weight` elements. Results come in order.

    The blocks do not depend on the number of threads, so neither do the results.
    """
    step = max(_BLOCK // weight, 1)
    if length <= step:
        return [work(slice(0, length))]
    waiting = list(enumerate(range(0, length, step)))[::-1]
    results: list[Any] = [None] * len(waiting)
    errors: list[BaseException] = []
    busy: list[Any] = []

    def take_blocks() -> None:
        lock = _thread.allocate_lock()
        with lock:
            busy.append(lock)
            while not errors:
                try:
                    number, start = waiting.pop()
                except IndexError:
                    return
                try:
                    results[number] = work(slice(start, start + step))
                except BaseException as error:
                    errors.append(error)

    helpers = min(threads.count(), system.cores(), len(waiting)) - 1
    try:
        if helpers > 0:
            _pool(os.getpid()).offer(take_blocks, helpers)
        take_blocks()
    finally:
        waiting.clear()
        for lock in busy:  # a helper that wakes later finds nothing left
            with lock:
                pass
    if errors:
        raise errors[0]
    return results


def elementwise(kernel: Callable[..., object], arguments: Sequence[Any]) -> None:
    """`kernel(*arguments)`, whose arrays all have one shape."""
    arrays = [x for x in arguments if isinstance(x, np.ndarray)]
    if all(x.flags.c_contiguous for x in arrays):
        arguments = [x.reshape(-1) if isinstance(x, np.ndarray) else x for x in arguments]
    else:
        arguments = [x.squeeze() if isinstance(x, np.ndarray) else x for x in arguments]
    first = next(x for x in arguments if isinstance(x, np.ndarray))

    def work(block: slice) -> None:
        kernel(*[x[block] if isinstance(x, np.ndarray) else x for x in arguments])

    over_blocks(work, len(first), first.size // len(first))


def lanewise(function: Callable[..., Any]) -> Callable[..., Any]:
    """For `function(x, dim, ...)` that treats each lane along `dim` by itself, and gives an array or a pair."""

    @functools.wraps(function)
    def run(x: Array, dim: int, *rest: Any) -> Any:
        # Only an outer axis can be cut without making the blocks ragged in memory.
        if x.size < THRESHOLD or dim == 0 or len(x) == 1 or isinstance(x, FarArray):
            return function(x, dim, *rest)
        parts = over_blocks(lambda block: function(x[block], dim, *rest), len(x), x.size // len(x))
        if isinstance(parts[0], tuple):
            return tuple(np.concatenate(column) for column in zip(*parts))
        return np.concatenate(parts)

    return run
