"""Sums, moments and norms, over any set of dimensions; and running totals along one."""

from __future__ import annotations

import builtins
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from threpl.api import dtypes, pointwise, views
from threpl.api.arguments import Ints, dimension, dimensions, number
from threpl.api.handle import adopt, operation, unwrap
from threpl.core import reductions
from threpl.core import tensor as core
from threpl.core.dtypes import BOOL, BYTE, DOUBLE, LONG, Array, DType, Sizes, accumulator, convert

if TYPE_CHECKING:
    from threpl.api.tensor import Tensor


def axes(x: core.Tensor, dim: Ints | None) -> Sizes:
    """The dimensions to reduce. To name none is to name them all."""
    named = () if dim is None else dimensions(dim, len(x.sizes))
    return named if named and x.sizes else tuple(range(len(x.sizes)))


def reduced(values: Any, x: core.Tensor, dims: Sizes, keepdim: bool, element: DType) -> Tensor:
    """The values in the shape that is left of x's."""
    sizes = [1 if d in dims else size for d, size in enumerate(x.sizes) if keepdim or d not in dims]
    return adopt(convert(np.asarray(values), element.numpy).reshape(sizes))


def _count(x: core.Tensor, dims: Sizes) -> int:
    return math.prod(x.sizes[dim] for dim in dims)


def _rows(x: core.Tensor, dims: Sizes) -> Array:
    """A matrix of doubles, with a row for each element of the result."""
    kept = tuple(d for d in range(len(x.sizes)) if d not in dims)
    return convert(x.array.transpose(kept + dims), DOUBLE.numpy).reshape(_count(x, kept), _count(x, dims))


def _for_totals(x: core.Tensor, dtype: dtypes.dtype | None) -> tuple[Array, DType]:
    """Integers and booleans add up to an int64."""
    element = dtypes.chosen(dtype, x.dtype if x.dtype.is_float else LONG)
    return (x.array if dtype is None else convert(x.array, element.numpy)), element


def _fold(ufunc: np.ufunc, x: core.Tensor, dim: Ints | None, keepdim: bool, dtype: dtypes.dtype | None) -> Tensor:
    (values, element), dims = _for_totals(x, dtype), axes(x, dim)
    return reduced(ufunc.reduce(values, dims, accumulator(values)), x, dims, keepdim, element)


@operation
def sum(input: Tensor, dim: Ints | None = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """The sum. That of integers or booleans is an int64."""
    return _fold(np.add, unwrap(input), dim, keepdim, dtype)


@operation
def prod(input: Tensor, dim: Ints | None = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """The product. That of integers or booleans is an int64."""
    return _fold(np.multiply, unwrap(input), dim, keepdim, dtype)


@operation
def mean(input: Tensor, dim: Ints | None = None, keepdim: bool = False, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """The mean."""
    x = unwrap(input)
    element, dims = dtypes.chosen(dtype, x.dtype), axes(x, dim)
    dtypes.require_float("mean", element)
    total = np.add.reduce(convert(x.array, element.numpy), dims, np.float64)
    return reduced(total / _count(x, dims), x, dims, keepdim, element)


def _spread(
    name: str, x: core.Tensor, dim: Ints | None, unbiased: bool | None, keepdim: bool, correction: float | None
) -> Tensor:
    dtypes.require_float(name, x.dtype)
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    lost = number(correction, "correction") if correction is not None else unbiased is None or bool(unbiased)
    dims = axes(x, dim)
    rows = _rows(x, dims)
    count = rows.shape[1]
    biased = reductions.variance_along(rows, 1, True) if rows.size else np.full(len(rows), np.nan)
    variance = biased * count / builtins.max(count - lost, 0)
    return reduced(np.sqrt(variance) if name == "std" else variance, x, dims, keepdim, x.dtype)


@operation
def var(
    input: Tensor,
    dim: Ints | None = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """The variance, whose divisor is the count less `correction`: 1, unless `unbiased` is False."""
    return _spread("var", unwrap(input), dim, unbiased, keepdim, correction)


@operation
def std(
    input: Tensor,
    dim: Ints | None = None,
    unbiased: bool | None = None,
    keepdim: bool = False,
    *,
    correction: float | None = None,
) -> Tensor:
    """The standard deviation: the square root of `var`."""
    return _spread("std", unwrap(input), dim, unbiased, keepdim, correction)


@operation
def norm(
    input: Tensor, p: float | Literal["fro"] | None = "fro", dim: Ints | None = None, keepdim: bool = False
) -> Tensor:
    """The p-norm of the elements, taken as a vector. By default p is 2."""
    x = unwrap(input)
    dtypes.require_float("norm", x.dtype)
    power, dims = 2 if p in ("fro", None) else number(p, "p, unless it is 'fro',"), axes(x, dim)
    rows = _rows(x, dims)
    if not rows.shape[1] and (power < 0 or power == math.inf):
        raise RuntimeError(f"norm(): the {power} norm of no elements is not defined")
    if not rows.size:
        norms = np.zeros(len(rows))
    else:
        norms = np.abs(rows).min(1) if power == -math.inf else reductions.norm_along(rows, power, 1)
    return reduced(norms, x, dims, keepdim, x.dtype)


def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    """The p-norm of input - other."""
    return norm(pointwise.sub(input, other), p)


def _truth(ufunc: np.ufunc, x: core.Tensor, dim: Ints | None, keepdim: bool) -> Tensor:
    dims = () if isinstance(dim, tuple | list) and not dim else axes(x, dim)
    return reduced(ufunc.reduce(x.array, dims, bool), x, dims, keepdim, BYTE if x.dtype is BYTE else BOOL)


@operation
def all(input: Tensor, dim: Ints | None = None, keepdim: bool = False) -> Tensor:
    """Whether no element is zero."""
    return _truth(np.logical_and, unwrap(input), dim, keepdim)


@operation
def any(input: Tensor, dim: Ints | None = None, keepdim: bool = False) -> Tensor:
    """Whether some element is not zero."""
    return _truth(np.logical_or, unwrap(input), dim, keepdim)


@operation
def count_nonzero(input: Tensor, dim: Ints | None = None) -> Tensor:
    """How many elements are not zero."""
    return sum(pointwise.ne(input, 0), dim)


def trace(input: Tensor) -> Tensor:
    """The sum of a matrix's diagonal."""
    if len(unwrap(input).sizes) != 2:
        raise RuntimeError(f"trace() expects a matrix, but the shape is {list(unwrap(input).sizes)}")
    return sum(views.diagonal(input))


def _log_sum_exp(values: Array, dims: Sizes) -> tuple[Array, Array]:
    """In two terms: a shift that keeps `exp` in range, and the logarithm of what is left."""
    shift = values.max(dims, keepdims=True, initial=-np.inf)
    return shift, np.log(np.exp(values - shift).sum(dims, np.float64, keepdims=True)).astype(values.dtype)


@operation
def logsumexp(input: Tensor, dim: Ints, keepdim: bool = False) -> Tensor:
    """log(sum(exp(x))), without overflow."""
    x = unwrap(input)
    dims = axes(x, dim)
    element = dtypes.floating(x.dtype)
    shift, rest = _log_sum_exp(convert(x.array, dtypes.working(element).numpy), dims)
    return reduced(np.where(np.isinf(shift), shift, shift + rest), x, dims, keepdim, element)


def _log_shares(name: str, x: core.Tensor, dim: int) -> Array:
    dtypes.require_float(name, x.dtype)
    values = convert(x.array, dtypes.working(x.dtype).numpy)
    shift, rest = _log_sum_exp(values, axes(x, dimension(dim, len(x.sizes))))
    return values - shift - rest


@operation
def log_softmax(input: Tensor, dim: int) -> Tensor:
    """The logarithm of `softmax`."""
    x = unwrap(input)
    return reduced(_log_shares("log_softmax", x, dim), x, (), False, x.dtype)


@operation
def softmax(input: Tensor, dim: int) -> Tensor:
    """exp(x), scaled to sum to 1 along `dim`."""
    x = unwrap(input)
    return reduced(np.exp(_log_shares("softmax", x, dim)), x, (), False, x.dtype)


def _running(total: Callable[[Array, int], Array], x: core.Tensor, dim: int, dtype: dtypes.dtype | None) -> Tensor:
    values, element = _for_totals(x, dtype)
    return reduced(
        total(np.atleast_1d(convert(values, element.numpy)), dimension(dim, values.ndim)), x, (), False, element
    )


@operation
def cumsum(input: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """Running sums along a dimension."""
    return _running(reductions.cumulative_sum, unwrap(input), dim, dtype)


@operation
def cumprod(input: Tensor, dim: int, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """Running products along a dimension."""
    return _running(reductions.cumulative_product, unwrap(input), dim, dtype)
