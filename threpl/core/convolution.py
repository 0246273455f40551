"""Convolution and cross-correlation of whole tensors, in two or three dimensions."""

from __future__ import annotations

from math import prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from threpl.core import parallel
from threpl.core.dtypes import Array
from threpl.core.errors import TensorError, rank_of, shape_text
from threpl.core.strides import strided

_BLOCK_BYTES = 1 << 20  # of unfolded input at a time, so that it stays in the cache


def _correlate_plane(plane: Array, kernel: Array, out: Array) -> None:
    """With a single kernel, unfolding would cost more than the arithmetic.

    So each kernel column is first applied down the rows, by a matrix product that needs no copy.
    Then those results are added, each shifted by its column's place.
    """
    height, width = kernel.shape
    plane = np.ascontiguousarray(plane, like=plane)
    line, step = plane.shape[1] * plane.itemsize, plane.itemsize
    bands = strided(plane, (len(out), height, plane.shape[1]), (line, line, step))
    columns = kernel.T.copy()

    def work(rows: slice) -> None:
        partial = columns @ bands[rows]
        shape, strides = (len(partial), width, out.shape[1]), (width * line, line + step, step)
        np.add.reduce(strided(partial, shape, strides), 1, out.dtype, out=out[rows])

    parallel.over_blocks(work, len(bands), width * plane.shape[1] // 2 + 1)


def _correlate_planes(planes: Array, kernels: Array) -> Array:
    """Each plane with its own kernel."""
    (count, rows, columns), (height, width) = planes.shape, kernels.shape[1:]
    out = np.empty((count, rows - height + 1, columns - width + 1), planes.dtype, like=planes)
    for operands in zip(planes, kernels, out):
        _correlate_plane(*operands)
    return out


def _framed(x: Array, margins: list[int]) -> Array:
    """With zeros on both sides of the last axes. `np.pad` takes longer than a small convolution."""
    margins = [0] * (x.ndim - len(margins)) + margins
    frame = np.zeros([size + 2 * margin for size, margin in zip(x.shape, margins)], x.dtype, like=x)
    frame[tuple([slice(margin, margin + size) for size, margin in zip(x.shape, margins)])] = x
    return frame


def _correlate(planes: Array, kernels: Array) -> Array:
    """Valid correlation of (in, *space) with (out, in, *window), as matrix products."""
    if kernels.shape[:-2] == (1, 1):
        return _correlate_planes(planes, kernels[0])
    space = tuple(range(1, planes.ndim))
    windows = sliding_window_view(planes, kernels.shape[2:], space)
    shape = windows.shape[1 : planes.ndim]
    # Window axes first: each row of the unfolded matrix is then a shifted copy of the input.
    windows = np.moveaxis(windows, space, range(-len(space), 0))
    weights = np.ascontiguousarray(kernels, like=kernels).reshape(len(kernels), -1)
    out = np.empty((len(kernels), *shape), planes.dtype, like=planes)
    step = max(1, _BLOCK_BYTES // (weights.shape[1] * prod(shape[1:]) * planes.itemsize))
    for start in range(0, shape[0], step):
        block = windows[(slice(None),) * planes.ndim + (slice(start, start + step),)]
        products = weights @ np.ascontiguousarray(block, like=block).reshape(weights.shape[1], -1)
        out[:, start : start + step] = products.reshape(len(kernels), -1, *shape[1:])
    return out


def convolve(x: Array, kernel: Array, region: str, *, rank: int, flip: bool) -> Array:
    """One plane with one kernel; planes with a kernel each; or planes with a bank of kernels, summed."""
    layout = (rank_of(x.shape) - rank, rank_of(kernel.shape) - rank)
    if layout not in ((0, 0), (1, 1), (1, 2)):
        template = "invalid arguments: input and kernel must be {0}D and {0}D, {1}D and {1}D, or {1}D and {2}D"
        sizes = shape_text(x.shape), shape_text(kernel.shape)
        raise TensorError(template + ", but are {3} and {4}", rank, rank + 1, rank + 2, *sizes)
    if layout[0] and kernel.shape[-rank - 1] != len(x):
        template = "invalid number of input planes: the input is {} and the kernel {}"
        raise TensorError(template, shape_text(x.shape), shape_text(kernel.shape))
    window = kernel.shape[-rank:]
    if region == "F":
        x = _framed(x, [size - 1 for size in window])
    elif any(size < needed for size, needed in zip(x.shape[-rank:], window)):
        template = "Input image is smaller than kernel: {} and {}"
        raise TensorError(template, shape_text(x.shape), shape_text(kernel.shape))
    if flip:
        kernel = np.flip(kernel, tuple(range(-rank, 0)))
    if layout == (1, 2):
        return _correlate(x, kernel)
    if layout == (1, 1) and rank == 2:
        return _correlate_planes(x, kernel)
    if layout == (1, 1):
        return np.concatenate([_correlate(plane[None], own[None, None]) for plane, own in zip(x, kernel)])
    return _correlate(x[None], kernel[None, None])[0]
