"""Convolution of one small sample, through a table of the cells in each window, or one copy of their rows.

At this size, planning blocks and views would take longer than the arithmetic.
"""

from functools import lru_cache
from math import prod
from operator import le

import numpy as np

from threpl.core.dtypes import Array, Sizes
from threpl.kernels import windows
from threpl.kernels.buffers import scratch
from threpl.kernels.windows import Window

_MOST_CELLS = 1 << 16
_SHORTEST_ROW = 8


def suits(x: Array, y: Array, weight: Array) -> bool:
    outputs = y.shape[1]
    return len(x) == 1 and x.size <= _MOST_CELLS and weight.size * y.size <= _MOST_CELLS * outputs * outputs


@lru_cache(32)
def _table(shape: Sizes, window: Window, counts: Sizes) -> Array:
    """For each entry of a row of weights and each position, its cell of the input. Padding is one past the last."""
    size = prod(shape)
    padded = np.empty((shape[1], *windows.spans(window, counts)), np.intp)
    windows.embed(np.arange(size).reshape(shape[1:]), windows.pads_of(window), padded, size)
    return np.ascontiguousarray(windows.unfold(padded, window, counts).reshape(-1, prod(counts)))


@lru_cache(32)
def _rows(shape: Sizes, window: Window, counts: Sizes, itemsize: int) -> tuple[Sizes, np.dtype[np.void], Sizes] | None:
    """How to view a row-major input as the rows of its windows, if they are long runs that need no padding."""
    inside = not any(windows.pads_of(window)) and all(map(le, windows.spans(window, counts), shape[2:]))
    if not inside or window[-1].stride > 1 or counts[-1] < _SHORTEST_ROW:
        return None
    cells = windows.unfold(np.empty(shape[1:], f"f{itemsize}"), window, counts)
    return cells.shape[:-1], np.dtype((np.void, counts[-1] * itemsize)), cells.strides[:-1]


def _columns(x: Array, y: Array, window: Window) -> Array:
    layout = type(x) is np.ndarray and x.flags.c_contiguous and _rows(x.shape, window, y.shape[2:], x.itemsize)
    if layout:
        shape, row, strides = layout
        columns = scratch("columns", (prod(shape) * y.shape[-1] // y[0, 0].size, y[0, 0].size), x)
        np.ndarray(shape, row, columns)[...] = np.ndarray(shape, row, x, 0, strides)
        return columns
    cells = np.zeros(x.size + 1, x.dtype, like=x)
    cells[:-1] = x.ravel()
    return cells.take(_table(x.shape, window, y.shape[2:]), mode="wrap")  # the default mode checks every index first


def _store(rows: Array, bias: Array | None, out: Array) -> None:
    if bias is not None:
        rows += bias.reshape(-1, 1)
    out[...] = rows.reshape(out.shape)


def convolve(x: Array, y: Array, weight: Array, bias: Array | None, window: Window) -> None:
    _store(weight.reshape(len(weight), -1) @ _columns(x, y, window), bias, y)


def scatter(x: Array, y: Array, weight: Array, bias: Array | None, window: Window) -> None:
    shares = weight.reshape(len(weight), -1).T @ y.reshape(len(weight), -1)
    total = np.bincount(_table(x.shape, window, y.shape[2:]).ravel(), shares.ravel(), x.size + 1)
    _store(total[:-1].reshape(x.shape[1], -1), bias, x)


def accumulate(x: Array, y: Array, grad_weight: Array, scale: float, window: Window) -> None:
    total = y.reshape(len(grad_weight), -1) @ _columns(x, y, window).T
    grad_weight += (total if scale == 1 else scale * total).reshape(grad_weight.shape)
