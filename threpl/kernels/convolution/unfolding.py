"""Convolution as a matrix product with the input's windows, which are copied out a block at a time.

Where it pays, the first axis is *swept* and not unfolded. Its rows are laid one under the other, so
the matrix for each output row is a run of them that overlaps the next, and a 3x3 kernel copies the
input three times and not nine.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import prod
from typing import NamedTuple

import numpy as np

from threpl.core.dtypes import Array, Sizes
from threpl.core.strides import strided
from threpl.kernels import windows
from threpl.kernels.buffers import BLOCK_BYTES, arranged, gathered, move, runs, scratch
from threpl.kernels.windows import Axis, Window

_SWEPT_WIDTH = 256  # columns that make a product with one row worth its call
_FEWEST_COLUMNS = 1024  # BLAS repacks the weights for every product
_SHORTEST_ROW = 5  # below this, copies are faster along the batch


class _Plan(NamedTuple):
    samples: list[slice]
    rows: list[slice]
    swept: bool
    batch_last: bool

    def order(self, depth: list[int], positions: range) -> list[int]:
        """The axes in memory: the swept one, then a matrix's rows, then its columns. Axis 0 is the batch."""
        first, rest = ([positions[0]], positions[1:]) if self.swept else ([], positions)
        return [*first, *depth, *rest, 0] if self.batch_last else [*first, *depth, 0, *rest]


@lru_cache(256)
def _plan(inputs: int, shape: Sizes, window: Window, itemsize: int) -> _Plan:
    batch, outputs, height = shape[:3]
    first, row, depth = window[0], prod(shape[3:]), inputs * prod(windows.kernel_of(window))
    room = BLOCK_BYTES // itemsize
    width = max(_SWEPT_WIDTH, 4 * outputs)
    swept = row > 1 and first.dilation == 1 and first.taps > first.stride and batch * row >= max(64, 2 * outputs)
    if swept:
        row_cost = row * (depth // first.taps * first.stride + outputs)
        samples = min(batch, max(-(-width // row), room // (row_cost * height)))
        rows = max(room // (row_cost * samples), 4 * first.taps)
    else:
        columns = max(room // (depth + outputs), _FEWEST_COLUMNS)
        samples, rows = min(batch, columns // (row * height)), columns // row
        if depth == inputs and row * height >= _SWEPT_WIDTH:
            samples = 1  # a 1x1 kernel then needs no copies at all
    return _Plan(runs(batch, samples), runs(height, rows), swept, shape[-1] < min(_SHORTEST_ROW, samples))


def overlapping(rows: Array, axis: Axis, count: int) -> Array:
    """From `rows x depth x width`, the `count` matrices that each stack one window's rows."""
    _, depth, width = rows.shape
    line = width * rows.itemsize
    return strided(rows, (count, axis.taps * depth, width), (axis.stride * depth * line, line, rows.itemsize))


def _columns(x: Array, window: Window, counts: Sizes, plan: _Plan, taps_first: bool) -> Array:
    """The windows of `x` as columns: one matrix, or one for each row of a sweep."""
    rank, first, height = len(window), window[0], counts[0]
    padded = None if plan.batch_last else windows.unpadded(x, window, counts)
    if padded is None:
        order = [*range(1, x.ndim), 0] if plan.batch_last else range(x.ndim)
        padded = arranged("padded", (*x.shape[:2], *windows.spans(window, counts)), order, x)
        windows.embed(x, windows.pads_of(window), padded)
    if plan.swept:
        window, counts = (Axis(1, 1, 0, 1), *window[1:]), (padded.shape[2], *counts[1:])
    taps = range(2, 2 + rank)
    order = plan.order([*taps, 1] if taps_first else [1, *taps], range(2 + rank, 2 + 2 * rank))
    cells = windows.unfold(padded, window, counts).transpose(order)
    depth = x.shape[1] * prod(windows.kernel_of(window))
    if plan.swept:
        return overlapping(gathered("columns", cells).reshape(counts[0], depth, -1), first, height)
    if depth == x.shape[1] and len(x) == 1 and cells.strides[-1] == x.itemsize:
        return cells.reshape(1, depth, -1)
    return gathered("columns", cells).reshape(1, depth, -1)


def _blocks(x: Array, y: Array, window: Window, plan: _Plan, taps_first: bool) -> Iterator[tuple[Array, Array]]:
    """Each block's columns, and its part of `y` with the axes in the order of their product."""
    order = plan.order([1], range(2, y.ndim))
    for samples in plan.samples:
        for rows in plan.rows:
            part = y[samples, :, rows]
            shifted = windows.starting_at(window, rows.start)
            yield _columns(x[samples], shifted, part.shape[2:], plan, taps_first), part.transpose(order)


def _taps_first(weight: Array) -> Array:
    return weight.transpose(0, *range(2, weight.ndim), 1)


def _matrix(weight: Array, taps_first: bool) -> Array:
    if not taps_first:
        return weight.reshape(len(weight), -1)
    if weight.strides[0] < weight.strides[1]:  # reversed weights: BLAS transposes faster than a copy
        return gathered("weight", weight.transpose(*range(2, weight.ndim), 1, 0)).reshape(-1, len(weight)).T
    return gathered("weight", _taps_first(weight)).reshape(len(weight), -1)


def convolve(x: Array, y: Array, weight: Array, bias: Array | None, window: Window) -> None:
    plan = _plan(x.shape[1], y.shape, window, x.itemsize)
    taps_first = plan.swept or not weight.flags.c_contiguous
    matrix = _matrix(weight, taps_first)
    in_place = plan.samples[0].stop == 1 and y.flags.c_contiguous
    for columns, part in _blocks(x, y, window, plan, taps_first):
        shape = (len(columns), len(matrix), columns.shape[2])
        product = part.reshape(shape) if in_place else scratch("product", shape, x)
        np.matmul(matrix, columns, out=product)
        if bias is not None:
            # NumPy adds whole rows faster than it broadcasts along them.
            product += bias[:, None].repeat(shape[2], 1) if plan.swept else bias[:, None]
        if not in_place:
            move(product.reshape(part.shape), part)


def accumulate(x: Array, y: Array, grad_weight: Array, scale: float, window: Window) -> None:
    plan = _plan(x.shape[1], y.shape, window, x.itemsize)
    taps_first = plan.swept or not grad_weight.flags.c_contiguous
    target = _taps_first(grad_weight) if taps_first else grad_weight
    for columns, part in _blocks(x, y, window, plan, taps_first):
        count, depth, width = columns.shape
        grad = (part if plan.samples[0].stop == 1 else gathered("product", part)).reshape(count, -1, width)
        products = np.matmul(grad, columns.mT, out=scratch("weight", (count, len(target), depth), x))
        total = products.sum(0) if count > 1 else products
        if scale != 1:
            total *= scale
        target += total.reshape(target.shape)
