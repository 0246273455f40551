"""Resizing with GraphicsMagick's filters."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse, special

from threpl.core.dtypes import Array


def _cubic(b: float, c: float, x: Array) -> Array:
    """Mitchell and Netravali's family."""
    near = np.polyval([12 - 9 * b - 6 * c, 12 * b + 6 * c - 18, 0, 6 - 2 * b], x)
    far = np.polyval([-b - 6 * c, 6 * b + 30 * c, -12 * b - 48 * c, 8 * b + 24 * c], x)
    return np.where(x < 1, near, np.where(x < 2, far, 0))


def _cosines(weights: tuple[float, ...], x: Array) -> Array:
    return np.polynomial.chebyshev.chebval(np.cos(np.pi * x), weights)


def _jinc(x: Array) -> Array:
    x = np.maximum(x, 1e-12)
    return special.j1(np.pi * x) / x


def _of_distance(curve: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda x: curve(np.abs(x))


def _box(x: Array) -> Array:
    return ((x >= -0.5) & (x < 0.5)).astype(float)


_BLACKMAN = partial(_cosines, (0.42, 0.5, 0.08))
_CURVES: dict[str, tuple[float, Callable[[Array], Array]]] = {
    "Triangle": (1, lambda x: np.maximum(1 - x, 0)),
    "Hermite": (1, partial(_cubic, 0, 0)),
    "Hanning": (1, partial(_cosines, (0.5, 0.5))),
    "Hamming": (1, partial(_cosines, (0.54, 0.46))),
    "Blackman": (1, _BLACKMAN),
    "Gaussian": (1.25, lambda x: np.exp(-2 * x * x)),
    "Quadratic": (1.5, lambda x: np.where(x < 0.5, 0.75 - x * x, np.maximum(1.5 - x, 0) ** 2 / 2)),
    "Cubic": (2, partial(_cubic, 1, 0)),
    "Catrom": (2, partial(_cubic, 0, 0.5)),
    "Mitchell": (2, partial(_cubic, 1 / 3, 1 / 3)),
    "Lanczos": (3, lambda x: np.sinc(x) * np.sinc(x / 3) * (x < 3)),
    "Bessel": (3.2383, lambda x: _jinc(x) * _BLACKMAN(x / 3.2383)),
    "Sinc": (4, lambda x: np.sinc(x) * _BLACKMAN(x / 4)),
}
# How far each reaches, in pixels, and its weight at an offset.
FILTERS = {"Point": (0, _box), "Box": (0.5, _box)} | {k: (r, _of_distance(f)) for k, (r, f) in _CURVES.items()}


def _weights(old: int, new: int, name: str, blur: float) -> sparse.csr_array:
    """A row for each new pixel, which sums to 1 over the old ones that lie inside the picture."""
    reach, curve = FILTERS[name]
    width = blur * max(old / new, 1)
    if (reach := reach * width) <= 0.5:
        reach, width = 0.5 + 1e-12, 1
    centres = (np.arange(new)[:, None] + 0.5) / (new / old)
    first, end = np.maximum(centres - reach + 0.5, 0).astype(int), np.minimum(centres + reach + 0.5, old).astype(int)
    taps = first + np.arange((end - first).max())
    weights = curve((taps + 0.5 - centres) / width) * (taps < end)
    totals = weights.sum(1, keepdims=True)
    weights /= np.where(totals, totals, 1)
    starts = np.arange(new + 1) * taps.shape[1]
    return sparse.csr_array((weights.astype(np.float32).ravel(), np.minimum(taps, old - 1).ravel(), starts), (new, old))


def _along(x: Array, axis: int, size: int, name: str, blur: float) -> Array:
    weights = _weights(x.shape[axis], size, name, blur)
    has_alpha = not len(x) % 2
    if has_alpha:  # a pixel's colour counts as far as it can be seen
        x = np.concatenate([x[:-1] * x[-1], x[-1:]])
    x = np.array([weights @ plane if axis == 1 else plane @ weights.T for plane in x])
    if has_alpha:
        x[:-1] /= np.where(np.abs(x[-1]) > 1e-12, x[-1], 1)
    return np.clip(x, 0, 1, out=x)


def resized(x: Array, width: int, height: int, name: str, blur: float) -> Array:
    """Planes from 0 to 1, with alpha last if their number is even. Each pass clips, so their order matters."""
    _, high, wide = x.shape
    if (high, wide, blur) == (height, width, 1):
        return x.copy()
    passes = [(2, width), (1, height)]
    for axis, size in passes if width * (high + height) > height * (wide + width) else passes[::-1]:
        x = _along(x, axis, size, name, blur)
    return np.ascontiguousarray(x)
