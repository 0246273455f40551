"""Choosing strides: for a view in a new shape, and for a result that keeps its operands' order in memory.

The answers are PyTorch's, down to the strides of axes of size 1.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import as_strided

from threpl.core.dtypes import Array, Sizes
from threpl.core.memory import RecordedArray
from threpl.core.tensor import Tensor, row_major


def strided(x: Array, shape: Sequence[int], strides: Sequence[int]) -> Array:
    """Another view from the first element of `x`. It is quicker to make, and checked, if `x` is row-major."""
    if isinstance(x, RecordedArray):
        return x.restrided(shape, strides)
    return np.ndarray(shape, x.dtype, x, 0, strides) if x.flags.c_contiguous else as_strided(x, shape, strides)


def _runs(x: Tensor) -> list[tuple[int, int]]:
    """The count and stride of each group of axes that walks the storage in even steps, innermost first."""
    runs: list[tuple[int, int]] = []
    for size, stride in zip(reversed(x.sizes), reversed(x.strides)):
        if runs and (size == 1 or stride == runs[-1][0] * runs[-1][1]):
            runs[-1] = runs[-1][0] * size, runs[-1][1]
        else:
            runs.append((size, stride))
    return runs or [(1, 1)]


def for_view(x: Tensor, sizes: Sizes) -> Sizes | None:
    """The strides that show x's elements, in order, in another shape of the same count. None if there are none."""
    if not x.count:
        return x.strides if sizes == x.sizes else row_major(sizes)
    waiting = list(sizes)
    strides = []
    for count, stride in _runs(x):
        covered = 1
        while waiting and (covered < count or waiting[-1] == 1):
            strides.append(covered * stride)
            covered *= waiting.pop()
        if covered != count:
            return None
    return tuple(reversed(strides))


def is_dense(sizes: Sizes, strides: Sizes) -> bool:
    """Whether the elements fill one run of the storage, in any order of axes."""
    expected = 1
    for stride, size in sorted(zip(strides, sizes)):
        if size > 1 and stride != expected:
            return 0 in sizes
        expected *= size
    return True


def memory_order(sizes: Sizes, layouts: Sequence[Sizes]) -> list[int]:
    """The axes from innermost to outermost. The first of the layouts that has an opinion on a pair decides it."""

    def is_outside(a: int, b: int) -> bool | None:
        for strides in layouts:
            if strides[a] and strides[b] and (strides[a] != strides[b] or sizes[a] > sizes[b]):
                return strides[a] >= strides[b]
        return None

    # A stride of 0 has no opinion, so this is not a total order, and `sorted` would give other answers.
    order = list(reversed(range(len(sizes))))
    for start in range(1, len(order)):
        moving = start
        for place in reversed(range(start)):
            outside = is_outside(order[place], order[moving])
            if outside:
                order[place], order[moving], moving = order[moving], order[place], place
            elif outside is not None:
                break
    return order


def _packed(sizes: Sizes, order: Sequence[int]) -> Sizes:
    strides, step = [0] * len(sizes), 1
    for dim in order:
        strides[dim] = step
        step *= sizes[dim] or 1
    return tuple(strides)


def for_copy(x: Tensor) -> Sizes:
    """Strides without gaps or repeats, in x's order."""
    return x.strides if is_dense(x.sizes, x.strides) else _packed(x.sizes, memory_order(x.sizes, [x.strides]))


@functools.lru_cache(256)
def for_result(sizes: Sizes, operands: tuple[tuple[Sizes, Sizes], ...]) -> Sizes:
    """Strides for an elementwise result, from the sizes and strides of operands that broadcast to it."""
    if all(own == sizes for own, _ in operands):
        tight = row_major(sizes)
        if 0 in sizes or all(n == 1 or a == b for _, own in operands for n, a, b in zip(sizes, own, tight)):
            return tight
        if len(set(operands)) == 1 and is_dense(*operands[0]):
            return operands[0][1]
    layouts = []
    for own, strides in operands:
        missing = len(sizes) - len(own)
        layouts.append((0,) * missing + tuple(s if n == m else 0 for n, m, s in zip(own, sizes[missing:], strides)))
    return _packed(sizes, memory_order(sizes, layouts))
