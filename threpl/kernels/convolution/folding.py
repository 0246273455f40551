"""Convolution that multiplies first, and then adds up shifted parts of the product."""

from math import prod

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.strides import strided
from threpl.kernels import windows
from threpl.kernels.buffers import BLOCK_BYTES, arranged, gathered, move, runs, scratch
from threpl.kernels.convolution.unfolding import overlapping
from threpl.kernels.windows import Window


def suits(x: Array, y: Array, window: Window) -> bool:
    """Whether there are so few output planes that shifting them beats unfolding the input."""
    if 2 * y.shape[1] > x.shape[1] or window[0].dilation > 1 or any(axis.stride > 1 for axis in window[1:]):
        return False
    row, padded_row = prod(y.shape[3:]), prod(windows.spans(window[1:], y.shape[3:]))
    return row < padded_row <= 1.3 * row and len(x) * row >= max(24, 2 * y.shape[1])


def convolve(x: Array, y: Array, weight: Array, bias: Array | None, window: Window) -> None:
    """Sweeps the first axis as `unfolding` does. Each tap of the other axes gets output planes of its own."""
    first, rest, inner = window[0], window[1:], range(3, x.ndim)
    (batch, outputs, height), inputs = y.shape[:3], x.shape[1]
    matrix = gathered("weight", weight.transpose(*inner, 0, 2, 1)).reshape(-1, first.taps * inputs)
    row = prod(windows.spans(rest, y.shape[3:]))
    together = min(batch, -(-max(256, 4 * outputs) // row))
    tallest = max(BLOCK_BYTES // (x.itemsize * together * row * (inputs + len(matrix))), 4 * first.taps)
    order = [2, 1, 0, *inner]
    for samples in runs(batch, together):
        for rows in runs(height, tallest):
            part = y[samples, :, rows]
            count, spans = part.shape[2], windows.spans(window, part.shape[2:])
            padded = arranged("padded", (len(part), inputs, *spans), order, x)
            windows.embed(x[samples], windows.pads_of(windows.starting_at(window, rows.start)), padded)
            stacked = overlapping(padded.transpose(order).reshape(spans[0], inputs, -1), first, count)
            product = scratch("product", (count, *weight.shape[3:], outputs, len(part), *spans[1:]), x)
            np.matmul(matrix, stacked, out=product.reshape(count, len(matrix), -1))
            total = _sum_shifted(product, rest)
            if bias is not None:
                total.reshape(count, outputs, -1)[...] += bias.reshape(-1, 1)
            move(total[tuple(map(slice, part.transpose(order).shape))], part.transpose(order))


def _sum_shifted(product: Array, window: Window) -> Array:
    """Sums out the tap axes, which follow the first, moving each tap's share back by its offset.

    The shares are shifted as flat runs. Whatever wraps around lands past the end of an output row.
    """
    rank = len(window)
    total = scratch("columns", (len(product), *product.shape[1 + rank :]), product)
    flat = total.reshape(len(total), -1)
    shifts = [axis.dilation * step for axis, step in zip(window, product.strides[-rank:])]
    length = flat.shape[1] - sum((axis.taps - 1) * shift for axis, shift in zip(window, shifts)) // flat.itemsize
    steps = [step + shift for step, shift in zip(product.strides[1:], shifts)]
    shares = strided(product, (*product.shape[: 1 + rank], length), (product.strides[0], *steps, flat.itemsize))
    np.add.reduce(shares, tuple(range(1, 1 + rank)), out=flat[:, :length])
    return total


def scatter(x: Array, y: Array, weight: Array, bias: Array | None, window: Window) -> None:
    """The transposed convolution, from `y` to `x`, for any stride."""
    (batch, outputs, height), inputs, row = y.shape[:3], x.shape[1], prod(y.shape[3:])
    matrix = weight.reshape(outputs, -1).T
    columns = max(BLOCK_BYTES // (x.itemsize * len(matrix)), 1024)
    together = min(batch, columns // (row * height))
    # The longer of the batch and the row goes innermost, where NumPy adds fastest.
    order = [*range(1, x.ndim), 0] if together > y.shape[-1] else [1, 0, *range(2, x.ndim)]
    restore = [order.index(axis) for axis in range(x.ndim)]
    for samples in runs(batch, together):
        total = arranged(
            "padded", (samples.stop - samples.start, inputs, *windows.spans(window, y.shape[2:])), order, x
        )
        total[...] = 0
        for rows in runs(height, columns // row):
            part = y[samples, :, rows]
            grad = part.transpose(order) if len(part) == 1 else gathered("product", part.transpose(order))
            shares = scratch("columns", (inputs, len(matrix) // inputs, *grad.shape[1:]), x)
            np.matmul(matrix, grad.reshape(outputs, -1), out=shares.reshape(len(matrix), -1))
            below = total[:, :, rows.start * window[0].stride :]
            for tap, region in enumerate(windows.tap_regions(window, part.shape[2:])):
                cells = below[region]
                cells += shares[:, tap].transpose(restore)
        target = windows.embed(total, [-axis.pad for axis in window], x[samples])
        if bias is not None:
            target += bias.reshape(-1, *[1] * len(window))
