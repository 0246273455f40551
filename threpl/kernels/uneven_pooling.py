"""Max pooling over windows that are not evenly spaced: the adaptive and the fractional kinds."""

from __future__ import annotations

import numpy as np

from threpl.core.dtypes import Array
from threpl.kernels.buffers import blocks, planes, writing
from threpl.kernels.pooling import first_maximum, forget_empty


def _maximum(x: Array, y: Array, indices: Array, rows: Array, columns: Array) -> None:
    """`rows` and `columns` are `taps x planes x positions`: where each window looks, along that axis."""
    height, width = x.shape[-2:]
    with writing(y) as y, writing(indices) as indices:
        x, y, indices = planes(x, 2), planes(y, 2), planes(indices, 2)
        for block in blocks(y, 4 * len(rows) * len(columns)):
            part = x[block]
            cells = rows[:, None, block, :, None] * width + columns[None, :, block, None, :]
            cells = cells.reshape(-1, *cells.shape[2:])
            taps = part.take(cells + np.arange(len(part))[:, None, None] * (height * width))
            after = first_maximum(taps, y[block])
            indices[block] = np.take_along_axis(cells[::-1], after[None], 0)[0] + 1
        forget_empty(y, indices)


def _adaptive_cells(size: int, count: int, depth: int) -> Array:
    # Torch7 finds the edges in single precision, which now and then widens a window.
    edges = np.arange(count + 1, dtype=np.float32) / np.float32(count) * np.float32(size)
    starts, stops = np.floor(edges[:-1]).astype(np.int64), np.ceil(edges[1:]).astype(np.int64)
    cells = np.minimum(starts + np.arange((stops - starts).max())[:, None], stops - 1)
    return np.broadcast_to(cells[:, None], (len(cells), depth, count))


def adaptive(x: Array, y: Array, indices: Array) -> None:
    depth = x.size // (x.shape[-2] * x.shape[-1])
    _maximum(x, y, indices, *[_adaptive_cells(x.shape[axis], y.shape[axis], depth) for axis in (-2, -1)])


def _fractional_cells(size: int, count: int, taps: int, samples: Array) -> Array:
    step = samples.dtype.type(size - taps) / samples.dtype.type(max(count - 1, 1))
    starts = ((np.arange(count, dtype=samples.dtype) + samples[:, None]) * step).astype(np.int64)
    starts -= starts[:, :1].copy()
    starts[:, -1] = size - taps
    return np.clip(starts, 0, size - taps) + np.arange(taps)[:, None, None]


def fractional(x: Array, y: Array, indices: Array, samples: Array, height: int, width: int) -> None:
    """`samples` has two numbers in [0, 1) for each plane, which place its columns and its rows."""
    across, down = samples.reshape(-1, 2).T
    rows = _fractional_cells(x.shape[-2], y.shape[-2], height, down)
    _maximum(x, y, indices, rows, _fractional_cells(x.shape[-1], y.shape[-1], width, across))
