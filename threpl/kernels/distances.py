"""Layers built on norms and products of rows. A vector counts as a batch of one row."""

from math import inf

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.generator import Generator
from threpl.kernels.operands import paired, rows


def _dots(a: Array, b: Array) -> Array:
    """The dot product of each pair of rows, as a column."""
    return np.vecdot(a, b)[:, None]


def _pair(a: Array, b: Array) -> tuple[Array, Array]:
    return rows(a), rows(paired(a, b, "second input"))


def _column(gradient: Array, x: Array) -> Array:
    """A gradient that has one element for each row of `x`."""
    return paired(x[:, 0], gradient, "gradOutput")[:, None]


def dot(out: Array, a: Array, b: Array) -> None:
    np.vecdot(*_pair(a, b), out=out)


def dot_backward(of_a: Array, of_b: Array, gradient: Array, a: Array, b: Array) -> None:
    a, b = _pair(a, b)
    column = _column(gradient, a)
    np.multiply(b, column, rows(of_a))
    np.multiply(a, column, rows(of_b))


def _squares(x: Array) -> Array:
    return _dots(x, x) + 1e-12


def cosine(out: Array, a: Array, b: Array) -> None:
    a, b = _pair(a, b)
    np.divide(_dots(a, b), np.sqrt(_squares(a)) * np.sqrt(_squares(b)), out[:, None])


def cosine_backward(of_a: Array, of_b: Array, gradient: Array, a: Array, b: Array) -> None:
    a, b = _pair(a, b)
    product, a_squares, b_squares = _dots(a, b), _squares(a), _squares(b)
    factor = _column(gradient, a) / (np.sqrt(a_squares) * np.sqrt(b_squares))
    np.multiply(b - a * (product / a_squares), factor, rows(of_a))
    np.multiply(a - b * (product / b_squares), factor, rows(of_b))


def signs(x: Array, generator: Generator) -> Array:
    """The sign of each element. Torch7 tosses a coin for each zero."""
    result, zero = np.sign(x), x == 0
    result[zero] = generator.outputs(int(np.count_nonzero(zero))) % 2 * 2 - 1
    return result


def distance(out: Array, a: Array, b: Array, p: float) -> None:
    out[...] = np.linalg.norm(np.subtract(*_pair(a, b)), p, 1)


def distance_backward(
    of_a: Array, of_b: Array, gradient: Array, a: Array, b: Array, p: float, generator: Generator
) -> None:
    gap = np.subtract(*_pair(a, b))
    if p == 1:
        slopes = signs(gap, generator)
    else:
        lengths = np.linalg.norm(gap, p, 1, keepdims=True) + 1e-6
        slopes = gap / lengths if p == 2 else np.sign(gap) * (np.abs(gap) / lengths) ** (p - 1)
    np.multiply(slopes, _column(gradient, gap), rows(of_a))
    np.multiply(of_a, -1, of_b)


def _norms(x: Array, p: float, eps: float) -> Array:
    if p == inf:
        return np.abs(x).max(1, keepdims=True) + eps
    return ((_dots(x, x) if p == 2 else (np.abs(x) ** p).sum(1, keepdims=True)) + eps) ** (1 / p)


def normalize(out: Array, x: Array, p: float, eps: float) -> None:
    np.divide(rows(x), _norms(rows(x), p, eps), rows(out))


def normalize_backward(out: Array, gradient: Array, x: Array, p: float, eps: float) -> None:
    x, gradient = rows(x), rows(paired(x, gradient, "gradOutput"))
    norms = _norms(x, p, eps)
    y = slopes = x / norms  # `slopes` is the gradient of the norm
    if p == inf:
        slopes = np.full_like(y, 0)
        np.put_along_axis(slopes, np.abs(x).argmax(1)[:, None], 1, 1)
        slopes *= y
    elif p != 2:
        slopes = y * ((np.abs(x) + (eps if p < 2 else 0)) / norms) ** (p - 2)
    np.divide(gradient - slopes * _dots(y, gradient), norms, rows(out))


def euclidean(out: Array, x: Array, centres: Array) -> None:
    """The distance from each row of `x` to each column of `centres`."""
    # Expanding the square would use BLAS, but loses all accuracy close to a centre.
    gaps = rows(x)[:, :, None] - centres
    np.sqrt(np.einsum("bij,bij->bj", gaps, gaps), rows(out))


def _pulls(gradient: Array, x: Array, y: Array, centres: Array) -> Array:
    return (rows(x)[:, :, None] - centres) * rows(paired(y, gradient, "gradOutput") / (y + 1e-7))[:, None]


def euclidean_backward(out: Array, gradient: Array, x: Array, y: Array, centres: Array) -> None:
    _pulls(gradient, x, y, centres).sum(2, out=rows(out))


def euclidean_accumulate(total: Array, gradient: Array, x: Array, y: Array, centres: Array, scale: float) -> None:
    total -= scale * _pulls(gradient, x, y, centres).sum(0)


def _scaled(x: Array, centres: Array, scales: Array) -> tuple[Array, Array]:
    """The gaps from each column of `centres` to each row of `x`, and their lengths once they are scaled."""
    gaps = rows(x)[:, :, None] - centres
    return gaps, np.linalg.norm(gaps * scales, axis=1)


def scaled(out: Array, x: Array, centres: Array, scales: Array) -> None:
    rows(out)[...] = _scaled(x, centres, scales)[1]


def _scaled_pulls(gradient: Array, x: Array, centres: Array, scales: Array) -> tuple[Array, Array]:
    """The gaps, and the gradient with respect to their scaled form."""
    gaps, lengths = _scaled(x, centres, scales)
    return gaps, gaps * scales * (paired(lengths, gradient, "gradOutput") / (lengths + 1e-7))[:, None]


def scaled_backward(out: Array, gradient: Array, x: Array, centres: Array, scales: Array) -> None:
    (_scaled_pulls(gradient, x, centres, scales)[1] * scales).sum(2, out=rows(out))


def scaled_accumulate(
    of_centres: Array, of_scales: Array, factor: float, gradient: Array, x: Array, centres: Array, scales: Array
) -> None:
    gaps, pulls = _scaled_pulls(gradient, x, centres, scales)
    of_centres -= factor * scales * pulls.sum(0)
    of_scales += factor * (pulls * gaps).sum(0)


def _directions(x: Array) -> tuple[Array, Array]:
    lengths = np.sqrt(_dots(x, x)) + 1e-12
    return x / lengths, lengths


def cosines(out: Array, x: Array, centres: Array) -> None:
    """The cosine between each row of `x` and each row of `centres`."""
    np.matmul(_directions(rows(x))[0], _directions(centres)[0].T, rows(out))


def _turn(gradient: Array, x: Array, y: Array, others: Array) -> Array:
    """The gradient of `x`, where `y` holds the cosines between its rows and those of `others`."""
    unit, lengths = _directions(x)
    return (gradient @ _directions(others)[0] - unit * _dots(gradient, y)) / lengths


def cosines_backward(out: Array, gradient: Array, x: Array, y: Array, centres: Array) -> None:
    rows(out)[...] = _turn(rows(paired(y, gradient, "gradOutput")), rows(x), rows(y), centres)


def cosines_accumulate(total: Array, gradient: Array, x: Array, y: Array, centres: Array, scale: float) -> None:
    total += scale * _turn(rows(paired(y, gradient, "gradOutput")).T, centres, rows(y).T, rows(x))
