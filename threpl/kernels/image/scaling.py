"""Resizing, one axis at a time: first the rows, then the columns."""

from functools import lru_cache

import numpy as np

from threpl.core import parallel
from threpl.core.dtypes import Array
from threpl.core.tensor import Tensor
from threpl.kernels.image.pixels import as_pixels, cubic, through_single, working_type

_PLANS = 256
_LARGE = 50_000  # pixels in a plane that is worth a thread, and fills the cache


def _positions(count: int, numerator: int, denominator: int) -> tuple[Array, Array]:
    """The whole and the fractional part of `count` multiples of a ratio."""
    exact = np.arange(count, dtype=np.float32) * (np.float32(numerator) / np.float32(denominator))
    whole = np.floor(exact)
    return whole.astype(np.intp), exact - whole


def _along(values: Array, axis: int) -> Array:
    return values[:, None] if axis == -2 else values


def _pick(image: Array, indices: Array, axis: int) -> Array:
    return image.take(indices, axis, mode="wrap")  # which is quicker than checking


def _scaled(image: Array, indices: Array, weights: Array, axis: int) -> Array:
    pixels = _pick(image, indices, axis)
    return np.multiply(pixels, _along(weights, axis), pixels if pixels.dtype.kind == "f" else None)


def _finish(values: Array, image: Array, axis: int) -> Array:
    """Interpolation aligns both ends, and the last sample is copied rather than computed."""
    result = as_pixels(values, image)
    result.swapaxes(axis, 0)[-1] = image.swapaxes(axis, 0)[-1]
    return result


@lru_cache(_PLANS)
def _spans(length: int, size: int) -> tuple[list[tuple[Array, Array]], Array]:
    """For the pixels that each new one covers: a place and a weight for the first, the next and so on; and the sum.

    A span that has run out repeats its last pixel, with no weight.
    """
    edges, parts = _positions(size + 1, length, size)
    first, last = edges[:-1], edges[1:]
    tail = parts[1:] * (last < length)
    end = np.minimum(last - (tail == 0), length - 1)
    taps, total = [(np.minimum(first, length - 1), 1 - parts[:-1])], 1 - parts[:-1]
    for offset in range(1, int((last - (tail == 0) - first).max()) + 1):
        places = first + offset
        taps.append((np.minimum(places, end), np.where(places == last, tail, places < last)))
        total += taps[-1][1]
    return taps, total


def _average(image: Array, size: int, axis: int) -> Array:
    """Each new pixel is the mean of the span that it covers, summed in order in single precision."""
    (first, *rest), weight = _spans(image.shape[axis], size)
    total = _scaled(image, *first, axis).astype(np.float32, copy=False)
    is_finite = image.dtype.kind != "f" or not rest or bool(np.isfinite(image).all())
    for places, weights in rest:
        term = _scaled(image, places, weights, axis)
        total += term if is_finite else np.where(_along(weights, axis), term, 0)
    total /= _along(weight, axis)
    return as_pixels(total, image)


@lru_cache(_PLANS)
def _neighbours(length: int, size: int) -> tuple[Array, Array, Array, Array]:
    """The pixel before each new one and its share, and those of the pixel after."""
    left, share = _positions(size, length - 1, max(size - 1, 1))
    return np.minimum(left, length - 1), 1 - share, np.minimum(left + 1, length - 1), share


def _linear(image: Array, size: int, axis: int) -> Array:
    if size < image.shape[axis]:
        return _average(image, size, axis)
    left, rest, right, share = _neighbours(image.shape[axis], size)
    values = _scaled(image, left, rest, axis)
    values += _scaled(image, right, share, axis)
    return _finish(values, image, axis)


def _cubic(image: Array, size: int, axis: int) -> Array:
    left, _, right, share = _neighbours(image.shape[axis], size)
    samples = image.astype(working_type(image), copy=False)
    p0, p1, p2, p3 = (_pick(samples, places, axis) for places in (left - 1, left, right, right + 1))
    # Beyond each end, the line through the two outermost samples goes on.
    before, after = slice(left.searchsorted(1)), slice(right.searchsorted(image.shape[axis] - 1), None)
    lines = samples.swapaxes(axis, 0)
    p0.swapaxes(axis, 0)[before], p3.swapaxes(axis, 0)[after] = 2 * lines[0] - lines[1], 2 * lines[-1] - lines[-2]
    return _finish(cubic(p0, p1, p2, p3, _along(share, axis)), image, axis)


def scale(image: Array, height: int, width: int, mode: str) -> Tensor:
    result = image = np.ascontiguousarray(image, like=image)  # which `take` would otherwise do each time
    if mode == "simple":
        for axis, size in ((-2, height), (-1, width)):
            result = result.take(_positions(size, image.shape[axis], size)[0], axis, mode="clip")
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
