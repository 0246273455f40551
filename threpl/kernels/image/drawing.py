"""Text and rectangles on 3xHxW images. Colours run from 0 to 255, and what leaves the image is clipped."""

from __future__ import annotations

import numpy as np

from threpl.core.dtypes import Array
from threpl.kernels.image.font import CELL_HEIGHT, CELL_WIDTH, glyph


def _ink(image: Array, colour: tuple[int, ...]) -> Array:
    levels = np.array(colour, np.float32)[:, None]
    return levels / np.float32(255) if image.dtype.kind == "f" else np.clip(levels, 0, 255)


def _span(start: int, stop: int, length: int) -> Array:
    return np.arange(min(max(start, 0), length), max(min(stop, length), 0))


def text(image: Array, string: str, x: int, y: int, size: int, wrap: bool, *colours: int) -> None:
    """`colours` are red, green and blue for the letters, and then perhaps for their background."""
    rows, columns = image.shape[1:]
    width, height, left = CELL_WIDTH * size, CELL_HEIGHT * size, x
    for character in string.replace("\r", ""):
        if character == "\n":
            left, y = x, y + height
            continue
        if wrap and left + width >= columns:
            left, y = 0, y + height
        down, across = _span(y, y + height, rows), _span(left, left + width, columns)
        if len(down) and len(across):
            lit = glyph(character)[np.ix_((down - y) // size, (across - left) // size)]
            cell = image[:, down[0] : down[-1] + 1, across[0] : across[-1] + 1]
            cell[:, lit] = _ink(image, colours[:3])
            if colours[3:]:
                cell[:, ~lit] = _ink(image, colours[3:])
        left += width


def rectangle(image: Array, x1: int, y1: int, x2: int, y2: int, line_width: int, *colour: int) -> None:
    """The corners count from 1, and the line is centred on them."""

    def band(first: int, last: int) -> slice:
        start = first - line_width // 2 - 1
        return slice(max(start, 0), max(start + last - first + line_width, 0))

    ink = _ink(image, colour)[:, None]
    (x1, x2), (y1, y2) = sorted((x1, x2)), sorted((y1, y2))
    for x, y in ((x1, y1), (x2, y2)):
        image[:, band(y1, y2), band(x, x)] = ink
        image[:, band(y, y), band(x1, x2)] = ink
