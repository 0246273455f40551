"""Max and average pooling of any rank.

`indices` holds the cell of its plane that each maximum came from, counting from 1. It is 0 where a
window has nothing above minus infinity; as in Torch7, NaN is never the maximum.
"""

from collections.abc import Iterator
from functools import lru_cache, reduce
from math import prod

import numpy as np

from threpl.core.dtypes import Array, Sizes
from threpl.core.errors import TensorError
from threpl.core.strides import strided
from threpl.core.tensor import row_major
from threpl.kernels import windows
from threpl.kernels.buffers import BLOCK_BYTES, blocks, flat_planes, move, planes, runs, scratch, writing
from threpl.kernels.windows import Axis, Window


def _taps(x: Array, counts: Sizes, window: Window, fill: float) -> Iterator[tuple[Array, slice, slice]]:
    """Blocks of windows as `taps x planes x positions`, with the planes and the rows that they belong to."""
    rank, size = len(window), prod(windows.kernel_of(window))
    tallest = BLOCK_BYTES // (2 * x.itemsize * size * prod(counts[1:]))
    order = (*range(1, rank + 1), 0, *range(rank + 1, 2 * rank + 1))
    for block in runs(len(x), tallest // counts[0]):
        for rows in runs(counts[0], tallest):
            part, shifted = x[block], windows.starting_at(window, rows.start)
            shape = (rows.stop - rows.start, *counts[1:])
            padded = windows.unpadded(part, shifted, shape)
            if padded is None:
                padded = scratch("padded", (len(part), *windows.spans(window, shape)), x)
                windows.embed(part, windows.pads_of(shifted), padded, fill)
            cells = windows.unfold(padded, window, shape).transpose(order)
            taps = move(cells, scratch("columns", cells.shape, x))
            yield taps.reshape(size, len(part), *shape), block, rows


@lru_cache(32)
def _countdown(count: int, rank: int) -> Array:
    return np.arange(count - 1, -1, -1, dtype=np.min_scalar_type(count)).reshape(-1, *[1] * rank)


def first_maximum(taps: Array, out: Array) -> Array:
    """Sets `out` to the maximum along the first axis. Gives the number of taps after the first that has it.

    `argmax` would visit each window on its own, which is several times slower.
    """
    np.fmax.reduce(taps, 0, out=out, initial=-np.inf)
    return np.maximum.reduce((taps == out).view(np.uint8) * _countdown(len(taps), out.ndim))


def forget_empty(y: Array, indices: Array) -> None:
    if y.min() == -np.inf:
        indices[y == -np.inf] = 0


@lru_cache(32)
def _cells(window: Window, sizes: Sizes, counts: Sizes) -> tuple[Array, Array]:
    """The index of each window's first cell, and the offset of each tap from there, last tap first."""
    steps = row_major(sizes)
    starts = [(np.arange(count) * axis.stride - axis.pad) * step for axis, count, step in zip(window, counts, steps)]
    offsets = [np.arange(axis.taps) * axis.dilation * step for axis, step in zip(window, steps)]
    return reduce(np.add.outer, starts) + 1, reduce(np.add.outer, offsets).ravel()[::-1].copy()


def _has_planes_last(*arrays: Array) -> bool:
    """As sequences have, whose frames each hold all the features."""
    return all(x.shape[-2] > 1 and x.mT.flags.c_contiguous for x in arrays)


def _maximum_of_frames(x: Array, y: Array, indices: Array, axis: Axis) -> None:
    """For `samples x frames x features` without padding, where each tap is a view with long rows."""
    _, count, features = y.shape
    line = features * x.itemsize
    ends = np.arange(count)[:, None] * axis.stride + axis.taps
    for block in blocks(x, 2):
        part = x[block]
        taps = strided(
            part, (axis.taps, len(part), count, features), (line, x[0].nbytes, axis.stride * line, x.itemsize)
        )
        np.subtract(ends, first_maximum(taps, y[block]), indices[block])
    forget_empty(y, indices)


def maximum(x: Array, y: Array, indices: Array, *geometry: int) -> None:
    window = windows.parse(geometry)
    rank, first = len(window), window[0]
    is_plain = (first.pad, first.dilation) == (0, 1) and first.span(y.shape[-1]) <= x.shape[-1]
    if rank == 1 and is_plain and _has_planes_last(x, y, indices):
        _maximum_of_frames(planes(x.mT, 2), planes(y.mT, 2), planes(indices.mT, 2), first)
        return
    starts, offsets = _cells(window, x.shape[-rank:], y.shape[-rank:])
    offsets = np.asarray(offsets, like=y)
    with writing(y) as y, writing(indices) as indices:
        y, indices = planes(y, rank), planes(indices, rank)
        for taps, block, rows in _taps(planes(x, rank), y.shape[1:], window, -np.inf):
            np.add(offsets.take(first_maximum(taps, y[block, rows])), starts[rows], out=indices[block, rows])
        forget_empty(y, indices)


def _targets(layer: str, x: Array, indices: Array) -> Iterator[tuple[slice, Array, Array | slice]]:
    """Blocks of flat planes, with the cells of the block that `indices` names, and which indices name any.

    With a third axis, that many planes are interleaved.
    """
    size, interleaved = x.shape[1], prod(x.shape[2:])
    for block in blocks(x, 6):
        part = indices[block]
        lowest = part.min()
        if lowest < 0 or part.max() > size:
            raise TensorError(
                "{}: the pooling indices do not fit planes of {} elements: call forward first", layer, size
            )
        cells, starts = scratch("columns", part.shape, part), np.arange(-1, len(part) * size - 1, size)[:, None]
        if x.ndim == 2:
            np.add(part, starts, out=cells)
        else:
            np.multiply(part, interleaved, out=cells)
            cells += np.add.outer(starts * interleaved, np.arange(interleaved))
        chosen = slice(None) if lowest else part.ravel() > 0
        yield block, cells.ravel()[chosen], chosen


def _route(layer: str, x: Array, y: Array, indices: Array, add: bool) -> None:
    for block, cells, chosen in _targets(layer, x, indices):
        target = x[block].ravel()
        target.view(np.uint8).fill(0)  # which is the C library's `memset`
        if add:
            np.add.at(target, cells, y[block].ravel()[chosen])
        else:
            target[cells] = y[block].ravel()[chosen]


def route(layer: str, x: Array, y: Array, indices: Array, rank: int, add: bool) -> None:
    """Sends each element of `y` to its cell of `x`, and zeroes the rest. `add` sums those that meet."""
    if rank == 1 and _has_planes_last(x, indices):
        _route(layer, planes(x.mT, 2), planes(y.mT, 2), planes(indices.mT, 2), add)
        return
    with writing(x) as x:
        _route(layer, flat_planes(x, rank), flat_planes(y, rank), flat_planes(indices, rank), add)


def pick(layer: str, x: Array, y: Array, indices: Array, rank: int) -> None:
    """Fetches each element of `y` from its cell of `x`."""
    with writing(y) as y:
        x, y = flat_planes(x, rank), flat_planes(y, rank)
        y[...] = 0
        for block, cells, chosen in _targets(layer, x, flat_planes(indices, rank)):
            y[block].ravel()[chosen] = x[block].take(cells)


@lru_cache(32)
def _divisors(window: Window, sizes: Sizes, counts: Sizes, count_pad: bool, dtype: np.dtype[np.generic]) -> Array:
    """How many cells each window averages. Those that rounding up adds beyond the padding never count."""
    lengths = []
    for axis, size, count in zip(window, sizes, counts):
        starts, margin = np.arange(count) * axis.stride - axis.pad, axis.pad if count_pad else 0
        lengths.append(np.minimum(starts + axis.taps, size + margin) - np.maximum(starts, -margin))
    return np.maximum(reduce(np.multiply.outer, lengths), 1).astype(dtype)


def total(x: Array, y: Array, divide: bool, count_pad: bool, *geometry: int) -> None:
    """Sets `y` to the sum of each window, or to its mean."""
    window = windows.parse(geometry)
    rank = len(window)
    with writing(y) as y:
        y = planes(y, rank)
        for taps, block, rows in _taps(planes(x, rank), y.shape[1:], window, 0):
            np.add.reduce(taps, 0, out=y[block, rows])
        if divide:
            y /= _divisors(window, x.shape[-rank:], y.shape[1:], count_pad, y.dtype)


def spread(x: Array, y: Array, divide: bool, count_pad: bool, *geometry: int) -> None:
    """The transpose of `total`: gives each element of `y` to every cell of its window in `x`."""
    window = windows.parse(geometry)
    rank = len(window)
    counts = y.shape[-rank:]
    spans, regions = windows.spans(window, counts), windows.tap_regions(window, counts)
    tiled = all(axis.taps == axis.stride or count == 1 for axis, count in zip(window, counts))
    exact = spans == x.shape[-rank:] and not any(windows.pads_of(window))
    with writing(x) as x:
        x, y = planes(x, rank), planes(y, rank)
        for block in blocks(x, 2):
            shares = y[block] / _divisors(window, x.shape[1:], counts, count_pad, y.dtype) if divide else y[block]
            padded = x[block] if exact else scratch("padded", (len(shares), *spans), x)
            if not tiled:
                padded[...] = 0
                for region in regions:
                    padded[region] += shares
            elif window[-1].taps > counts[-1]:
                windows.unfold(padded, window, counts)[...] = shares.reshape(-1, *[1] * rank, *counts)
            else:
                for region in regions:
                    padded[region] = shares
            if not exact:
                windows.embed(padded, [-axis.pad for axis in window], x[block])
