"""Resizing, one axis at a time: first the rows, then the columns."""

from __future__ import annotations

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.tensor import Tensor
from threpl.kernels.image.pixels import as_pixels, cubic, through_single, working_type


def _positions(count: int, numerator: int, denominator: int, axis: int) -> tuple[Array, Array]:
    """The whole and the fractional part of `count` multiples of a ratio. The fractions lie along `axis`."""
    exact = np.arange(count, dtype=np.float32) * (np.float32(numerator) / np.float32(denominator))
    whole = np.floor(exact)
    fraction = exact - whole
    return whole.astype(np.intp), fraction[:, None] if axis == -2 else fraction


def _pick(image: Array, indices: Array, axis: int) -> Array:
    return image.take(indices, axis, mode="clip")


def _finish(values: Array, image: Array, axis: int) -> Array:
    """Interpolation aligns both ends, and the last sample is copied rather than computed."""
    result = as_pixels(values, image)
    result.swapaxes(axis, 0)[-1] = image.swapaxes(axis, 0)[-1]
    return result


def _average(image: Array, size: int, axis: int) -> Array:
    """Each new pixel is the mean of the span that it covers, summed in order in single precision."""
    length = image.shape[axis]
    edges, parts = _positions(size + 1, length, size, axis)
    first, last = edges[:-1], edges[1:]
    weight = 1 - parts[:-1]
    total = (weight * _pick(image, first, axis)).astype(np.float32, copy=False)
    for offset in range(1, int((last - first).max())):
        inside = (first + offset < last).reshape(weight.shape)
        term = _pick(image, first + offset, axis)
        total += term if inside.all() else np.where(inside, term, 0)
        weight += inside
    tail = parts[1:] * (last < length).reshape(weight.shape)
    if tail.any():
        total += tail * _pick(image, last, axis)
    total /= weight + tail
    return as_pixels(total, image)


def _linear(image: Array, size: int, axis: int) -> Array:
    if size < image.shape[axis]:
        return _average(image, size, axis)
    left, share = _positions(size, image.shape[axis] - 1, size - 1, axis)
    values = (1 - share) * _pick(image, left, axis)
    values += share * _pick(image, left + 1, axis)
    return _finish(values, image, axis)


def _cubic(image: Array, size: int, axis: int) -> Array:
    left, share = _positions(size, image.shape[axis] - 1, max(size - 1, 1), axis)
    samples = image.astype(working_type(image), copy=False)
    # Beyond each end, the line through the two outermost samples goes on.
    before, after = (2 * samples.take([a], axis) - samples.take([b], axis) for a, b in ((0, 1), (-1, -2)))
    padded = np.concatenate([before, samples, after], axis)
    p0, p1, p2, p3 = (_pick(padded, left + tap, axis) for tap in range(4))
    return _finish(cubic(p0, p1, p2, p3, share), image, axis)


def scale(image: Array, height: int, width: int, mode: str) -> Tensor:
    result = image
    if mode == "simple":
        for axis, size in ((-2, height), (-1, width)):
            result = _pick(result, _positions(size, image.shape[axis], size, axis)[0], axis)
        return Tensor.adopt(through_single(result))
    working_type(image)
    for axis, size in ((-1, width), (-2, height)):
        if result.shape[axis] == 1:
            result = result.repeat(size, axis)
        elif result.shape[axis] != size:
            result = (_cubic if mode == "bicubic" else _linear)(result, size, axis)
    return Tensor.adopt(image.copy() if result is image else result)
