"""Convolution with other kernels at each position, with the same three functions as the dense kind.

The weight is `positions x outputs x inputs x ...`, and the bias has an element for each one of an output sample.
"""

from math import prod

from threpl.core.dtypes import Array
from threpl.kernels.convolution import patches
from threpl.kernels.windows import Window


def _by_position(data: Array, y: Array) -> Array:
    """Data whose last axes are `y`'s positions, as `positions x batch x the rest`, laid out for BLAS."""
    return data.reshape(len(y), -1, prod(y.shape[2:])).transpose(2, 0, 1).copy()


def _matrices(weight: Array, y: Array) -> Array:
    return weight.reshape(prod(y.shape[2:]), y.shape[1], -1)


def _windows(x: Array, y: Array, window: Window) -> Array:
    return _by_position(patches.extract(x, y, window), y)


def forward(x: Array, y: Array, weight: Array, bias: Array | None, _groups: int, *geometry: int) -> None:
    for source, target, window in patches.pieces(x, y, geometry):
        product = _windows(source, target, window) @ _matrices(weight, target).mT
        target[...] = product.transpose(1, 2, 0).reshape(target.shape)
        if bias is not None:
            target += bias.reshape(target.shape[1:])


def transposed(x: Array, y: Array, weight: Array, _bias: None, _groups: int, *geometry: int) -> None:
    for target, source, window in patches.pieces(x, y, geometry):
        shares = _by_position(source, source) @ _matrices(weight, source)
        patches.restore(shares.transpose(1, 2, 0), target, source, window)


def accumulate(
    x: Array,
    y: Array,
    grad_weight: Array,
    grad_bias: Array | None,
    _full: bool,
    scale: float,
    _groups: int,
    *geometry: int,
) -> None:
    for source, grad, window in patches.pieces(x, y, geometry):
        total = (scale * _by_position(grad, grad)).mT @ _windows(source, grad, window)
        grad_weight += total.reshape(grad_weight.shape)
        if grad_bias is not None:
            grad_bias += scale * grad.sum(0).ravel()
