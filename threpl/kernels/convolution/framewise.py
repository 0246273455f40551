"""Convolution of sequences that lie frame by frame. A window is then one run of memory, and so is a row of weights."""

from collections.abc import Iterator

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.strides import strided
from threpl.kernels.buffers import BLOCK_BYTES, gathered, runs, scratch
from threpl.kernels.windows import Axis, Window

_FEWEST_ROWS = 1024  # BLAS repacks the weights for every product


def suits(x: Array, y: Array, weight: Array, window: Window) -> bool:
    axis = window[0]
    if len(window) > 1 or axis.pad or axis.dilation > 1 or axis.span(y.shape[2]) > x.shape[2]:
        return False
    return all(operand.swapaxes(1, 2).flags.c_contiguous for operand in (x, y, weight))


def _blocks(x: Array, y: Array, axis: Axis) -> Iterator[tuple[Array, Array]]:
    """Views of windows, as `samples x positions x taps x features`, and of their rows of `y`."""
    frames, outputs = x.swapaxes(1, 2), y.swapaxes(1, 2)
    (batch, length, features), count, size = frames.shape, y.shape[2], x.itemsize
    line = features * size
    cells = strided(frames, (batch, count, axis.taps, features), (length * line, axis.stride * line, line, size))
    most = max(BLOCK_BYTES // (axis.taps * line), _FEWEST_ROWS)
    for samples in runs(batch, most // count):
        for positions in runs(count, most):
            yield cells[samples, positions], outputs[samples, positions].reshape(-1, y.shape[1])


def _matrix(weight: Array) -> Array:
    return weight.swapaxes(1, 2).reshape(len(weight), -1)


def convolve(x: Array, y: Array, weight: Array, bias: Array | None, window: Window) -> None:
    for cells, rows in _blocks(x, y, window[0]):
        np.matmul(gathered("columns", cells).reshape(len(rows), -1), _matrix(weight).T, out=rows)
        if bias is not None:
            rows += bias


def scatter(x: Array, y: Array, weight: Array, bias: Array | None, window: Window) -> None:
    x[...] = 0 if bias is None else bias[:, None]
    for cells, rows in _blocks(x, y, window[0]):
        shares = scratch("columns", cells.shape, x)
        np.matmul(rows, _matrix(weight), out=shares.reshape(len(rows), -1))
        for tap in range(window[0].taps):
            target = cells[:, :, tap]
            target += shares[:, :, tap]


def accumulate(x: Array, y: Array, grad_weight: Array, scale: float, window: Window) -> None:
    target = _matrix(grad_weight)
    for cells, rows in _blocks(x, y, window[0]):
        total = scratch("weight", target.shape, x)
        np.matmul(rows.T, gathered("columns", cells).reshape(len(rows), -1), out=total)
        if scale != 1:
            total *= scale
        target += total
