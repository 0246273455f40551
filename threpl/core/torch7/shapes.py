"""The empty tensor, and the operations that give a tensor a new geometry."""

from collections.abc import Sequence
from math import prod

import numpy as np

from threpl.core.dtypes import TORCH7_TYPES, DType, Sizes
from threpl.core.errors import TensorError, shape_text
from threpl.core.storage import MAX_COUNT, Storage
from threpl.core.tensor import Tensor, row_major

# What `x:storage()` reports as nil.
NO_STORAGE = {dtype: Storage(np.zeros(0, dtype.numpy), "absent", dtype) for dtype in TORCH7_TYPES}


def empty_on(storage: Storage, offset: int = 0) -> Tensor:
    return Tensor(storage, offset, (0,), (1,))


# Stands for a result that the caller left out, as opposed to an empty tensor that was passed.
OMITTED = {dtype: empty_on(storage) for dtype, storage in NO_STORAGE.items()}


def empty(dtype: DType) -> Tensor:
    return empty_on(NO_STORAGE[dtype])


def storage_of(x: Tensor) -> Storage | None:
    return None if x.storage is NO_STORAGE[x.dtype] else x.storage


def sizes_of(x: Tensor) -> Sizes:
    return x.sizes if x.count else ()


def strides_of(x: Tensor) -> Sizes:
    return x.strides if x.count else ()


def trim(sizes: Sequence[int]) -> Sizes:
    """A size that is not positive ends the shape."""
    for dim, size in enumerate(sizes):
        if size <= 0:
            return tuple(sizes[:dim])
    return tuple(sizes)


def _fill_in(sizes: Sizes, strides: Sequence[int]) -> Sizes:
    """A negative stride asks for the tightest one."""
    filled = list(strides[: len(sizes)])
    for dim in reversed(range(len(sizes))):
        if filled[dim] < 0:
            filled[dim] = filled[dim + 1] * sizes[dim + 1] if dim + 1 < len(sizes) else 1
    if max(filled) > MAX_COUNT:
        raise TensorError("size overflows: a tensor cannot have a stride of {}", max(filled))
    return tuple(filled)


def place(storage: Storage, offset: int, sizes: Sequence[int], strides: Sequence[int] | None = None) -> Tensor:
    """A tensor on `storage`, which grows if it is too short."""
    if not 0 <= offset <= MAX_COUNT:
        raise TensorError("invalid storage offset: it counts from 1")
    if strides is not None and len(strides) != len(sizes):
        raise TensorError("provided stride and size are inconsistent: {} and {} values", len(strides), len(sizes))
    shape = trim(sizes)
    if not shape:
        return empty_on(storage, offset)
    if storage is NO_STORAGE[storage.dtype]:
        if strides is None:
            return Tensor(Storage.zeros(storage.dtype, prod(shape)), 0, shape, row_major(shape))
        storage = Storage.zeros(storage.dtype, 0)
    x = Tensor(storage, offset, shape, row_major(shape) if strides is None else _fill_in(shape, strides))
    if x.extent > len(storage.data):
        storage.resize(x.extent)
    return x


def resize(x: Tensor, sizes: Sizes, strides: Sizes | None = None) -> Tensor:
    """Moves no data. The current shape changes nothing, so a transposed tensor stays transposed."""
    if strides is None and (sizes == x.sizes or trim(sizes) == sizes_of(x)):
        return x
    return place(x.storage, x.offset, sizes, strides)


def new(dtype: DType, sizes: Sizes, strides: Sizes | None = None) -> Tensor:
    return place(NO_STORAGE[dtype], 0, sizes, strides)


def alias(x: Tensor) -> Tensor:
    return Tensor(x.storage, x.offset, x.sizes, x.strides)


def whole_storage(storage: Storage) -> Tensor:
    return place(storage, 0, (len(storage),))


def place_pairs(storage: Storage, offset: int, pairs: Sizes) -> Tensor:
    """`pairs` holds a size, its stride, the next size, and so on. The last stride may be missing."""
    return place(storage, offset, pairs[0::2], (*pairs, -1)[1::2][: (len(pairs) + 1) // 2])


def count_error(*tensors: Tensor) -> TensorError:
    sizes = " and ".join(f"{shape_text(x.sizes)} ({x.count})" for x in tensors)
    return TensorError("inconsistent tensor size: expected the same number of elements, but got {}", sizes)
