"""Colour spaces and colour maps. Each conversion takes an image whose first three planes are colours."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from threpl.core import dtypes
from threpl.core.dtypes import LONG, Array
from threpl.core.errors import TensorError
from threpl.core.tensor import Tensor
from threpl.kernels.image.pixels import as_pixels, bands, require_floats, working_type

Planes = Sequence[Array] | Array

_TO_YUV = ((0.299, 0.587, 0.114), (-0.14713, -0.28886, 0.436), (0.615, -0.51499, -0.10001))
_FROM_YUV = ((1, 0, 1.13983), (1, -0.39465, -0.58060), (1, 2.03211, 0))
_TO_XYZ = ((0.412453, 0.357580, 0.180423), (0.212671, 0.715160, 0.072169), (0.019334, 0.119193, 0.950227))
_FROM_XYZ = (
    (3.2404542, -1.5371385, -0.4985314),
    (-0.9692660, 1.8760108, 0.0415560),
    (0.0556434, -0.2040259, 1.0572252),
)
_WHITE = np.array([0.950456, 1, 1.088754])[:, None, None]  # D65
_KNEE, _SLOPE = 216 / 24389, 24389 / 27  # where CIE lightness turns from a line into a cube root


def _mix(matrix: Sequence[Sequence[float]], planes: Array, out: Array | None = None) -> Array:
    out = np.empty((len(matrix), *planes.shape[1:]), planes.dtype) if out is None else out
    for total, (a, b, c) in zip(out, matrix):
        np.multiply(planes[0], a, total)
        total += b * planes[1]
        total += c * planes[2]
    return out


def _hue(rgb: Array) -> tuple[Array, Array, Array]:
    """The hue as a fraction of a turn, and the largest and smallest component."""
    red, green, blue = rgb
    high, low = rgb.max(0), rgb.min(0)
    spread, by_red, by_green = high - low, high == red, high == green
    lead = np.select([by_red, by_green], [green - blue, blue - red], red - green)
    start = np.select([by_red, by_green], [6 * (green < blue), 2], 4).astype(rgb.dtype)
    return np.where(spread == 0, 0, (lead / spread + start) / 6), high, low


def _rgb2hsv(rgb: Array) -> Planes:
    hue, high, low = _hue(rgb)
    return hue, np.where(high == low, 0, (high - low) / high), high


def _rgb2hsl(rgb: Array) -> Planes:
    hue, high, low = _hue(rgb)
    lightness = (high + low) / 2
    room = np.where(lightness > 0.5, 2 - high - low, high + low)
    return hue, np.where(high == low, 0, (high - low) / room), lightness


def _hsv2rgb(hsv: Array) -> Planes:
    hue, saturation, value = hsv
    sixth = np.floor(hue.astype(np.float64) * 6)
    along = hue * 6 - sixth.astype(hue.dtype)
    low, falling, rising = (value * (1 - share * saturation) for share in (1, along, 1 - along))
    red = (value, falling, low, low, rising, value)  # green and blue follow it, a third of a turn apart
    return [np.choose((dtypes.convert(sixth, LONG.numpy) - lag) % 6, red) for lag in (0, 2, 4)]


def _hsl2rgb(hsl: Array) -> Sequence[Array]:
    hue, saturation, lightness = hsl
    high = np.where(lightness < 0.5, lightness * (1 + saturation), lightness + saturation - lightness * saturation)
    low = 2 * lightness - high

    def component(shift: float) -> Array:
        turn = (hue + np.float64(shift)).astype(hue.dtype)
        turn = (turn + (turn < 0) - (turn > 1)).astype(np.float64)
        share = np.select([turn < 1 / 6, turn < 2 / 3], [6 * turn, 6 * (2 / 3 - turn)], 0)
        level = np.where((turn >= 1 / 6) & (turn < 0.5), high, low + (high - low) * share)
        return np.where(saturation == 0, lightness, level).astype(hue.dtype)

    return component(1 / 3), component(0), component(-1 / 3)


def _rgb2lab(rgb: Array) -> Planes:
    coded = rgb.astype(np.float64)
    linear = np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    xyz = _mix(_TO_XYZ, linear.astype(rgb.dtype).astype(np.float64)) / _WHITE
    x, y, z = np.where(xyz > _KNEE, np.cbrt(xyz), (_SLOPE * xyz + 16) / 116)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def _lab2rgb(lab: Array) -> Planes:
    y = ((lab[0] + 16) / 116).astype(np.float64)
    roots = np.stack([y + lab[1] / 500, y, y - lab[2] / 200])
    cubes = roots * roots * roots
    xyz = np.where(cubes > _KNEE, cubes, (116 * roots - 16) / _SLOPE) * _WHITE
    linear = _mix(_FROM_XYZ, xyz).astype(lab.dtype).astype(np.float64)
    return list(np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055))


# These have components between 0 and 1, so bytes can stand for them.
_UNIT: dict[str, Callable[[Array], Planes]] = {
    "rgb2hsv": _rgb2hsv,
    "rgb2hsl": _rgb2hsl,
    "hsv2rgb": _hsv2rgb,
    "hsl2rgb": _hsl2rgb,
}
_SIGNED: dict[str, Callable[[Array], Planes]] = {
    "rgb2lab": _rgb2lab,
    "lab2rgb": _lab2rgb,
    "rgb2nrgb": lambda rgb: rgb / (rgb[0] + rgb[1] + rgb[2] + 1e-6),
}
_LINEAR = {"rgb2yuv": _TO_YUV, "yuv2rgb": _FROM_YUV}


def _converted(colours: Array, name: str) -> Planes:
    if name in _SIGNED:
        return _SIGNED[name](colours)
    if working_type(colours) == colours.dtype:
        return _UNIT[name](colours)
    return [plane * 255 for plane in _UNIT[name](colours / np.float32(255))]


def convert(image: Array, name: str) -> Tensor:
    """A further plane, such as alpha, is carried over."""
    if name not in _UNIT:
        require_floats(image, name)
    out = np.empty(image.shape, image.dtype, like=image)
    out[3:] = image[3:]
    for rows in bands(*image.shape[1:]):
        if name in _LINEAR:
            _mix(_LINEAR[name], image[:3, rows], out[:3, rows])
            continue
        for target, plane in zip(out[:, rows], _converted(image[:3, rows], name)):
            target[...] = as_pixels(plane, image)
    return Tensor.adopt(out)


def luminance(image: Array) -> Tensor:
    working_type(image)
    out = np.empty((1, *image.shape[1:]), image.dtype)
    for rows in bands(*image.shape[1:]):
        out[:, rows] = as_pixels(_mix(_TO_YUV[:1], image[:3, rows].astype(np.float64, copy=False)), image)
    return Tensor.adopt(out)


def jet(count: float) -> Tensor:
    """Rows of colours from blue through green to red."""
    position = 4 * np.arange(1, int(count) + 1)[:, None] / count
    rising, falling = position + np.array([-1.5, -0.5, 0.5]), np.array([4.5, 3.5, 2.5]) - position
    return Tensor.adopt(np.clip(np.minimum(rising, falling), 0, 1))


def distinct(count: int) -> Tensor:
    """Rows of colours whose neighbours are far apart in hue and saturation."""
    hue = np.arange(count) * 39 % 360 / 360
    ninths = np.concatenate([[0], np.full(count - 1, 1 / 9).cumsum()])
    return Tensor.adopt(np.stack(_hsl2rgb(np.stack([hue, ninths % 0.7 + 0.3, np.full(count, 0.5)])), 1))


def colourise(levels: Array, palette: Array) -> Tensor:
    """Level 1 takes the first colour of the palette."""
    index = np.trunc(levels.astype(np.float64) - 1)
    if not (index >= 0).all():
        raise TensorError("image.y2jet: levels are counted from 1, but the image contains {}", levels.min())
    colours = np.floor(palette * 255 + 0.5) if levels.dtype == np.uint8 else palette
    return Tensor.adopt(colours.astype(levels.dtype).T.take(index.astype(np.intp), 1, mode="clip"))
