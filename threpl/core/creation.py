"""Arrays built from a rule, or from the pieces of others."""

import math

import numpy as np

from threpl.core.dtypes import LONG, Array, DType, Number, Sizes, convert
from threpl.core.errors import Position, TensorError, check_rank, rank_of, shape_text
from threpl.core.memory import FarArray
from threpl.core.storage import allocate


def _counting(dtype: DType, count: Number) -> Array:
    """0, 1, 2... as doubles, after the check that a result of this size could exist."""
    if not math.isfinite(count):
        raise TensorError("size overflows: the range has no end")
    allocate(dtype, int(count))
    return np.arange(int(count), dtype=np.float64)


def inclusive_range(dtype: DType, start: float, stop: float, step: float) -> Array:
    if not dtype.is_float and math.isfinite(start + stop + step):
        start, stop, step = int(start), int(stop), int(step)
    if not (step > 0 or step < 0):
        raise TensorError("step must be a non-null number")
    if not (stop >= start if step > 0 else stop <= start):
        template = "upper bound and larger bound incoherent with step sign: from {:g} to {:g} by {:g}"
        raise TensorError(template, start, stop, step)
    values = _counting(dtype, (stop - start) / step + 1) * step + start
    return convert(values if dtype.is_float else convert(values, LONG.numpy), dtype.numpy)


def linear_space(dtype: DType, start: float, stop: float, count: int) -> Array:
    if count < 1 or (count == 1 and start != stop):
        raise TensorError("invalid number of points: {} from {:g} to {:g}", count, start, stop)
    first, last = dtype.numpy.type(start), dtype.numpy.type(stop)
    return first + convert(_counting(dtype, count), dtype.numpy) * (last - first) / max(count - 1, 1)


def log_space(dtype: DType, start: float, stop: float, count: int) -> Array:
    return convert(np.power(10.0, linear_space(dtype, start, stop, count), dtype=np.float64), dtype.numpy)


def identity(dtype: DType, rows: int, columns: int) -> Array:
    if rows < 1:
        raise TensorError("invalid argument: an identity matrix cannot have {} rows", rows)
    columns = columns if columns > 0 else rows
    matrix = allocate(dtype, rows * columns).reshape(rows, columns)
    np.fill_diagonal(matrix, 1)
    return matrix


def diagonal(x: Array, k: int) -> Array:
    """The k-th diagonal of a matrix, or the matrix that has this vector there."""
    if rank_of(x.shape) not in (1, 2):
        raise TensorError("matrix or a vector expected, got a tensor of size {}", shape_text(x.shape))
    if abs(k) >= 2**31:
        raise TensorError("diagonal {} out of range", k)
    return np.diag(x, k) if x.ndim == 1 else np.diag(x, k).copy()


def _triangle(x: Array, k: int, is_lower: bool) -> Array:
    check_rank(x.shape, 2, "expected a matrix: the input")
    (rows, columns), size = x.shape, x.itemsize
    k = min(max(k, -rows), columns)
    if isinstance(x, FarArray):
        return np.tril(x, k) if is_lower else np.triu(x, k)
    # Each row of the mask is the one before, shifted by a place. So they are all windows on one vector.
    diagonals = np.zeros(rows + columns, f"i{size}")
    diagonals[slice(rows + k + 1) if is_lower else slice(rows + k, None)] = -1
    mask = np.ndarray(x.shape, diagonals.dtype, diagonals, rows * size, (-size, size))
    return np.bitwise_and(x.view(mask.dtype), mask, order="C").view(x.dtype)


def lower_triangle(x: Array, k: int) -> Array:
    return _triangle(x, k, is_lower=True)


def upper_triangle(x: Array, k: int) -> Array:
    return _triangle(x, k, is_lower=False)


def tile(x: Array, repeats: Sizes) -> Array:
    if len(repeats) < x.ndim:
        template = "Number of dimensions of repeat dims can not be smaller than number of dimensions of tensor"
        raise TensorError(template + ": {} for a tensor of size {}", len(repeats), shape_text(x.shape))
    if min(repeats) < 1 or not x.size:
        raise TensorError("cannot repeat a tensor of size {} by {}", shape_text(x.shape), list(repeats))
    sizes = (1,) * (len(repeats) - x.ndim) + x.shape
    shape = [times * size for times, size in zip(repeats, sizes)]
    out = np.empty_like(x, shape=math.prod(shape))
    blocks = out.reshape([n for pair in zip(repeats, sizes) for n in pair])
    blocks[...] = x.reshape([n for size in sizes for n in (1, size)])
    return out.reshape(shape)


def concatenate(parts: list[Array], dim: int | None, spare: Array | None = None) -> Array | None:
    """Join along `dim`, the last by default. Empty parts are skipped; missing axes count as size 1."""
    parts = [part for part in parts if part.size]
    if not parts:
        return None
    rank = max(part.ndim for part in parts)
    if dim is None:
        dim = rank - 1
    if not 0 <= dim < 64:
        raise TensorError("invalid dimension {}", Position(dim))
    rank = max(rank, dim + 1)
    shapes = [part.shape + (1,) * (rank - part.ndim) for part in parts]
    for shape, part in zip(shapes, parts):
        if shape[:dim] != shapes[0][:dim] or shape[dim + 1 :] != shapes[0][dim + 1 :]:
            template = "inconsistent tensor sizes: {} and {} may differ only in dimension {}"
            raise TensorError(template, shape_text(parts[0].shape), shape_text(part.shape), Position(dim))
    parts = [part.reshape(shape) for part, shape in zip(parts, shapes)]
    joined = (*shapes[0][:dim], sum([shape[dim] for shape in shapes]), *shapes[0][dim + 1 :])
    if spare is not None and spare.shape == joined:
        return np.concatenate(parts, dim, spare)
    return np.concatenate(parts, dim)
