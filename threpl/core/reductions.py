"""Reductions. With a dimension they keep it, at size 1; without one they give a Python number."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from threpl.core import parallel
from threpl.core.dtypes import Array, Number, Sizes, accumulator
from threpl.core.errors import TensorError, check_rank, shape_text
from threpl.core.indexing import WIDE, take_along
from threpl.core.memory import FarArray

# Up to here a sum adds its terms in order, as Torch7 does, and so rounds to the same last digit.
# Longer sums are pairwise, which is both faster and more accurate.
IN_ORDER_LIMIT = 4096


def _check_not_empty(x: Array) -> None:
    if not x.size:
        raise TensorError("empty Tensor: the tensor must have one dimension at least")


def _is_summed_in_order(x: Array) -> bool:
    return x.dtype.kind == "f" and x.size <= IN_ORDER_LIMIT and not isinstance(x, FarArray)


def total(x: Array) -> Number:
    wide = accumulator(x)
    if x.size and _is_summed_in_order(x):
        return np.add.accumulate(x.ravel(), dtype=wide).item(-1) + 0.0  # a sum is never -0
    return np.add.reduce(x, None, wide).item()


def _wide_sum(x: Array, dim: int) -> Array:
    wide = accumulator(x)
    if _is_summed_in_order(x):
        return np.add.accumulate(x, dim, wide).take([-1], dim) + 0.0
    return np.add.reduce(x, dim, wide, keepdims=True)


@parallel.lanewise
def sum_along(x: Array, dim: int) -> Array:
    if x.strides[dim] > x.itemsize:
        # Across rows, Torch7 accumulates in the element type, one row after another. So does NumPy.
        return np.add.reduce(x, dim, x.dtype, keepdims=True)
    return _wide_sum(x, dim).astype(x.dtype, copy=False)


def fold(ufunc: np.ufunc, x: Array, dims: Sizes) -> Array:
    """The sum or the product over several dimensions, which it drops, in the type of the accumulator."""
    return ufunc.reduce(x, dims, accumulator(x))


def product(x: Array) -> Number:
    return np.multiply.reduce(x.ravel(), None, accumulator(x)).item()


def product_along(x: Array, dim: int) -> Array:
    return np.multiply.reduce(x, dim, accumulator(x), keepdims=True).astype(x.dtype, copy=False)


def _running(ufunc: np.ufunc, x: Array, dim: int) -> Array:
    """On one thread, since neither way lets go of the GIL for long."""
    has_runs = dim < x.ndim - 1 and x.shape[-1] >= 16  # a slice of scattered cells would thrash the cache
    if has_runs and x.size >= WIDE * x.shape[dim] > 0 and not isinstance(x, FarArray):
        # NumPy would take one lane at a time, where each step waits for the one before.
        out = np.empty(x.shape, x.dtype)
        slices, targets = x.swapaxes(0, dim), out.swapaxes(0, dim)
        targets[0] = so_far = slices[0].astype(accumulator(x))
        for place in range(1, len(slices)):
            targets[place] = ufunc(so_far, slices[place], so_far)
        return out
    return ufunc.accumulate(x.astype(accumulator(x), copy=False), dim).astype(x.dtype, copy=False)


def cumulative_sum(x: Array, dim: int) -> Array:
    return _running(np.add, x, dim)


def cumulative_product(x: Array, dim: int) -> Array:
    return _running(np.multiply, x, dim)


def softmax(x: Array, dims: int | Sizes, out: Array) -> None:
    np.subtract(x, np.maximum.reduce(x, dims, keepdims=True), out)
    np.exp(out, out)
    np.divide(out, np.add.reduce(out, dims, keepdims=True), out)


def log_softmax(x: Array, dims: int | Sizes, out: Array) -> None:
    np.subtract(x, np.maximum.reduce(x, dims, keepdims=True), out)
    np.subtract(out, np.log(np.add.reduce(np.exp(out), dims, keepdims=True)), out)


def in_doubles(kernel: Callable[[Array, Sizes, Array], None], x: Array, dims: Sizes) -> Array:
    """A new result of one of those two, whose sums a narrow type would spoil over many terms."""
    out = np.array(x, np.float64)
    if out.size:
        kernel(out, dims, out)
    return out.astype(x.dtype, copy=False)


def largest(x: Array) -> Number:
    _check_not_empty(x)
    return np.maximum.reduce(x, None).item()


def smallest(x: Array) -> Number:
    _check_not_empty(x)
    return np.minimum.reduce(x, None).item()


@parallel.lanewise
def largest_along(x: Array, dim: int) -> tuple[Array, Array]:
    indices = x.argmax(dim, keepdims=True)
    return take_along(x, indices, dim), indices


@parallel.lanewise
def smallest_along(x: Array, dim: int) -> tuple[Array, Array]:
    indices = x.argmin(dim, keepdims=True)
    return take_along(x, indices, dim), indices


def all_true(x: Array) -> bool:
    _check_not_empty(x)
    return bool(x.all())


def any_true(x: Array) -> bool:
    _check_not_empty(x)
    return bool(x.any())


def are_equal(x: Array, y: Array) -> bool:
    """Stops soon after the first difference."""
    if isinstance(x, FarArray) or x.shape != y.shape or x.size <= IN_ORDER_LIMIT:
        return np.array_equal(x, y)
    if x.flags.c_contiguous and y.flags.c_contiguous:
        x, y = x.reshape(-1), y.reshape(-1)
    start, step = 0, IN_ORDER_LIMIT * len(x) // x.size + 1
    while start < len(x):
        if not np.array_equal(x[start : start + step], y[start : start + step]):
            return False
        start, step = start + step, 8 * step
    return True


def mean(x: Array) -> float:
    _check_not_empty(x)
    return total(x) / x.size


def mean_along(x: Array, dim: int) -> Array:
    return sum_along(x, dim) / x.shape[dim]


def variance(x: Array, biased: bool) -> float:
    if x.size >= parallel.THRESHOLD:
        return _squared_deviations_of_rows(x.reshape(-1)).item() / (x.size - (not biased))
    deviations = np.subtract(x, mean(x), dtype=np.float64)
    return float(np.divide(total(np.square(deviations, deviations)), x.size - (not biased)))


def deviation(x: Array, biased: bool) -> float:
    return float(np.sqrt(variance(x, biased)))


def _squared_deviations_of_rows(x: Array) -> Array:
    """Summed along the first dimension. Each block is read from memory once, and then merged with the others."""

    def moments(block: slice) -> tuple[int, Array, Array]:
        rows = x[block]
        centre = np.add.reduce(rows, 0, np.float64) / len(rows)
        deviations = rows - centre
        return len(rows), centre, np.einsum("i...,i...->...", deviations, deviations)

    counts, centres, squares = map(np.array, zip(*parallel.over_blocks(moments, len(x), min(x.size // len(x), 1024))))
    weights = counts.reshape((-1,) + (1,) * (x.ndim - 1))
    shifts = centres - (weights * centres).sum(0) / len(x)
    return (squares + weights * shifts**2).sum(0, keepdims=True)


@parallel.lanewise
def variance_along(x: Array, dim: int, biased: bool) -> Array:
    # Two passes. Torch7 subtracts the squared mean from the mean square here, which cancels.
    if dim == 0 and x.size >= parallel.THRESHOLD:
        squares = _squared_deviations_of_rows(x)
    else:
        deviations = x - _wide_sum(x, dim) / x.shape[dim]
        squares = _wide_sum(np.square(deviations, deviations), dim)
    return (squares / (x.shape[dim] - (not biased))).astype(x.dtype, copy=False)


def deviation_along(x: Array, dim: int, biased: bool) -> Array:
    return np.sqrt(variance_along(x, dim, biased))


def _powers(x: Array, p: float) -> Array:
    if p == 0:
        return (x != 0).astype(np.float64)
    if p == 2:
        return np.square(x, dtype=np.float64)
    return np.abs(x) if p == 1 else np.abs(x) ** p


def _root(powers: Any, p: float) -> Any:
    if p in (0, 1):
        return powers
    return np.sqrt(powers) if p == 2 else np.power(powers, 1 / p)


def norm(x: Array, p: float) -> float:
    if p == np.inf:
        return float(np.abs(x).max(initial=0))
    if p == 2 and x.size > IN_ORDER_LIMIT and x.dtype == np.float64:
        return float(np.sqrt(np.vdot(x, x)))
    return float(_root(total(_powers(x, p)), p))


def norm_along(x: Array, p: float, dim: int) -> Array:
    if p == np.inf:
        return np.abs(x).max(dim, keepdims=True)
    return _root(_wide_sum(_powers(x, p), dim), p).astype(x.dtype, copy=False)


def distance(x: Array, y: Array, p: float) -> float:
    return norm(x - y, p)


def renormalise(x: Array, p: float, dim: int, limit: float) -> Array:
    """Scale down each slice along `dim` whose p-norm exceeds `limit`."""
    if not p > 0:
        raise TensorError("non-positive-norm not supported: p is {:g}", p)
    if x.ndim < 2:
        raise TensorError("need at least 2 dimensions, got {} dimensions", x.ndim)
    norms = norm_along(np.moveaxis(x, dim, 0).reshape(x.shape[dim], -1), p, 1).astype(np.float64)
    scales = np.where(norms > limit, limit / (norms + 1e-7), 1).astype(x.dtype)
    return x * scales.reshape([-1 if d == dim else 1 for d in range(x.ndim)])


def trace(x: Array) -> Number:
    if x.ndim != 2:
        raise TensorError("expected a matrix, got a tensor of size {}", shape_text(x.shape))
    return total(x.diagonal())


def row_histograms(x: Array, bins: int, low: float, high: float) -> Array:
    """Count each row's values in equal bins. Equal limits stand for the range of all the data."""
    check_rank(x.shape, 2, "the input")
    if bins < 1:
        raise TensorError("the number of bins must be positive, but is {}", bins)
    start, stop = x.dtype.type(low), x.dtype.type(high)
    if start == stop:
        start, stop = x.min(), x.max()
    if start == stop:
        start, stop = start - 1, stop + 1
    inside = (x >= start) & (x <= stop)
    slots = ((x - start) / (stop - start) * bins).astype(np.int64).clip(0, bins - 1)
    slots += np.arange(len(x))[:, None] * bins
    return np.bincount(slots.ravel(), inside.ravel(), len(x) * bins).reshape(-1, bins).astype(x.dtype)


def histogram(x: Array, bins: int, low: float, high: float) -> Array:
    _check_not_empty(x)
    return row_histograms(x.reshape(1, -1), bins, low, high)[0]
