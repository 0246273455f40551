"""The steps of a recording, and the memory that they refer to. `lua/runtime/threpl/fast/memory/steps.lua` runs them."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np

from threpl.core.dtypes import Array, Sizes
from threpl.core.tensor import row_major

LOOP, CAST, GATHER, SCATTER, SCATTER_ADD, TALLY, EXPECT, APART = range(8)
WORKSPACE, CONSTANTS, RESULT = range(3)  # the first bases; the call's arguments follow
MOST_ELEMENTS = 2**17  # in any one array
_WORKSPACE_BYTES = 2**21
_MOST_STEPS = 600
_MOST_CONSTANT_BYTES = 2**20
_CACHE_LINE = 64


class Unrecordable(BaseException):
    """No `Exception`, so that the function being recorded cannot catch it and go on another way."""


def require(condition: object) -> None:
    if not condition:
        raise Unrecordable


class Region:
    """One stretch of memory. A replay finds it `start` bytes from the address that its `base` stands for."""

    def __init__(self, size: int, base: int = WORKSPACE, start: int = 0) -> None:
        self.size, self.base, self.start = size, base, start
        self.element_bytes = size  # of an operand, without its gaps
        self.is_read = self.is_written = False
        self.is_replaced = False  # wholly written before it was ever read


class Place(NamedTuple):
    """An array within a region. The offset and the strides are in bytes."""

    region: Region
    offset: int
    shape: Sizes
    strides: Sizes
    dtype: np.dtype[Any]

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def is_packed(self) -> bool:
        tight = row_major(self.shape)
        return all(n == 1 or s == t * self.dtype.itemsize for n, s, t in zip(self.shape, self.strides, tight))

    @property
    def is_single(self) -> bool:
        return all(n == 1 or not s for n, s in zip(self.shape, self.strides))

    @property
    def may_repeat(self) -> bool:
        reach = self.dtype.itemsize
        for stride, size in sorted([(abs(s), n) for s, n in zip(self.strides, self.shape) if n > 1]):
            if stride < reach:
                return True
            reach += stride * (size - 1)
        return False

    def broadcast(self, shape: Sizes) -> Place:
        own = [0 if n == 1 else s for n, s in zip(self.shape, self.strides)]
        return self._replace(shape=shape, strides=(*[0] * len(shape), *own)[len(own) :])

    def transposed(self, axes: Sequence[int]) -> Place:
        """Only the first element is kept along an axis that is left out."""
        return self._replace(shape=tuple([self.shape[a] for a in axes]), strides=tuple([self.strides[a] for a in axes]))

    def offsets(self) -> Array:
        """Of each element, in its region."""
        offsets = np.array(self.offset)
        for size, stride in zip(self.shape, self.strides):
            offsets = np.add.outer(offsets, np.arange(size) * stride)
        return offsets

    def may_overlap(self, other: Place) -> bool:
        return self.region is other.region and self._low() < other._high() and other._low() < self._high()

    def _low(self) -> int:
        return self.offset + sum([(n - 1) * s for n, s in zip(self.shape, self.strides) if s < 0])

    def _high(self) -> int:
        return self.offset + sum([(n - 1) * s for n, s in zip(self.shape, self.strides) if s > 0]) + self.dtype.itemsize


def packed(region: Region, shape: Sizes, dtype: np.dtype[Any]) -> Place:
    return Place(region, 0, shape, tuple([stride * dtype.itemsize for stride in row_major(shape)]), dtype)


def temporary(shape: Sizes, dtype: np.dtype[Any]) -> Place:
    return packed(Region(prod(shape) * dtype.itemsize), shape, dtype)


class Step(NamedTuple):
    """It runs `rows` times, and after each its operands move on by their `skips`."""

    kind: int
    operands: Sequence[Place]
    sizes: Sequence[int]
    strides: Sequence[int] = ()
    function: tuple[int, int] = (0, 0)  # its address, and the pointer that it takes last
    rows: int = 1
    skips: Sequence[int] = ()

    def words(self) -> list[int]:
        bases, starts = [x.region.base for x in self.operands], [x.region.start + x.offset for x in self.operands]
        words = [self.kind, *self.function, self.rows]
        for part, length in (bases, 4), (starts, 4), (self.skips, 4), (self.sizes, 4), (self.strides, 9):
            words += [*part, *[0] * (length - len(part))]
        return words


class Tape:
    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._constants = bytearray()
        self._known: dict[bytes, Region] = {}
        self._operands: list[Region] = []
        self._thread = get_ident()

    def add(self, step: Step) -> None:
        require(len(self._steps) < _MOST_STEPS and get_ident() == self._thread)
        self._steps.append(step)

    def operand(self, number: int, size: int, element_bytes: int) -> Region:
        region = Region(size, RESULT + number)
        region.element_bytes = element_bytes
        self._operands.append(region)
        return region

    def constant(self, values: Array) -> Place:
        """A row-major copy of the values as they are now."""
        require(values.size <= MOST_ELEMENTS and values.dtype.kind in "biuf")
        data = values.tobytes()
        if data not in self._known:
            self._known[data] = Region(len(data), CONSTANTS, len(self._constants))
            self._constants += data + bytes(-len(data) % 8)
            require(len(self._constants) <= _MOST_CONSTANT_BYTES)
        return packed(self._known[data], values.shape, values.dtype)

    def note(self, sources: Sequence[Place], target: Place) -> None:
        """Of each operation, before its steps."""
        require(target.size <= MOST_ELEMENTS and not target.may_repeat)
        for source in sources:
            source.region.is_read = True
        region = target.region
        if not (region.is_read or region.is_written):
            region.is_replaced = target.size * target.dtype.itemsize == region.element_bytes
        region.is_written = True

    def expect(self, flag: Place, value: bool) -> None:
        """A replay that finds otherwise leaves the whole call to Python, so it must have lost nothing by then."""
        require(all(region.is_replaced for region in self._operands if region.is_written))
        self.add(Step(EXPECT, [flag], [value]))

    def _lay_out_workspace(self) -> None:
        """Temporaries that are never live together share their memory, which keeps it in the cache."""
        used = [[x.region for x in step.operands if x.region.base == WORKSPACE] for step in self._steps]
        last = {region: number for number, regions in enumerate(used) for region in regions}
        live: set[Region] = set()
        spare: dict[int, list[int]] = {}
        end = 0
        for number, regions in enumerate(used):
            for region in regions:
                if region in live:
                    continue
                live.add(region)
                if spare.get(region.size):
                    region.start = spare[region.size].pop()
                else:
                    region.start, end = end, end + region.size + -region.size % _CACHE_LINE
            for region in dict.fromkeys(regions):
                if last[region] == number:
                    spare.setdefault(region.size, []).append(region.start)
        require(end <= _WORKSPACE_BYTES)

    def finish(self) -> tuple[bytes, bytes]:
        """The steps and the constants. The first steps check that nothing written shares memory with an operand."""
        self._lay_out_workspace()
        checks = [
            Step(APART, [packed(region, (), np.dtype(np.uint8)) for region in (a, b)], [a.size, b.size])
            for i, a in enumerate(self._operands)
            for b in self._operands[:i]
            if a.is_written or b.is_written
        ]
        return np.array([step.words() for step in checks + self._steps], np.int64).tobytes(), bytes(self._constants)
