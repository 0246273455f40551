"""Tensors and storages as Torch7 prints them, to the character."""

import math
from typing import NamedTuple

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.errors import shape_text
from threpl.core.memory import on_host
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor

LINE_WIDTH = 80


class Style(NamedTuple):
    """One `%` format for every element, after division by `scale`."""

    pattern: str
    width: int | None  # None where a NaN leaves it open
    scale: float = 1


def _digits(magnitude: float) -> float:
    """The number of digits before the point: negative for small numbers."""
    if magnitude == 0:
        return 1
    return math.floor(math.log10(magnitude)) + 1 if math.isfinite(magnitude) else magnitude


def choose_style(values: Array) -> Style:
    magnitudes = np.abs(values)
    low, high = _digits(magnitudes.min()), _digits(magnitudes.max())
    if math.isnan(high):
        return Style("%f", None)
    if (values == np.ceil(values)).all():
        return Style("%11.4e", 11) if high > 9 else Style(f"%{high + 1}d", int(high) + 1)
    if high - low > 4:
        width = 12 if max(abs(low), abs(high)) > 99 else 11
        return Style(f"%{width}.4e", width)
    if high > 5 or high < 0:
        return Style("%7.4f", 7, max(10.0 ** (high - 1), 5e-324))
    width = max(int(high) + 6, 7)
    return Style(f"%{width}.4f", width)


def _rows(block: Array, style: Style, indent: str) -> str:
    line = indent + " ".join([style.pattern] * block.shape[1]) + "\n"
    return (line * len(block)) % tuple((block / style.scale).ravel().tolist())


def _scale_line(style: Style) -> str:
    return "" if style.scale == 1 else f"{style.scale:g} *\n"


def _vector(values: Array) -> str:
    style = choose_style(values)
    return _scale_line(style) + _rows(values[:, None], style, "")


def _matrix(matrix: Array, style: Style, indent: str) -> str:
    columns = matrix.shape[1]
    per_line = columns if style.width is None else (LINE_WIDTH - len(indent)) // (style.width + 1)
    blocks = []
    for first in range(0, columns, per_line):
        block = matrix[:, first : first + per_line]
        heading = ""
        if per_line < columns:
            # Only the first heading is indented.
            heading = ("\n" if first else indent) + f"Columns {first + 1} to {first + block.shape[1]}\n"
        if style.scale == 1:
            blocks.append(heading + _rows(block, style, indent))
        else:
            blocks.append(heading + indent + _scale_line(style) + _rows(block, style, indent + " "))
    return "".join(blocks)


def _slices(values: Array, style: Style) -> str:
    parts = []
    for backwards in np.ndindex(*values.shape[-3::-1]):  # the first index varies fastest
        index = backwards[::-1]
        label = "".join(f"{i + 1}," for i in index)
        parts.append(f"({label}.,.) = \n" + _matrix(values[index], style, " "))
    return "\n".join(parts)


def footer(value: Tensor | Storage) -> str:
    if isinstance(value, Storage):
        return f"[torch.{value.dtype}Storage of size {len(value)}]\n"
    size = f"of size {shape_text(value.sizes)}" if value.count else "with no dimension"
    return f"[torch.{value.dtype}Tensor {size}]\n"


def text(value: Tensor | Storage) -> str:
    values = on_host(value.data if isinstance(value, Storage) else value.array).astype(np.float64)
    if not values.size:
        return footer(value)
    if values.ndim == 1:
        return _vector(values) + footer(value)
    style = choose_style(values)
    return (_matrix(values, style, "") if values.ndim == 2 else _slices(values, style)) + footer(value)
