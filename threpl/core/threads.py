"""How many threads BLAS and LAPACK use. The libraries hold this setting for the whole process."""

import _thread
import functools
import os
from types import ModuleType
from typing import Any

from threpl import system


class _Limit:
    chosen: int | None = None
    workers = 0
    for_workers: Any = None  # threadpoolctl's record of what to put back
    lock = _thread.allocate_lock()


def _requested() -> int | None:
    text = os.environ.get("OMP_NUM_THREADS", "")
    return _Limit.chosen or (int(text) if text.isdecimal() else None)


def count() -> int:
    return _requested() or system.cores()


def usable() -> int:
    """Unless a number was asked for, each worker is left a core. They often wait, so they get half at most."""
    cores = system.cores()
    return min(_requested() or max(cores - _Limit.workers, cores // 2, 1), cores)


def _leave_room_for_workers() -> None:
    """BLAS's threads spin while they wait for each other, so one that loses its core stalls them all."""
    if _Limit.for_workers:
        _Limit.for_workers.restore_original_limits()
        _Limit.for_workers = None
    if _Limit.workers and not _requested():
        from threadpoolctl import ThreadpoolController

        blas = ThreadpoolController().select(user_api="blas")
        _Limit.for_workers = blas.limit(limits=min([usable(), *[library["num_threads"] for library in blas.info()]]))


def add_workers(change: int) -> None:
    with _Limit.lock:
        before = usable()
        _Limit.workers += change
        if usable() != before:
            _leave_room_for_workers()


def set_count(threads: int) -> None:
    from threadpoolctl import threadpool_limits

    with _Limit.lock:
        _Limit.chosen, _Limit.for_workers = max(threads, 1), None
        threadpool_limits(
            usable()
        )  # old scripts ask for their author's core count, and more threads than cores only spin


@functools.cache
def lapack() -> ModuleType:
    """SciPy's LAPACK. It comes with a BLAS of its own, which has not yet heard of the limit."""
    from scipy.linalg import lapack

    if _Limit.chosen is not None:
        set_count(_Limit.chosen)
    with _Limit.lock:
        _leave_room_for_workers()
    return lapack
