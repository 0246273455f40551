"""Working memory for the layers: kept between calls, and used in blocks that fit the cache."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from math import prod

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.memory import FarArray, RecordedArray

BLOCK_BYTES = 2 << 20
_SHORT_ROW = 256  # bytes
_LARGEST_KEPT = 32 << 20


class _Slots(threading.local):
    def __init__(self) -> None:
        self.memory: dict[str, Array] = {}


_slots = _Slots()


def scratch(slot: str, shape: Sequence[int], like: Array) -> Array:
    """An array of `like`'s type and undefined contents, valid until its slot is next asked for.

    All layers share the slots. A fresh array of this size would cost a page fault every 4 KB.
    """
    if isinstance(like, FarArray | RecordedArray):  # whose memory is reused by other means
        return np.empty_like(like, shape=shape, order="C")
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


def move(source: Array, target: Array) -> Array:
    """Copies between arrays of one shape and type, and gives the target.

    NumPy spends longer starting a short row than copying it, unless the row is a single element.
    """
    row = target.shape[-1] * target.itemsize
    if row <= _SHORT_ROW and target.size > 4096 and source.strides[-1] == target.strides[-1] == target.itemsize:
        whole = np.dtype((np.void, row))
        target.view(whole)[...] = source.view(whole)
    else:
        target[...] = source
    return target


def gathered(slot: str, x: Array) -> Array:
    """`x` if it is row-major, or else a row-major copy in scratch."""
    return x if x.flags.c_contiguous else move(x, scratch(slot, x.shape, x))


def runs(count: int, longest: int) -> list[slice]:
    """Splits `range(count)` into the fewest runs of about equal length."""
    if count <= longest:
        return [slice(0, count)]
    pieces = -(-count // max(longest, 1))
    length = -(-count // pieces)
    return [slice(start, min(start + length, count)) for start in range(0, count, length)]


def blocks(x: Array, growth: float = 1) -> list[slice]:
    """Runs of `x`'s first axis that fit the cache, when the work needs `growth` times their size."""
    if isinstance(x, FarArray):
        return [slice(0, len(x))]
    return runs(len(x), int(BLOCK_BYTES * len(x) / (x.nbytes * growth)))


def planes(x: Array, rank: int) -> Array:
    """`x` with all but the last `rank` axes merged into one."""
    return x.reshape(-1, *x.shape[-rank:])


def flat_planes(x: Array, rank: int) -> Array:
    """The same, with the last `rank` axes also merged."""
    return x.reshape(-1, prod(x.shape[-rank:]))


@contextmanager
def _copied_back(out: Array) -> Iterator[Array]:
    result = np.empty_like(out, order="C")
    yield result
    out[...] = result


def writing(out: Array) -> AbstractContextManager[Array]:
    """A row-major stand-in for `out`, so that reshaping it gives views and not copies."""
    return nullcontext(out) if out.flags.c_contiguous else _copied_back(out)
