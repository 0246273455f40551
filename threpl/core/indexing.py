"""Reading and writing elements chosen by index tensors and masks."""

from math import prod
from typing import Any

import numpy as np

from threpl.core.dtypes import Array, Number, Operand
from threpl.core.errors import Position, TensorError, shape_text
from threpl.core.memory import FarArray, recalled

WIDE = 512  # with slices of this many elements, a Python loop over the slices costs next to nothing


def from_zero(numbers: Array) -> Array:
    """Numbers of any type that count from 1, as Longs that count from 0."""
    if isinstance(numbers, FarArray):
        return numbers.from_zero()
    return np.subtract(numbers, 1, dtype=np.int64, casting="unsafe")


def _check_bounds(indices: Array, x: Array, dim: int, problem: str) -> None:
    indices = recalled(indices)
    # Seen as unsigned, a negative index is a huge one, so a single pass finds both faults.
    if indices.size and indices.view(np.uint64).max() >= x.shape[dim]:
        bad = indices[(indices < 0) | (indices >= x.shape[dim])][0]
        template = "{}: {} in dimension {} of a tensor of size {}"
        raise TensorError(template, problem, Position(bad), Position(dim), shape_text(x.shape))


def _slices(x: Array, dim: int, indices: Array) -> tuple[Any, ...]:
    if indices.ndim != 1 or not indices.size:
        raise TensorError("Index is supposed to be a vector, but its size is {}", shape_text(indices.shape))
    _check_bounds(indices, x, dim, "index out of range")
    return (slice(None),) * dim + (indices,)


def _as_slices(source: Array, x: Array, dim: int, count: int) -> Array:
    """`source` in the shape of `count` slices of `x`. Its own slices need only be as large."""
    if dim >= source.ndim or source.shape[dim] != count:
        template = "Number of indices should be equal to source:size(dim): {} indices for a source of size {}"
        raise TensorError(template, count, shape_text(source.shape))
    shape = (*x.shape[:dim], count, *x.shape[dim + 1 :])
    if source.shape == shape:
        return source
    if source.size * x.shape[dim] != x.size * count:
        template = "inconsistent tensor size: slices of a {} source do not fit those of a {} tensor"
        raise TensorError(template, shape_text(source.shape), shape_text(x.shape))
    slices = np.moveaxis(source, dim, 0).reshape(count, *x.shape[:dim], *x.shape[dim + 1 :])
    return np.moveaxis(slices, 0, dim)


def select_slices(x: Array, dim: int, indices: Array) -> Array:
    where = _slices(x, dim, indices)
    # `take` is quicker, but first copies the whole of a tensor that is not contiguous.
    return x.take(indices, dim) if x.flags.c_contiguous else x[where]


def fill_slices(x: Array, dim: int, indices: Array, value: Number) -> None:
    x[_slices(x, dim, indices)] = value


def copy_slices(x: Array, dim: int, indices: Array, source: Array) -> None:
    where = _slices(x, dim, indices)
    x[where] = _as_slices(source, x, dim, len(indices))


def add_slices(x: Array, dim: int, indices: Array, source: Array) -> None:
    """Add in order, so that a repeated index accumulates."""
    where = _slices(x, dim, indices)
    values = _as_slices(source, x, dim, len(indices))
    if isinstance(x, FarArray):
        np.add.at(x, where, values)
    elif dim == 0 and x.size >= WIDE * len(x) and not np.may_share_memory(x, values):
        for index, row in zip(indices.tolist(), values):
            np.add(x[index], row, x[index])
    elif dim == 0 and x.ndim > 1 and x.flags.c_contiguous:
        # ufunc.at is fast only on vectors.
        width = x.size // len(x)
        cells = np.add.outer(indices * width, np.arange(width))
        np.add.at(x.reshape(-1), cells.ravel(), values.ravel())
    else:
        np.add.at(x, where, values)


def _check_lanes(x: Array, dim: int, indices: Array, action: str) -> None:
    if indices.ndim != x.ndim or not indices.size:
        template = "Index tensor must have same dimensions as the tensor, but their sizes are {} and {}"
        raise TensorError(template, shape_text(indices.shape), shape_text(x.shape))
    if any(a != b for d, (a, b) in enumerate(zip(x.shape, indices.shape)) if d != dim):
        template = "inconsistent tensor size: indices ({}) and tensor ({}) may differ only in dimension {}"
        raise TensorError(template, shape_text(indices.shape), shape_text(x.shape), Position(dim))
    _check_bounds(indices, x, dim, f"Invalid index in {action}")


def leading(x: Array, dim: int, shape: tuple[int, ...], role: str) -> Array:
    """The part of `x` that has the given shape. `x` may be longer along `dim`, and only there."""
    part = x[(slice(None),) * dim + (slice(shape[dim]),)] if x.ndim == len(shape) else x
    if part.shape != shape:
        template = "inconsistent tensor size: {} ({}) must have same dimensions as the indices ({})"
        raise TensorError(template, role, shape_text(x.shape), shape_text(shape))
    return part


def take_along(x: Array, indices: Array, dim: int) -> Array:
    """np.take_along_axis, for indices known to be in range, at a third of its cost."""
    if isinstance(x, FarArray) or not (x.flags.c_contiguous and x.size):
        return np.take_along_axis(x, indices, dim)
    inner = prod(x.shape[dim + 1 :])
    starts = np.arange(0, x.size, x.shape[dim] * inner)
    if inner > 1:
        starts, indices = np.add.outer(starts, np.arange(inner)), indices * inner
    return x.take(indices + starts.reshape((*x.shape[:dim], 1, *x.shape[dim + 1 :])))


def gather(x: Array, dim: int, indices: Array) -> Array:
    _check_lanes(x, dim, indices, "gather")
    return take_along(x, indices, dim)


def scatter(x: Array, dim: int, indices: Array, values: Operand) -> None:
    _check_lanes(x, dim, indices, "scatter")
    if not isinstance(values, int | float):
        values = leading(values, dim, indices.shape, "the source")
    np.put_along_axis(x, indices, values, dim)


def _as_mask(mask: Array) -> Array:
    if isinstance(mask, FarArray):  # as in cutorch, where checking would make the host wait
        return mask != 0
    if mask.size and mask.max() > 1:
        raise TensorError("Mask tensor can take 0 and 1 values only, but holds {}", int(mask.max()))
    return mask.view(np.bool_)


def select_masked(x: Array, mask: Array) -> Array:
    # Indexing with the mask itself is several times slower when the mask is irregular.
    return x.ravel().take(np.flatnonzero(_as_mask(mask)))


def fill_masked(x: Array, mask: Array, value: Number) -> None:
    np.copyto(x, value, where=_as_mask(mask))


def copy_masked(x: Array, mask: Array, source: Array) -> None:
    mask = _as_mask(mask)
    wanted = np.count_nonzero(mask)
    if source.size < wanted:
        raise TensorError("Number of elements of src < number of ones in mask: {} < {}", source.size, wanted)
    x[mask] = source.ravel()[:wanted].copy()


def nonzero(x: Array) -> Array:
    """One row of indices for each element that is not zero."""
    rest = np.flatnonzero(x != 0)
    rows = np.empty((len(rest), x.ndim), np.int64)
    for dim in reversed(range(x.ndim)):
        outer = rest // (x.shape[dim] or 1)
        rows[:, dim], rest = rest - outer * x.shape[dim], outer
    return rows
