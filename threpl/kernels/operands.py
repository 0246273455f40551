"""Checks that turn a layer's second and later tensors into arrays that fit its first."""

import numpy as np

from threpl.core.dtypes import BY_NUMPY, Array
from threpl.core.errors import TensorError, shape_text
from threpl.core.indexing import from_zero
from threpl.core.memory import GPU, HOST, FarArray, recalled


def same_type(x: Array, other: Array, role: str) -> Array:
    if other.dtype != x.dtype:
        wanted, given = (BY_NUMPY[y.dtype].within(GPU if isinstance(y, FarArray) else HOST) for y in (x, other))
        template = "the {} is a {}Tensor, where a {}Tensor is needed: convert it with :{}()"
        raise TensorError(template, role, given, wanted, wanted.method)
    return other


def paired(x: Array, other: Array, role: str) -> Array:
    """`other` in the shape of `x`. As everywhere in Torch7, only their element counts must agree."""
    if other.dtype != x.dtype:
        same_type(x, other, role)
    if other.shape == x.shape:
        return other
    if other.size != x.size:
        raise TensorError("size mismatch: the {} is {}, but must be {}", role, *map(shape_text, (other.shape, x.shape)))
    return other.reshape(x.shape)


def rows(x: Array, role: str = "input") -> Array:
    """A matrix as it is, and a vector as a matrix of one row."""
    if x.ndim > 2:
        raise TensorError("the {} must be a vector or matrix, but is {}", role, shape_text(x.shape))
    return x if x.ndim == 2 else x[None]


def positions(numbers: Array, count: int, template: str) -> Array:
    """Numbers from 1 to `count`, as indices from 0. `template` takes a stray number, and the count."""
    indices = from_zero(numbers)
    unsigned = recalled(indices).view(np.uint64)  # one pass finds both kinds of stray
    if indices.size and unsigned.item(unsigned.argmax()) >= count:
        raise TensorError(template, f"{recalled(numbers)[unsigned >= count][0]:.14g}", count)
    return indices
