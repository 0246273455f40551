"""LookupTable: rows of a weight matrix, picked by numbers that count from 1."""

import numpy as np

from threpl.core.dtypes import Array, Labels
from threpl.core.errors import TensorError, shape_text
from threpl.core.indexing import accumulate_slices
from threpl.core.shortcuts import shortcut
from threpl.kernels.operands import positions, same_type


def gradient_rows(total: Array, gradient: Array, numbers: Labels) -> Array:
    width = total.shape[1]
    if gradient.size != numbers.size * width:
        shapes = map(shape_text, (gradient.shape, (*numbers.shape, width)))
        raise TensorError("size mismatch: the gradOutput is {}, but must be {}", *shapes)
    return same_type(total, gradient, "gradOutput").reshape(-1, width)


def rows_of(numbers: Labels, weight: Array) -> Array:
    return positions(numbers, len(weight), "index {} out of range: the table has rows 1 to {}")


@shortcut("memory.layers.look_up")
def look_up(out: Array, weight: Array, numbers: Labels) -> None:
    weight.take(rows_of(numbers, weight), 0, out, "clip")  # the default mode copies `out`


@shortcut("memory.layers.accumulate_rows", 1024)  # rows
def accumulate(total: Array, gradient: Array, numbers: Labels, scale: float, padding: int, by_frequency: bool) -> None:
    rows, terms = rows_of(numbers, total).ravel(), gradient_rows(total, gradient, numbers)
    if by_frequency:
        terms = terms * (scale / np.bincount(rows)[rows, None]).astype(terms.dtype)
    elif scale != 1:
        terms = terms * scale
    if padding > 0:
        wanted = rows != padding - 1
        rows, terms = rows[wanted], terms[wanted]
    if len(rows):
        accumulate_slices(total, 0, rows, terms)


def limit_norms(weight: Array, numbers: Labels, limit: float, p: float) -> None:
    """Shrinks each named row whose p-norm is over the limit."""
    if p <= 0:
        raise TensorError("normType must be positive, but is {:g}", p)
    rows = np.unique(rows_of(numbers, weight))
    norms = np.linalg.norm(weight[rows], p, 1)
    over = norms > limit
    weight[rows[over]] *= limit / (norms[over, None] + 1e-7)
