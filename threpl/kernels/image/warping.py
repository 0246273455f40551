"""Reading an image at arbitrary positions."""

from __future__ import annotations

import numpy as np

from threpl.core.dtypes import Array, convert
from threpl.core.errors import TensorError, shape_text
from threpl.core.tensor import Tensor
from threpl.kernels.image.pixels import as_pixels, cubic, working_type

_LOBES = 3  # of the Lanczos window


def inside(image: Array, y: Array, x: Array) -> Array:
    return (y >= 0) & (y <= image.shape[-2] - 1) & (x >= 0) & (x <= image.shape[-1] - 1)


def look_up(image: Array, y: Array, x: Array) -> Array:
    """The pixels at whole positions, which are clamped to the image."""
    rows, columns = image.shape[-2:]
    cells = np.clip(y, 0, rows - 1).astype(np.intp) * columns + np.clip(x, 0, columns - 1).astype(np.intp)
    return image.reshape(*image.shape[:-2], -1).take(cells, -1)


def _bilinear(samples: Array, y: Array, x: Array) -> Array:
    top, left = np.floor(y), np.floor(x)
    total = np.zeros((*samples.shape[:-2], *y.shape), samples.dtype)
    for row, row_share in ((top, top + 1 - y), (top + 1, y - top)):
        for column, share in ((left, left + 1 - x), (left + 1, x - left)):
            total += look_up(samples, row, column) * (share * row_share)
    return total


def _bicubic(samples: Array, y: Array, x: Array, padding: Array) -> Array:
    # Taps beyond the edge read the padding value, whichever way the positions themselves are clamped.
    framed = np.pad(samples, [(0, 0)] * (samples.ndim - 2) + [(1, 2), (1, 2)], constant_values=padding)
    top, left = np.floor(y), np.floor(x)

    def along(row: Array) -> Array:
        p0, p1, p2, p3 = (look_up(framed, row, left + tap) for tap in range(4))
        return cubic(p0, p1, p2, p3, x - left)

    return cubic(along(top), along(top + 1), along(top + 2), along(top + 3), y - top)


def _lanczos_taps(position: Array) -> list[tuple[Array, Array]]:
    taps = [np.floor(position) + offset for offset in range(1 - _LOBES, _LOBES + 1)]
    distances = [(position - tap).astype(np.float64) for tap in taps]
    return [(tap, (np.sinc(d) * np.sinc(d / _LOBES)).astype(np.float32)) for tap, d in zip(taps, distances)]


def _lanczos(samples: Array, y: Array, x: Array) -> Array:
    total, weight = np.zeros((*samples.shape[:-2], *y.shape), samples.dtype), np.zeros_like(y)
    rows = _lanczos_taps(y)
    for column, share in _lanczos_taps(x):
        for row, row_share in rows:
            total += look_up(samples, row, column) * (share * row_share)
            weight += share * row_share
    return total / weight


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
