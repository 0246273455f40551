"""Cropping, flipping, rotation and polar coordinates."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.errors import TensorError
from threpl.core.tensor import Tensor
from threpl.kernels.image.pixels import as_pixels, bands, through_single, working_type
from threpl.kernels.image.warping import inside, look_up, neighbourhood

_SINGLE = np.float32
_LARGEST_SINGLE = float(np.finfo(_SINGLE).max)
_TURNED_AT_ONCE = 1 << 13  # pixels


def crop(image: Array, x: int, y: int, width: int, height: int) -> Tensor:
    rows, columns = image.shape[-2:]
    if width < 1 or height < 1:
        raise TensorError("image.crop: the area is empty: {} wide and {} high", width, height)
    if x < 0 or y < 0 or x + width > columns or y + height > rows:
        template = "image.crop: crop goes outside bounds of src: ({}, {}) to ({}, {}) of an image {} wide and {} high"
        raise TensorError(template, x, y, x + width, y + height, columns, rows)
    return Tensor.adopt(through_single(image[..., y : y + height, x : x + width]))


def flip(image: Array, axis: int) -> Tensor:
    return Tensor.adopt(np.flip(image, axis).copy())


def translate(image: Array, x: int, y: int) -> Tensor:
    def overlap(shift: int, length: int) -> slice:
        return slice(max(shift, 0), max(length + min(shift, 0), 0))

    rows, columns = image.shape[-2:]
    result = np.zeros(image.shape, image.dtype, like=image)
    result[..., overlap(y, rows), overlap(x, columns)] = image[..., overlap(-y, rows), overlap(-x, columns)]
    return Tensor.adopt(result)


def _nearest(image: Array, y: Array, x: Array) -> Array:
    """The pixels at whole positions, with black beyond the image."""
    return through_single(np.where(inside(image, y, x), look_up(image, y, x), 0))


def _blend(image: Array, top: Array, left: Array, dy: Array, dx: Array) -> Array:
    upper, leftward = 1 - dy.astype(np.float64), 1 - dx.astype(np.float64)
    corners = neighbourhood(image, top, left, 2)
    total = upper * leftward * next(corners)
    for share, pixels in zip((dx * upper, leftward * dy, dx * dy), corners):
        total += share * pixels
    return as_pixels(total.astype(_SINGLE), image)


def _framed(image: Array, dtype: np.dtype[Any], extends: bool) -> Array:
    """Flat planes with a border of one pixel, black unless it `extends` the edges. Two black rows follow."""
    rows, columns = image.shape[-2:]
    frame = np.zeros((*image.shape[:-2], rows + 4, columns + 2), dtype, like=image)
    frame[..., 1 : rows + 1, 1:-1] = image
    if extends:
        frame[..., 0, :], frame[..., rows + 1, :] = frame[..., 1, :], frame[..., rows, :]
        frame[..., 0], frame[..., -1] = frame[..., 1], frame[..., -2]
    return frame.reshape(*image.shape[:-2], -1)


def _round_away(values: Array) -> Array:
    wide = values.astype(np.float64)
    wide += np.copysign(0.5, wide)
    return np.trunc(wide, wide)


def _read_nearest(frame: Array, rows: int, columns: int, y: Array, x: Array) -> Array:
    cells, across = _round_away(y), _round_away(x)
    cells.clip(-1, rows, cells)
    cells *= columns + 2
    cells += across.clip(-1, columns, across)
    cells += columns + 3
    return frame.take(cells.astype(np.intp), -1, mode="wrap")  # which is quicker than checking


def _read_blended(frame: Array, rows: int, columns: int, y: Array, x: Array) -> Array:
    top, left = np.floor(y), np.floor(x)
    dy, dx, line = y - top, x - left, columns + 2
    # The outermost pixels reach half a pixel further.
    hidden = (y <= -0.5) | (y >= rows - 0.5) | (x <= -0.5) | (x >= columns - 0.5)
    cells = top.astype(np.intp) * line
    cells += left.astype(np.intp)
    cells[hidden] = (rows + 1) * line - 1
    upper, leftward = 1 - dy.astype(np.float64), 1 - dx.astype(np.float64)
    total = frame.take(cells + (line + 1), -1, mode="wrap").astype(np.float64, copy=False)
    total *= upper * leftward
    for offset, share in ((line + 2, dx * upper), (2 * line + 1, leftward * dy), (2 * line + 2, dx * dy)):
        pixels = frame.take(cells + offset, -1, mode="wrap").astype(share.dtype, copy=False)
        pixels *= share
        total += pixels
    return total.astype(_SINGLE)


def rotate(image: Array, angle: float, bilinear: bool) -> Tensor:
    if not abs(angle) <= _LARGEST_SINGLE:
        raise TensorError("image.rotate: the angle should be a finite number, got {}", angle)
    rows, columns = image.shape[-2:]
    middle_y, middle_x = (rows - 1) / 2, (columns - 1) / 2
    precision, position = (np.float64, working_type(image)) if bilinear else (_SINGLE, np.dtype(_SINGLE))
    turn = np.positive(angle, dtype=_SINGLE).astype(np.float64)
    cos, sin = np.cos(turn).astype(precision), np.sin(turn).astype(precision)
    down, across = np.arange(rows, dtype=precision)[:, None] - middle_y, np.arange(columns, dtype=precision) - middle_x
    # As in `through_single`, doubles that are only copied lose digits.
    samples = position if bilinear else _SINGLE if image.dtype == np.float64 else image.dtype
    frame, out = _framed(image, np.dtype(samples), bilinear), np.empty(image.shape, image.dtype, like=image)
    for band in bands(rows, columns, _TURNED_AT_ONCE):
        y = (cos * down[band] + sin * across).astype(position, copy=False) + middle_y
        x = (cos * across - sin * down[band]).astype(position, copy=False) + middle_x
        if bilinear:
            out[..., band, :] = as_pixels(_read_blended(frame, rows, columns, y, x), image)
        else:
            out[..., band, :] = _read_nearest(frame, rows, columns, y, x)
    return Tensor.adopt(out)


def polar(image: Array, height: int, width: int, logarithmic: bool, bilinear: bool, full: bool) -> Tensor:
    """A row for each angle and a column for each distance, out to the corners if `full`."""
    rows, columns = image.shape[-2:]
    reach = _SINGLE((math.hypot(rows, columns) if full else min(rows, columns)) / 2)
    steps = np.arange(width, dtype=_SINGLE)
    if logarithmic:
        radius = np.exp(steps * _SINGLE(math.log(reach) / width), dtype=np.float64).astype(_SINGLE)
    else:
        radius = reach * steps / width
    angle = (2 * np.pi * np.arange(height)[:, None] / height).astype(_SINGLE).astype(np.float64)
    y, x = radius * np.cos(angle) + rows / 2, -radius * np.sin(angle) + columns / 2
    if not bilinear:
        return Tensor.adopt(_nearest(image, np.floor(y), np.floor(x)))

    precision = np.dtype(_SINGLE) if logarithmic else working_type(image)
    y, x = y.astype(precision), x.astype(precision)
    top, left = np.floor(y), np.floor(x)
    blended = _blend(image, top, left, y - top, x - left)
    surrounded = inside(image, top, left) & inside(image, top + 1, left + 1)
    return Tensor.adopt(np.where(surrounded, blended, _nearest(image, top, left)))
