"""Resizing, one axis at a time: first the rows, then the columns."""

import numpy as np

from threpl.core import parallel
from threpl.core.dtypes import Array
from threpl.core.shortcuts import shortcut
from threpl.core.tensor import Tensor
from threpl.kernels.image.pixels import as_pixels, cubic, through_single, working_type

_LARGE = 50_000  # pixels in a plane that is worth a thread, and fills the cache


def _positions(count: int, numerator: int, denominator: int, axis: int) -> tuple[Array, Array]:
    """The whole and the fractional part of `count` multiples of a ratio. The fractions lie along `axis`."""
    exact = np.arange(count, dtype=np.float32) * (np.float32(numerator) / np.float32(denominator))
    whole = np.floor(exact)
    fraction = exact - whole
    return whole.astype(np.intp), fraction[:, None] if axis == -2 else fraction


def _pick(image: Array, indices: Array, axis: int) -> Array:
    return image.take(indices, axis, mode="clip")


def _scaled(pixels: Array, weights: Array) -> Array:
    return np.multiply(pixels, weights, pixels if pixels.dtype.kind == "f" else None)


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
    total = _scaled(_pick(image, first, axis), weight).astype(np.float32, copy=False)
    for offset in range(1, int((last - first).max())):
        inside = (first + offset < last).reshape(weight.shape)
        term = _pick(image, first + offset, axis)
        bits = term.view(f"i{term.itemsize}")
        bits &= -inside.astype(bits.dtype)  # zeroes the others, several times faster than `where`
        total += term
        weight += inside
    tail = parts[1:] * (last < length).reshape(weight.shape)
    if tail.any():
        total += _scaled(_pick(image, last, axis), tail)
    total /= weight + tail
    return as_pixels(total, image)


def _linear(image: Array, size: int, axis: int) -> Array:
    if size < image.shape[axis]:
        return _average(image, size, axis)
    left, share = _positions(size, image.shape[axis] - 1, size - 1, axis)
    values = _scaled(_pick(image, left, axis), 1 - share)
    values += _scaled(_pick(image, left + 1, axis), share)
    return _finish(values, image, axis)


def _cubic(image: Array, size: int, axis: int) -> Array:
    left, share = _positions(size, image.shape[axis] - 1, max(size - 1, 1), axis)
    samples = image.astype(working_type(image), copy=False)
    # Beyond each end, the line through the two outermost samples goes on.
    before, after = (2 * samples.take([a], axis) - samples.take([b], axis) for a, b in ((0, 1), (-1, -2)))
    padded = np.concatenate([before, samples, after], axis)
    p0, p1, p2, p3 = (_pick(padded, left + tap, axis) for tap in range(4))
    return _finish(cubic(p0, p1, p2, p3, share), image, axis)


@shortcut("memory.pictures.scale", 2**17)
def scale(image: Array, height: int, width: int, mode: str) -> Tensor:
    result = image
    if mode == "simple":
        for axis, size in ((-2, height), (-1, width)):
            result = _pick(result, _positions(size, image.shape[axis], size, axis)[0], axis)
        return Tensor.adopt(through_single(result))
    working_type(image)
    if image.ndim == 3 and len(image) > 1 and image[0].size > _LARGE:
        planes = parallel.over_blocks(lambda i: scale(image[i], height, width, mode).array, len(image), 1 << 30)
        return Tensor.adopt(np.concatenate(planes))
    for axis, size in ((-1, width), (-2, height)):
        if result.shape[axis] == 1:
            result = result.repeat(size, axis)
        elif result.shape[axis] != size:
            result = (_cubic if mode == "bicubic" else _linear)(result, size, axis)
    return Tensor.adopt(image.copy() if result is image else result)
