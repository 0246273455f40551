"""Reading an image at arbitrary positions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np

from threpl.core.dtypes import Array, convert
from threpl.core.errors import TensorError, shape_text
from threpl.core.tensor import Tensor
from threpl.kernels.image.pixels import as_pixels, cubic, working_type

_LOBES = 3  # of the Lanczos window


def inside(image: Array, y: Array, x: Array) -> Array:
    return (y >= 0) & (y <= image.shape[-2] - 1) & (x >= 0) & (x <= image.shape[-1] - 1)


def neighbourhood(image: Array, top: Array, left: Array, side: int) -> Iterator[Array]:
    """The pixels of a square at each whole position, one cell at a time in reading order, clamped to the image."""
    rows, columns = image.shape[-2:]
    flat = image.reshape(*image.shape[:-2], -1)
    across = [np.clip(left + step, 0, columns - 1).astype(np.intp) for step in range(side)]
    for step in range(side):
        start = np.clip(top + step, 0, rows - 1).astype(np.intp) * columns
        for column in across:
            yield flat.take(start + column, -1, mode="clip")  # which is quicker than checking


def look_up(image: Array, y: Array, x: Array) -> Array:
    return next(neighbourhood(image, y, x, 1))


def _weighted(samples: Array, top: Array, left: Array, down: list[Array], across: list[Array]) -> Array:
    total = np.zeros((*samples.shape[:-2], *top.shape), samples.dtype)
    for pixels, (row_share, share) in zip(neighbourhood(samples, top, left, len(down)), product(down, across)):
        pixels *= share * row_share
        total += pixels
    return total


def _bilinear(samples: Array, y: Array, x: Array) -> Array:
    top, left = np.floor(y), np.floor(x)
    return _weighted(samples, top, left, [top + 1 - y, y - top], [left + 1 - x, x - left])


def _bicubic(samples: Array, y: Array, x: Array, padding: Array) -> Array:
    # Taps beyond the edge read the padding value, whichever way the positions themselves are clamped.
    framed = np.pad(samples, [(0, 0)] * (samples.ndim - 2) + [(1, 2), (1, 2)], constant_values=padding)
    top, left = np.floor(y), np.floor(x)
    taps = neighbourhood(framed, top, left, 4)
    p0, p1, p2, p3 = (cubic(next(taps), next(taps), next(taps), next(taps), x - left) for _ in range(4))
    return cubic(p0, p1, p2, p3, y - top)


def _lanczos(samples: Array, y: Array, x: Array) -> Array:
    def shares(distance: Array) -> list[Array]:
        return [np.sinc(distance - tap) * np.sinc((distance - tap) / _LOBES) for tap in range(2 * _LOBES)]

    top, left = np.floor(y) - (_LOBES - 1), np.floor(x) - (_LOBES - 1)
    down, across = shares(y - top), shares(x - left)
    return _weighted(samples, top, left, down, across) / (sum(down) * sum(across))


def warp(image: Array, field: Array, mode: str, relative: bool, pads: bool, pad_value: float) -> Tensor:
    """`field` holds a y and an x for each new pixel: a position, or an offset from the pixel's own."""
    if field.ndim != 3 or len(field) != 2:
        raise TensorError("image.warp: the field should be 2xHxW, got {}", shape_text(field.shape))
    y, x = field.astype(np.float32)
    if np.isnan(y).any() or np.isnan(x).any():
        raise TensorError("image.warp: the field contains NaN")
    if relative:
        y += np.arange(y.shape[0], dtype=np.float32)[:, None]
        x += np.arange(x.shape[1], dtype=np.float32)
    visible = inside(image, y, x)
    y, x = np.clip(y, 0, image.shape[-2] - 1), np.clip(x, 0, image.shape[-1] - 1)
    padding = convert(np.array([pad_value]), image.dtype)
    if mode == "simple":
        result = look_up(image, np.floor(y + np.float64(0.5)), np.floor(x + np.float64(0.5)))
    else:
        samples = np.ascontiguousarray(image, working_type(image))
        if mode == "bicubic":
            result = as_pixels(_bicubic(samples, y, x, padding), image)
        else:
            result = as_pixels((_bilinear if mode == "bilinear" else _lanczos)(samples, y, x), image)
    return Tensor.adopt(np.where(visible, result, padding) if pads else result)
