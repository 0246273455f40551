"""Large arrays in cache-sized blocks, spread over threads. NumPy lets go of the GIL while it loops."""

from __future__ import annotations

import _thread
import functools
import os
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from threpl.core import threads
from threpl.core.dtypes import Array
from threpl.core.memory import FarArray

# Below this many elements, only the dearest kernels would gain from a second thread.
THRESHOLD = 1 << 18
_BLOCK = 1 << 17
_WORTH_SHARING = 300e-6  # seconds on one thread. A second thread takes less than a fifth off anything shorter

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


class _Pace:
    """How long an element took when this kind of work was last done."""

    seconds = _WORTH_SHARING


@functools.lru_cache(256)
def _pace(_kind: Hashable) -> _Pace:
    return _Pace()


def _kind_of(function: Callable[..., object], arrays: Sequence[Array]) -> Hashable:
    return getattr(function, "__code__", function), *[(x.dtype, x.flags.c_contiguous) for x in arrays]


def over_blocks(work: Callable[[slice], T], length: int, weight: int = 1, kind: Hashable = None) -> list[T]:
    """`work` for each block of `range(length)`, where one item is `weight` elements. Results come in order.

    The blocks do not depend on the number of threads, so neither do the results. Work of a `kind` that has proved
    quick stays on one thread.
    """
    step = max(_BLOCK // weight, 1)
    if length <= step:
        return [work(slice(0, length))]
    waiting = list(enumerate(range(0, length, step)))[::-1]
    results: list[Any] = [None] * len(waiting)
    errors: list[BaseException] = []
    busy: list[Any] = []
    pace, durations = _pace(kind) if kind else _Pace(), []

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
                    began = time.perf_counter()
                    results[number] = work(slice(start, start + step))
                    if start + step <= length:
                        durations.append(time.perf_counter() - began)
                except BaseException as error:
                    errors.append(error)

    helpers = min(threads.usable(), len(waiting)) - 1 if pace.seconds * length * weight >= _WORTH_SHARING else 0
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
    pace.seconds = min(durations) / (step * weight)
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

    over_blocks(work, len(first), first.size // len(first), _kind_of(kernel, arrays))


def lanewise(function: Callable[..., Any]) -> Callable[..., Any]:
    """For `function(x, dim, ...)` that treats each lane along `dim` by itself, and gives an array or a pair."""

    @functools.wraps(function)
    def run(x: Array, dim: int, *rest: Any) -> Any:
        # Only an outer axis can be cut without making the blocks ragged in memory.
        if x.size < THRESHOLD or dim == 0 or len(x) == 1 or isinstance(x, FarArray):
            return function(x, dim, *rest)
        kind = _kind_of(function, [x])
        parts = over_blocks(lambda block: function(x[block], dim, *rest), len(x), x.size // len(x), kind)
        if isinstance(parts[0], tuple):
            return tuple(np.concatenate(column) for column in zip(*parts))
        return np.concatenate(parts)

    return run
