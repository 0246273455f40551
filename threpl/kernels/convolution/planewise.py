"""Convolution of each plane by itself, with the same three functions as the dense kind.

The weight is `copies x planes x ...` and the bias `copies x planes`, but the output has each plane's copies together.
"""

from threpl.core.dtypes import Array
from threpl.kernels.convolution import patches


def _by_plane(weight: Array, x: Array) -> Array:
    return weight.reshape(len(weight), x.shape[1], -1).swapaxes(0, 1)


def _rows(y: Array, weight: Array) -> Array:
    return y.reshape(len(y), y.shape[1] // len(weight), len(weight), -1)


def forward(x: Array, y: Array, weight: Array, bias: Array | None, _groups: int, *geometry: int) -> None:
    for source, target, window in patches.pieces(x, y, geometry):
        product = _by_plane(weight, source) @ patches.extract(source, target, window)
        if bias is not None:
            product += _by_plane(bias.reshape(len(weight), -1), source)
        target[...] = product.reshape(target.shape)


def transposed(x: Array, y: Array, weight: Array, _bias: None, _groups: int, *geometry: int) -> None:
    for target, source, window in patches.pieces(x, y, geometry):
        kernels, rows = _by_plane(weight, target).mT, _rows(source, weight)
        # NumPy is slow at products whose inner size is 1.
        patches.restore(kernels * rows if len(weight) == 1 else kernels @ rows, target, source, window)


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
        rows = _rows(grad, grad_weight)
        total = (rows @ patches.extract(source, grad, window).mT).sum(0)
        grad_weight += scale * total.swapaxes(0, 1).reshape(grad_weight.shape)
        if grad_bias is not None:
            grad_bias += scale * rows.sum((0, 3)).T.ravel()
