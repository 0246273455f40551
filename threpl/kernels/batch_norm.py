"""Batch normalisation of `batch x features x ...` data. Only the per-feature numbers are held as doubles."""

import numpy as np

from threpl.core.dtypes import Array
from threpl.kernels.buffers import blocks, scratch, writing

_SHORT_ROW = 16
_LONGEST_DOT = 1 << 14  # a longer sum in single precision loses digits


def _rows(x: Array) -> Array:
    return x.reshape(*x.shape[:2], -1)


def _dot(a: Array, b: Array | None = None) -> Array:
    """For each feature, the sum of `a * b`, or of `a` alone."""
    length = a.shape[2]
    if length < _SHORT_ROW:
        return (a if b is None else a * b).sum(0, np.float64).sum(1)
    total = np.zeros(a.shape[1], like=a)
    for start in range(0, length, _LONGEST_DOT):
        part = a[..., start : start + _LONGEST_DOT]
        other = np.ones(part.shape[2], a.dtype) if b is None else b[..., start : start + _LONGEST_DOT]
        total += np.vecdot(part, other).sum(0, np.float64)
    return total


def _stretched(values: Array, x: Array) -> Array:
    """One value for each feature, ready to combine with `x`. Written out in full, it gives NumPy longer loops."""
    column = values.astype(x.dtype).reshape(-1, 1)
    return column.repeat(x.shape[2], 1) if len(x) >= 8 else column


def _inverse_deviation(variance: Array, eps: float) -> Array:
    spread = np.sqrt(variance.astype(np.float64) + eps)
    return np.divide(1, spread, out=np.zeros_like(spread), where=spread != 0)


def forward(
    x: Array,
    y: Array,
    weight: Array | None,
    bias: Array | None,
    running_mean: Array,
    running_var: Array,
    save_mean: Array,
    save_std: Array,
    train: bool,
    momentum: float,
    eps: float,
) -> None:
    with writing(y) as y:
        x, y = _rows(x), _rows(y)
        count = x.size // x.shape[1]
        mean = _dot(x) / count if train else running_mean
        np.subtract(x, _stretched(mean, x), out=y)
        if train:
            squares = _dot(y, y)
            gain = _inverse_deviation(squares / count, eps)
            save_mean[...], save_std[...] = mean, gain
            running_mean[...] = momentum * mean + (1 - momentum) * running_mean
            running_var[...] = momentum * squares / (count - 1) + (1 - momentum) * running_var
        else:
            gain = _inverse_deviation(running_var, eps)
        y *= _stretched(gain if weight is None else gain * weight, x)
        if bias is not None:
            y += _stretched(bias, x)


def backward(
    x: Array,
    grad_y: Array,
    grad_x: Array | None,
    weight: Array | None,
    grad_weight: Array | None,
    grad_bias: Array | None,
    mean: Array,
    spread: Array,
    train: bool,
    scale: float,
    eps: float,
) -> None:
    """`spread` is the saved inverse deviation in training, and otherwise the running variance."""
    inverse = spread.astype(np.float64) if train else _inverse_deviation(spread, eps)
    with writing(scratch("product", x.shape, x) if grad_x is None else grad_x) as work:
        x, grad_y, work = _rows(x), _rows(grad_y), _rows(work)
        np.subtract(x, _stretched(mean, x), out=work)
        total, projection = _dot(grad_y), _dot(work, grad_y) * inverse
        if grad_weight is not None:
            grad_weight += scale * projection
        if grad_bias is not None:
            grad_bias += scale * total
        if grad_x is None:
            return
        gain = _stretched(inverse if weight is None else inverse * weight, x)
        if not train:
            np.multiply(grad_y, gain, out=work)
            return
        count = x.size // x.shape[1]
        slope, offset = _stretched(projection * inverse / count, x), _stretched(total / count, x)
        for block in blocks(x, 4):
            part = work[block]
            part *= slope
            part += offset
            np.subtract(grad_y[block], part, out=part)
            part *= gain
