"""Pixel types, and the way back to them from a computed value."""

from typing import Any

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.errors import TensorError
from threpl.kernels.buffers import runs

_BAND = 1 << 15


def bands(rows: int, columns: int, pixels: int = _BAND) -> list[slice]:
    """Runs of rows so small that the temporaries of a formula stay in the cache."""
    return runs(rows, pixels // columns)


def working_type(image: Array) -> np.dtype[Any]:
    """Bytes are computed on as floats; floats and doubles as themselves."""
    if image.dtype == np.uint8:
        return np.dtype(np.float32)
    if image.dtype.kind != "f":
        raise TensorError("expected a ByteTensor, FloatTensor or DoubleTensor: convert it with :float()")
    return image.dtype


def require_floats(image: Array, name: str) -> None:
    if image.dtype.kind != "f":
        raise TensorError("image.{}: not supported for whole numbers: convert with :float():div(255)", name)


def as_pixels(values: Array, image: Array) -> Array:
    """Values in the type of `image`. Bytes are rounded and saturated."""
    if image.dtype != np.uint8:
        return values.astype(image.dtype, copy=False)
    rounded = values.astype(np.float32)
    rounded += 0.5
    return np.clip(rounded, 0, 255, out=rounded).astype(np.uint8)


def through_single(values: Array) -> Array:
    """A copy. Doubles are rounded to single precision, as Torch7's pixel-copying loops do."""
    return values.astype(np.float32).astype(np.float64) if values.dtype == np.float64 else values.copy()


def cubic(p0: Array, p1: Array, p2: Array, p3: Array, x: Array) -> Array:
    """The Catmull-Rom spline through four samples, at the fraction x of the way from p1 to p2."""
    x = x.astype(p1.dtype, copy=False)
    curve = p1 - p2
    curve *= 3
    curve += p3
    curve -= p0
    curve *= x
    bend = 2 * p0
    bend -= 5 * p1
    bend += 4 * p2
    bend -= p3
    curve += bend
    curve *= x
    curve += p2 - p0
    rise = curve.astype(np.float64, copy=False)
    rise *= 0.5 * x.astype(np.float64)
    rise += p1
    return rise.astype(p1.dtype, copy=False)
