"""Products of vectors and matrices. NumPy hands the floating types to BLAS."""

import numpy as np

from threpl.core.dtypes import Array, Number
from threpl.core.errors import Position, TensorError, check_dim, check_rank, shape_text


def _check_factors(a: Array, b: Array, ranks: tuple[int, int]) -> None:
    if (a.ndim, b.ndim) != ranks or not (a.size and b.size):
        check_rank(a.shape, ranks[0], "the first factor")
        check_rank(b.shape, ranks[1], "the second factor")


def _mismatch(a: Array, b: Array, reason: str) -> TensorError:
    return TensorError("size mismatch, m1: [{}], m2: [{}]: {}", shape_text(a.shape), shape_text(b.shape), reason)


def _for_blas(x: Array) -> Array:
    """`x` in a layout that BLAS accepts. Given any other, NumPy falls back on a slow loop."""
    if x.flags.forc or (x.itemsize in x.strides[-2:] and min(x.shape[-2:]) * x.itemsize <= max(x.strides[-2:])):
        return x
    return np.ascontiguousarray(x)


def dot(x: Array, y: Array) -> Number:
    return np.vdot(x, y).item()


def matrix_vector(a: Array, v: Array) -> Array:
    _check_factors(a, v, (2, 1))
    if a.shape[1] != len(v):
        raise _mismatch(a, v, "the vector must be as long as a row of the matrix")
    return np.matmul(_for_blas(a), v if v.flags.c_contiguous else v.copy())


def matrix_matrix(a: Array, b: Array) -> Array:
    _check_factors(a, b, (2, 2))
    if a.shape[1] != b.shape[0]:
        raise _mismatch(a, b, "m1 must have as many columns as m2 has rows")
    return np.matmul(_for_blas(a), _for_blas(b))


def by_rank(a: Array, b: Array) -> Array | Number:
    """Of two vectors, a matrix and a vector, or two matrices."""
    if a.ndim == 1:
        return dot(a, b)
    return matrix_vector(a, b) if b.ndim == 1 else matrix_matrix(a, b)


def outer(u: Array, v: Array) -> Array:
    _check_factors(u, v, (1, 1))
    return np.multiply.outer(u, v)


def batched(a: Array, b: Array) -> Array:
    _check_factors(a, b, (3, 3))
    if len(a) != len(b):
        raise _mismatch(a, b, "equal number of batches expected")
    if a.shape[2] != b.shape[1]:
        raise _mismatch(a, b, "wrong matrix size")
    return np.matmul(_for_blas(a), _for_blas(b))


def batched_sum(a: Array, b: Array) -> Array:
    return batched(a, b).sum(0, a.dtype)


def cross(a: Array, b: Array, dim: int | None) -> Array:
    """Cross products along `dim`: by default, the first dimension of size 3."""
    if a.shape != b.shape:
        raise TensorError("inconsistent tensor sizes {} and {}", shape_text(a.shape), shape_text(b.shape))
    if dim is None:
        if 3 not in a.shape:
            raise TensorError("no dimension of size 3 in a tensor of size {}", shape_text(a.shape))
        dim = a.shape.index(3)
    check_dim(dim, a.shape)
    if a.shape[dim] != 3:
        raise TensorError("dimension {} does not have size 3 in {}", Position(dim), shape_text(a.shape))
    following, last = [1, 2, 0], [2, 0, 1]
    return a.take(following, dim) * b.take(last, dim) - a.take(last, dim) * b.take(following, dim)


def squared_distances(a: Array, b: Array, gain: Number) -> Array:
    """`gain` times the squared distance from each slice of `a` to each slice of `b`."""
    if not (a.size and b.size) or a.size // len(a) != b.size // len(b):
        raise _mismatch(a, b, "m1 and m2 must have the same inner vector dim")
    a, b = a.reshape(len(a), 1, -1), b.reshape(1, len(b), -1)
    rows = max(1, 2**20 // b.size)  # bounds the temporary
    blocks = [np.square(a[i : i + rows] - b).sum(2, a.dtype) for i in range(0, len(a), rows)]
    return np.concatenate(blocks) * gain
