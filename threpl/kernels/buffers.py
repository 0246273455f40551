"""Working memory for the layers: kept between calls, and used in blocks that fit the cache."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod

import numpy as np

from threpl.core.dtypes import Array

BLOCK_BYTES = 1 << 20
_LARGEST_KEPT = 32 << 20


class _Slots(threading.local):
    def __init__(self) -> None:
        self.memory: dict[str, Array] = {}


_slots = _Slots()


def scratch(slot: str, shape: Sequence[int], like: Array) -> Array:
    """An array of `like`'s type and undefined contents, valid until its slot is next asked for.

    All layers share the slots. A fresh array of this size would cost a page fault every 4 KB.
    """
    size = prod(shape) * like.itemsize
    memory = _slots.memory.get(slot)
    if memory is None or len(memory) < size:
        memory = np.empty(size, np.uint8)
        if size <= _LARGEST_KEPT:
            _slots.memory[slot] = memory
    return np.ndarray(shape, like.dtype, memory)


def arranged(slot: str, shape: Sequence[int], order: Sequence[int], like: Array) -> Array:
    """Scratch of `shape` whose axes lie in memory in `order`, outermost first."""
    memory = scratch(slot, [shape[axis] for axis in order], like)
    return memory.transpose([order.index(axis) for axis in range(len(order))])


def gathered(slot: str, x: Array) -> Array:
    """`x` if it is row-major, or else a row-major copy in scratch."""
    if x.flags.c_contiguous:
        return x
    copy = scratch(slot, x.shape, x)
    copy[...] = x
    return copy


def runs(count: int, longest: int) -> list[slice]:
    """Splits `range(count)` into the fewest runs of about equal length."""
    pieces = -(-count // max(longest, 1))
    length = -(-count // pieces)
    return [slice(start, min(start + length, count)) for start in range(0, count, length)]


def blocks(x: Array, growth: float = 1) -> list[slice]:
    """Runs of `x`'s first axis that fit the cache, when the work needs `growth` times their size."""
    return runs(len(x), int(BLOCK_BYTES * len(x) / (x.nbytes * growth)))


def planes(x: Array, rank: int) -> Array:
    """`x` with all but the last `rank` axes merged into one."""
    return x.reshape(-1, *x.shape[-rank:])


@contextmanager
def writing(out: Array) -> Iterator[Array]:
    """A row-major stand-in for `out`, so that reshaping it gives views and not copies."""
    if out.flags.c_contiguous:
        yield out
    else:
        result = np.empty(out.shape, out.dtype)
        yield result
        out[...] = result
