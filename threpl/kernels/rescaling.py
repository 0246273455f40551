"""Layers that resize planes by weighted sums along each axis: bilinear upsampling and adaptive averages."""

from functools import lru_cache

import numpy as np

from threpl.core.dtypes import Array
from threpl.kernels.buffers import blocks, planes, scratch, writing

Terms = tuple[Array, Array, Array]  # for each term of the sums: its output cell, its input cell, its weight


def _bilinear(size: int, count: int) -> Terms:
    # Torch7 places the samples in single precision, whatever the tensor's type.
    places = np.arange(count, dtype=np.float32) * (np.float32(size - 1) / np.float32(max(count - 1, 1)))
    before = places.astype(np.int64)
    beyond = places - before
    cells = np.concatenate([before, np.minimum(before + 1, size - 1)])
    return np.tile(np.arange(count), 2), cells, np.concatenate([1 - beyond, beyond])


def _average(size: int, count: int) -> Terms:
    spans = [range(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]
    lengths = np.array([len(span) for span in spans])
    return np.repeat(np.arange(count), lengths), np.concatenate(spans), np.repeat(1 / lengths, lengths)


_METHODS = {"bilinear": _bilinear, "average": _average}


@lru_cache(64)
def _table(method: str, size: int, count: int, backward: bool, dtype: np.dtype[np.generic]) -> tuple[Array, Array]:
    """The cells and weights of a map from `size` to `count` cells, as `terms x count`, filled out with zeros."""
    if backward:
        sources, targets, factors = _METHODS[method](count, size)
    else:
        targets, sources, factors = _METHODS[method](size, count)
    order = np.argsort(targets, kind="stable")
    order = order[factors[order] != 0]
    targets = targets[order]
    term = np.arange(len(targets)) - np.searchsorted(targets, targets)
    cells, weights = np.zeros((term.max() + 1, count), np.int64), np.zeros((term.max() + 1, count), dtype)
    cells[:, targets] = sources[order]  # a spare term reads a cell that its sum already has
    cells[term, targets], weights[term, targets] = sources[order], factors[order]
    return cells, weights


def _along(x: Array, out: Array, axis: int, method: str, backward: bool) -> Array:
    cells, weights = _table(method, x.shape[axis], out.shape[axis], backward, x.dtype)
    for i, factors in enumerate(weights):
        term = scratch("columns", out.shape, x) if i else out
        x.take(cells[i], axis, term, "clip")
        term *= factors if axis == 2 else factors[:, None]
        if i:
            out += term
    return out


def rescale(x: Array, y: Array, method: str, backward: bool) -> None:
    """Sets `y` from `x`. Going `backward`, it applies the transpose of the map from `y`'s size to `x`'s."""
    with writing(y) as y:
        x, y = planes(x, 2), planes(y, 2)
        # Whole rows are cheaper to fetch than single cells, so columns are done while there are fewest rows.
        first, second = (2, 1) if x.shape[1] <= y.shape[1] else (1, 2)
        for block in blocks(max(x, y, key=np.size), 4):
            shape = list(x[block].shape)
            shape[first] = y.shape[first]
            halfway = _along(x[block], scratch("half", shape, x), first, method, backward)
            _along(halfway, y[block], second, method, backward)


def rescale_volumes(x: Array, y: Array, method: str, backward: bool) -> None:
    """The same over the last three axes: each slice is rescaled, and then the stack of them."""
    slices = np.empty((*x.shape[:-2], *y.shape[-2:]), x.dtype, like=x)
    rescale(x, slices, method, backward)
    with writing(y) as y:
        area = y.shape[-2] * y.shape[-1]
        _along(slices.reshape(-1, x.shape[-3], area), y.reshape(-1, y.shape[-3], area), 1, method, backward)
