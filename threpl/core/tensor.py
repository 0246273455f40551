"""A tensor: a storage seen through an offset, sizes and strides."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import prod

import numpy as np

from threpl.core.dtypes import Array, DType, Sizes
from threpl.core.errors import Position, TensorError, check_dim, shape_text
from threpl.core.memory import FarArray, RecordedArray
from threpl.core.storage import MAX_COUNT, Storage, allocate

MAX_RANK = 64  # NumPy's limit


@lru_cache(1024)
def row_major(sizes: Sizes) -> Sizes:
    strides = [1] * len(sizes)
    for dim in range(len(sizes) - 1, 0, -1):
        strides[dim - 1] = strides[dim] * int(sizes[dim] or 1)
    return tuple(strides)


class Tensor:
    """An immutable view of mutable elements.

    `resize` and `set` therefore give a new Tensor on the same storage, and it is the handle in each
    language that changes. An operation can resize its result without disturbing an operand that is
    the very same tensor.
    """

    __slots__ = ("_array", "_seen", "count", "dtype", "offset", "repeats", "sizes", "storage", "strides")

    def __init__(self, storage: Storage, offset: int, sizes: Sizes, strides: Sizes) -> None:
        self.storage = storage
        self.dtype = storage.dtype
        self.offset = offset
        self.sizes = sizes
        self.strides = strides
        self.count = prod(sizes)
        self.repeats: bool | None = None  # remembers the answer of `overlap.repeats_cells`
        self._seen: Array | None = None
        if self.count > MAX_COUNT:
            raise TensorError("size overflows: a tensor cannot be {}", shape_text(sizes))
        if len(sizes) > MAX_RANK:
            raise TensorError("too many dimensions: {}, where the limit is {}", len(sizes), MAX_RANK)

    @classmethod
    def zeros(cls, dtype: DType, sizes: Sizes) -> Tensor:
        return cls(Storage.zeros(dtype, prod(sizes)), 0, sizes, row_major(sizes))

    @classmethod
    def blank(cls, dtype: DType, sizes: Sizes) -> Tensor:
        """With undefined contents."""
        if dtype.memory.backend:
            return cls(Storage(allocate(dtype, prod(sizes), zeroed=False), "", dtype), 0, sizes, row_major(sizes))
        return cls.adopt(np.empty(sizes, dtype.numpy), dtype)

    @classmethod
    def adopt(cls, array: Array, dtype: DType | None = None) -> Tensor:
        """A row-major tensor on an array that nothing else uses. Other layouts are copied.

        An array does not say whether it is of a Cuda type, so that must be given.
        """
        x = cls(Storage(array.ravel(), "", dtype), 0, array.shape, row_major(array.shape))
        if type(array) is np.ndarray and array.flags.c_contiguous:
            x._array, x._seen = array, x.storage.data
        return x

    @property
    def array(self) -> Array:
        """The NumPy view of the same memory. Fetch it again after anything that may resize."""
        data = self.storage.data
        if data is not self._seen:
            if not self.count:  # not kept: empty tensors are shared, and older than the choice of a device
                return allocate(self.dtype, 0).reshape(self.sizes)
            self._array = self._view(data)
            self._seen = data
        return self._array

    def _view(self, data: Array) -> Array:
        self.check_fits()
        if isinstance(data, FarArray):
            return data.strided(self.sizes, self.strides, self.offset)
        width = data.itemsize
        strides = [stride * width if size > 1 else 0 for size, stride in zip(self.sizes, self.strides)]
        if isinstance(data, RecordedArray):
            return data.restrided(self.sizes, strides, self.offset)
        return np.ndarray(self.sizes, data.dtype, data, self.offset * width, strides)

    def check_fits(self) -> None:
        if self.extent > len(self.storage.data):
            template = "tensor ({}) out of bounds of its storage: it needs {} elements, and the storage has {}"
            raise TensorError(template, shape_text(self.sizes), self.extent, len(self.storage.data))

    @property
    def extent(self) -> int:
        """The storage size that this view needs."""
        if not self.count:
            return 0
        last = self.offset
        for size, stride in zip(self.sizes, self.strides):
            last += (size - 1) * stride
        return last + 1

    def is_contiguous(self) -> bool:
        """Whether elements lie in row-major order with no gaps. Axes of size 1 do not count."""
        expected = 1
        for size, stride in zip(reversed(self.sizes), reversed(self.strides)):
            if size != 1 and stride != expected:
                return not self.count
            expected *= size
        return True

    def same_view(self, other: Tensor) -> bool:
        return (
            self.storage is other.storage
            and self.offset == other.offset
            and self.sizes == other.sizes
            and self.strides == other.strides
        )

    def cells(self) -> Array:
        """The storage index of each element, in row-major order."""
        cells = np.full(1, self.offset, np.int64)
        for size, stride in zip(self.sizes, self.strides):
            cells = np.add.outer(cells, np.arange(size) * stride).ravel()
        return cells

    def clone(self) -> Tensor:
        return Tensor.adopt(self.array.copy(), self.dtype)

    def contiguous(self) -> Tensor:
        return self if self.is_contiguous() else self.clone()

    def narrow(self, dim: int, start: int, length: int) -> Tensor:
        check_dim(dim, self.sizes)
        if start < 0 or length < 0 or start + length > self.sizes[dim]:
            raise self.span_error(dim, start, length)
        sizes = (*self.sizes[:dim], length, *self.sizes[dim + 1 :])
        return Tensor(self.storage, self.offset + start * self.strides[dim], sizes, self.strides)

    def span_error(self, dim: int, start: int, length: int) -> TensorError:
        template = "out of range: {} element(s) from index {} in dimension {} of a tensor of size {}"
        return TensorError(template, length, Position(start), Position(dim), shape_text(self.sizes))

    def select(self, dim: int, index: int) -> Tensor:
        check_dim(dim, self.sizes)
        if not 0 <= index < self.sizes[dim]:
            template = "index {} out of range for dimension {} of a tensor of size {}"
            raise TensorError(template, Position(index), Position(dim), shape_text(self.sizes))
        sizes, strides = self.sizes, self.strides
        offset = self.offset + index * strides[dim]
        return Tensor(self.storage, offset, sizes[:dim] + sizes[dim + 1 :], strides[:dim] + strides[dim + 1 :])

    def transpose(self, first: int, second: int) -> Tensor:
        check_dim(first, self.sizes)
        check_dim(second, self.sizes)
        order = list(range(len(self.sizes)))
        order[first], order[second] = second, first
        return self._pick(order)

    def permute(self, order: Sequence[int]) -> Tensor:
        if sorted(order) != list(range(len(self.sizes))):
            template = "Invalid permutation: name each of the {} dimensions of this {} tensor once"
            raise TensorError(template, len(self.sizes), shape_text(self.sizes))
        return self._pick(order)

    def _pick(self, dims: Sequence[int]) -> Tensor:
        sizes = tuple([self.sizes[dim] for dim in dims])
        return Tensor(self.storage, self.offset, sizes, tuple([self.strides[dim] for dim in dims]))

    def squeeze(self, dim: int | None = None) -> Tensor:
        if dim is not None:
            check_dim(dim, self.sizes)
        return self._pick([d for d, size in enumerate(self.sizes) if size != 1 or dim not in (None, d)])

    def unsqueeze(self, dim: int) -> Tensor:
        """Insert an axis of size 1, with the stride that it would have in a contiguous tensor."""
        sizes, strides = self.sizes, self.strides
        stride = sizes[dim] * strides[dim] if dim < len(sizes) else 1
        sizes, strides = (*sizes[:dim], 1, *sizes[dim:]), (*strides[:dim], stride, *strides[dim:])
        return Tensor(self.storage, self.offset, sizes, strides)

    def unfold(self, dim: int, size: int, step: int) -> Tensor:
        """Every window of `size` along `dim`, `step` apart. The window becomes the last axis."""
        check_dim(dim, self.sizes)
        if not 0 < size <= self.sizes[dim]:
            template = "window size {} out of range for dimension {} of a tensor of size {}"
            raise TensorError(template, size, Position(dim), shape_text(self.sizes))
        if not 0 < step * max(self.strides[dim], 1) <= MAX_COUNT:
            raise TensorError("invalid step {}", step)
        sizes, strides = list(self.sizes), list(self.strides)
        sizes[dim] = (sizes[dim] - size) // step + 1
        strides[dim] *= step
        return Tensor(self.storage, self.offset, (*sizes, size), (*strides, self.strides[dim]))

    def expand(self, sizes: Sizes) -> Tensor:
        """Stretch axes of size 1 to `sizes`, which has this tensor's rank, by a stride of 0."""
        if any(wanted < 0 or size not in (1, wanted) for size, wanted in zip(self.sizes, sizes)):
            template = "incorrect size: only supporting singleton expansion (size=1), but {} cannot become {}"
            raise TensorError(template, shape_text(self.sizes), shape_text(sizes))
        strides = tuple([0 if size == 1 else stride for size, stride in zip(self.sizes, self.strides)])
        return Tensor(self.storage, self.offset, sizes, strides)
