"""Reading and writing elements chosen by index tensors and masks."""

from math import prod
from typing import Any

import numpy as np

from threpl.core.dtypes import Array, Number, Operand
from threpl.core.errors import Position, TensorError, shape_text
from threpl.core.memory import FarArray, recalled

WIDE = 512  # with slices of this many elements, a Python loop over the slices costs next to nothing
_BLOCK = 1 << 15  # cells whose numbers stay in the cache while they are used
_IN_RANGE: Any = "wrap"  # the quickest of `take`'s modes, and the default would copy `out`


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


def select_slices(x: Array, dim: int, indices: Array, spare: Array | None = None) -> Array:
    where = _slices(x, dim, indices)
    if not x.flags.c_contiguous:  # `take` is quicker, but would first copy the whole of it
        return x[where]
    if isinstance(x, FarArray):
        return x.take(indices, dim)
    fits = spare is not None and spare.shape == (*x.shape[:dim], len(indices), *x.shape[dim + 1 :])
    return x.take(indices, dim, spare if fits else None, _IN_RANGE)


def fill_slices(x: Array, dim: int, indices: Array, value: Number) -> None:
    x[_slices(x, dim, indices)] = value


def copy_slices(x: Array, dim: int, indices: Array, source: Array) -> None:
    where = _slices(x, dim, indices)
    x[where] = _as_slices(source, x, dim, len(indices))


def _add_by_cells(x: Array, dim: int, indices: Array, values: Array) -> None:
    """`ufunc.at` is fast only on vectors, so each element is given its cell of a contiguous `x`."""
    size, inner = x.shape[dim], prod(x.shape[dim + 1 :])
    cells, values = x.reshape(-1), values.reshape(-1, len(indices), inner)
    if x.dtype.char in "fd" and inner % 2 == 0 and values.flags.c_contiguous:
        pair = x.dtype.char.upper()  # as complex numbers, two are added for the price of one
        cells, values, inner = cells.view(pair), values.view(pair), inner // 2
    run = min(len(indices), _BLOCK // inner + 1)
    slabs = _BLOCK // (run * inner) + 1
    # Rows of a table are copied faster than short ones are computed.
    table = np.arange(size * inner).reshape(size, inner) if len(indices) > size else None
    for start in range(0, len(indices), run):
        some = indices[start : start + run]
        places = np.add.outer(some * inner, np.arange(inner)) if table is None else table.take(some, 0)
        for first in range(0, len(values), slabs):
            terms = values[first : first + slabs, start : start + run]
            shifted = places if len(terms) == 1 else np.add.outer(np.arange(len(terms)) * size * inner, places)
            np.add.at(cells[first * size * inner :], shifted.ravel(), terms.ravel())


def _are_distinct(indices: Array) -> bool:
    ordered = np.sort(indices)
    return not (ordered[1:] == ordered[:-1]).any()


def accumulate_slices(x: Array, dim: int, indices: Array, values: Array) -> None:
    """`add_slices`, for operands that are known to fit."""
    where: Any = (slice(None),) * dim + (indices,)
    width = x.size // x.shape[dim]
    if isinstance(x, FarArray) or x.ndim == 1 or np.may_share_memory(x, values):
        np.add.at(x, where, values)
    elif dim == 0 and 32 <= width < 8 * WIDE and len(indices) <= len(x) and _are_distinct(indices):
        run = _BLOCK // width
        for start in range(0, len(indices), run):
            x[indices[start : start + run]] += values[start : start + run]
    elif x.flags.c_contiguous and (dim or width < WIDE):
        _add_by_cells(x, dim, indices, values)
    elif width >= 32:
        slices = np.moveaxis(x, dim, 0)
        for index, term in zip(indices.tolist(), np.moveaxis(values, dim, 0)):
            target = slices[index]
            np.add(target, term, target)
    else:
        np.add.at(x, where, values)


def add_slices(x: Array, dim: int, indices: Array, source: Array) -> None:
    """Add in order, so that a repeated index accumulates."""
    _slices(x, dim, indices)
    accumulate_slices(x, dim, indices, _as_slices(source, x, dim, len(indices)))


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


def _is_one_run(x: Array) -> bool:
    return not isinstance(x, FarArray) and x.flags.c_contiguous and x.size > 0


def _cells(x: Array, indices: Array, dim: int) -> Array:
    """The places that indices along a dimension name, counting through `x` in row-major order."""
    inner = prod(x.shape[dim + 1 :])
    starts, shape = np.arange(0, x.size, x.shape[dim] * inner), (*x.shape[:dim], 1, *x.shape[dim + 1 :])
    if inner == 1:
        return indices + starts.reshape(shape)
    cells = indices * inner
    cells += np.add.outer(starts, np.arange(inner)).reshape(shape)
    return cells


def take_along(x: Array, indices: Array, dim: int) -> Array:
    """np.take_along_axis, for indices known to be in range, at a third of its cost."""
    return x.take(_cells(x, indices, dim), mode=_IN_RANGE) if _is_one_run(x) else np.take_along_axis(x, indices, dim)


def gather(x: Array, dim: int, indices: Array) -> Array:
    _check_lanes(x, dim, indices, "gather")
    return take_along(x, indices, dim)


def scatter(x: Array, dim: int, indices: Array, values: Operand) -> None:
    _check_lanes(x, dim, indices, "scatter")
    if not isinstance(values, int | float):
        values = leading(values, dim, indices.shape, "the source")
    if _is_one_run(x):  # on vectors, the last of a repeated index is sure to win
        x.reshape(-1)[_cells(x, indices, dim).ravel()] = values if isinstance(values, int | float) else values.flatten()
    else:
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
    values = source.ravel()[:wanted].copy()
    if _is_one_run(x):
        x.reshape(-1)[np.flatnonzero(mask)] = values
    else:
        x[mask] = values


def nonzero(x: Array) -> Array:
    """One row of indices for each element that is not zero."""
    rest = np.flatnonzero(x != 0)
    rows = np.empty((len(rest), x.ndim), np.int64)
    for dim in reversed(range(x.ndim)):
        outer = rest // (x.shape[dim] or 1)
        rows[:, dim], rest = rest - outer * x.shape[dim], outer
    return rows
