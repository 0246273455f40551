"""Convolution of any rank, and its two gradients. This module picks the method for each shape.

Data is `[batch x] planes x ...` and weights are `outputs x inputs x ...`, with any strides. A full
convolution is the same three functions with the roles of input and output exchanged.

With several `groups`, the planes on both sides are cut into that many runs, and each run is convolved by itself. The
weight then has the inputs of one run.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np

from threpl.core.dtypes import Array, Sizes
from threpl.kernels import windows
from threpl.kernels.convolution import folding, framewise, lookup, unfolding, winograd
from threpl.kernels.windows import Axis, Window


def _operands(x: Array, y: Array, weight: Array, geometry: Sizes) -> tuple[Array, Array, Array, Window]:
    window = windows.parse(geometry)
    if x.ndim == len(window) + 1:
        x, y = x[None], y[None]
    return x, y, weight.reshape(y.shape[1], x.shape[1], *windows.kernel_of(window)), window


def _shares(x: Array | None, groups: int, axis: int = 0) -> Sequence[Any]:
    return [None] * groups if x is None else np.split(x, groups, axis)


def _by_group(
    x: Array, y: Array, weight: Array, bias: Array | None, groups: int, geometry: Sizes
) -> Iterator[tuple[Array, Array, Array, Array | None]]:
    planes = -1 - len(geometry) // 4
    return zip(_shares(x, groups, planes), _shares(y, groups, planes), _shares(weight, groups), _shares(bias, groups))


def _is_reversible(x: Array, y: Array, window: Window) -> bool:
    """Whether a convolution from `y` back to `x` costs little more than this one."""
    growth = 2 if 3 * y.shape[1] <= x.shape[1] else 1.35  # with so few planes, there is much less to unfold
    return all(axis.stride == 1 for axis in window) and prod(x.shape[2:]) <= growth * prod(y.shape[2:])


def _scatters_cheaply(x: Array, y: Array, weight: Array, window: Window) -> bool:
    """Whether the shares to add up are few beside the elements of `y`, or beside the weights to reverse."""
    shares = weight[0].size * y.size // len(weight)
    allowance = 1 if winograd.suits(x, y, window) else 4
    return weight[0, 0].size > 1 and (shares <= allowance * y.size or 4 * shares <= weight.size)


def _reversed(weight: Array, window: Window) -> tuple[Array, Window]:
    """The convolution that carries gradients backwards, when every stride is 1."""
    mirrored = tuple([Axis(axis.taps, 1, axis.reach - 1 - axis.pad, axis.dilation) for axis in window])
    return np.flip(weight, tuple(range(2, weight.ndim))).swapaxes(0, 1), mirrored


def _convolve(x: Array, y: Array, weight: Array, bias: Array | None, window: Window) -> None:
    if framewise.suits(x, y, weight, window):
        framewise.convolve(x, y, weight, bias, window)
    elif lookup.suits(x, y, weight):
        lookup.convolve(x, y, weight, bias, window)
    elif winograd.suits(x, y, window) and winograd.is_finite(x):
        winograd.convolve(x, y, weight, bias, window)
    elif folding.suits(x, y, window):
        folding.convolve(x, y, weight, bias, window)
    else:
        unfolding.convolve(x, y, weight, bias, window)


def forward(x: Array, y: Array, weight: Array, bias: Array | None, groups: int, *geometry: int) -> None:
    """Sets `y` to the convolution of `x`."""
    if groups > 1:
        for operands in _by_group(x, y, weight, bias, groups, geometry):
            forward(*operands, 1, *geometry)
        return
    x, y, weight, window = _operands(x, y, weight, geometry)
    _convolve(x, y, weight, bias, window)


def transposed(x: Array, y: Array, weight: Array, bias: Array | None, groups: int, *geometry: int) -> None:
    """Sets `x` to the sum of the kernels, each scaled by its element of `y`."""
    if groups > 1:
        for operands in _by_group(x, y, weight, bias, groups, geometry):
            transposed(*operands, 1, *geometry)
        return
    x, y, weight, window = _operands(x, y, weight, geometry)
    if framewise.suits(x, y, weight, window):
        framewise.scatter(x, y, weight, bias, window)
    elif lookup.suits(x, y, weight):
        lookup.scatter(x, y, weight, bias, window)
    elif _is_reversible(x, y, window) and not _scatters_cheaply(x, y, weight, window):
        weight, window = _reversed(weight, window)
        _convolve(y, x, weight, bias, window)
    else:
        folding.scatter(x, y, weight, bias, window)


def accumulate(
    x: Array,
    y: Array,
    grad_weight: Array,
    grad_bias: Array | None,
    full: bool,
    scale: float,
    groups: int,
    *geometry: int,
) -> None:
    """Adds to the parameters' gradients. The output's gradient is `y`, or `x` if the convolution is `full`."""
    if groups > 1:
        for operands in _by_group(x, y, grad_weight, grad_bias, groups, geometry):
            accumulate(*operands, full, scale, 1, *geometry)
        return
    x, y, grad_weight, window = _operands(x, y, grad_weight, geometry)
    if grad_bias is not None:
        grad = x if full else y
        rows = grad.reshape(*grad.shape[:2], -1)
        sums = np.vecdot if rows.strides[2] == rows.itemsize else np.matmul  # which reads across the planes
        grad_bias += sums(rows, np.ones(rows.shape[2], rows.dtype)).sum(0) * scale
    if framewise.suits(x, y, grad_weight, window):
        framewise.accumulate(x, y, grad_weight, scale, window)
    elif lookup.suits(x, y, grad_weight):
        lookup.accumulate(x, y, grad_weight, scale, window)
    elif winograd.suits(x, y, window) and winograd.is_finite(x) and winograd.is_finite(y):
        winograd.accumulate(x, y, grad_weight, scale, window)
    elif 2 * y.shape[1] <= x.shape[1] and grad_weight[0, 0].size > 1 and _is_reversible(x, y, window):
        grad_weight, window = _reversed(grad_weight, window)
        unfolding.accumulate(y, x, grad_weight, scale, window)  # unfolds the side that has fewer planes
    else:
        unfolding.accumulate(x, y, grad_weight, scale, window)
