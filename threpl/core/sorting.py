"""Sorting and selection. Each gives values and their indices; ties keep their original order."""

from __future__ import annotations

import numpy as np

from threpl.core import parallel
from threpl.core.dtypes import Array
from threpl.core.errors import TensorError

_FEW = 2048  # below this, a stable sort costs less than checking whether one was needed


@parallel.lanewise
def sort(x: Array, dim: int, descending: bool) -> tuple[Array, Array]:
    keys = x
    if descending:
        keys = -x if x.dtype.kind == "f" else ~x
    if x.size > _FEW and x.dtype.kind == "f":
        # The unstable sort is several times faster, and gives the same order when nothing ties.
        values = np.sort(keys, dim)
        lanes = np.moveaxis(values, dim, -1)
        if (lanes[..., :-1] < lanes[..., 1:]).all():
            return -values if descending else values, keys.argsort(dim)
    order = keys.argsort(dim, kind="stable")
    return np.take_along_axis(x, order, dim), order


def _ranked(x: Array, dim: int, descending: bool, start: int, stop: int) -> tuple[Array, Array]:
    wanted = (slice(None),) * dim + (slice(start, stop),)
    values, order = sort(x, dim, descending)
    return values[wanted].copy(), order[wanted].copy()


def top(x: Array, k: int, dim: int, largest: bool, _in_order: bool) -> tuple[Array, Array]:
    """The `k` smallest or largest, always in order."""
    if not 0 < k <= x.shape[dim]:
        raise TensorError("k not in range for dimension: {} of {} elements", k, x.shape[dim])
    return _ranked(x, dim, largest, 0, k)


def kth_value(x: Array, k: int, dim: int) -> tuple[Array, Array]:
    if not 0 < k <= x.shape[dim]:
        raise TensorError("selected index out of range: {} of {} elements", k, x.shape[dim])
    return _ranked(x, dim, False, k - 1, k)


def median(x: Array, dim: int) -> tuple[Array, Array]:
    """The lower of the two middle values."""
    return kth_value(x, (x.shape[dim] + 1) // 2, dim)


def mode(x: Array, dim: int) -> tuple[Array, Array]:
    """The smallest of the most frequent values, and the last place where it occurs."""
    values, order = sort(np.moveaxis(x, dim, -1), x.ndim - 1, False)
    places = np.arange(values.shape[-1])
    starts_run = np.ones(values.shape, bool)
    starts_run[..., 1:] = values[..., 1:] != values[..., :-1]
    run_so_far = places - np.maximum.accumulate(places * starts_run, -1)
    best = run_so_far.argmax(-1, keepdims=True)
    value, index = (np.moveaxis(np.take_along_axis(a, best, -1), -1, dim) for a in (values, order))
    return value, index
