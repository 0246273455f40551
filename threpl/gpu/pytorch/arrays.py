"""A PyTorch tensor that passes for a NumPy array. `protocols.py` has the NumPy functions that it answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.lib.mixins import NDArrayOperatorsMixin

from threpl.core.dtypes import BY_NUMPY, Array, Sizes
from threpl.core.errors import TensorError
from threpl.core.memory import FarArray
from threpl.gpu.pytorch.shortage import retrying

TO_TORCH = {dtype: getattr(torch, dtype.name) for dtype in BY_NUMPY}
_TO_NUMPY = {theirs: dtype for dtype, theirs in TO_TORCH.items()}
_MOST_REMEMBERED = 1 << 16  # elements
_CONTIGUOUS, _STRIDED = (SimpleNamespace(c_contiguous=answer, forc=True) for answer in (True, False))

# Without it, memory has to be copied where it could have changed hands.
_swap: Any = getattr(torch.UntypedStorage, "_swap_data_ptr_", None)

#: For each NumPy function, and each method of ufuncs by name, what it does to a DeviceArray.
ANSWERS: dict[object, Callable[..., Any]] = {}


class _Crossed(NamedTuple):
    """A run of a storage's elements as they last crossed. It holds until PyTorch counts another write."""

    version: int
    offset: int
    values: Array


def narrowed(dtype: Any, source: Any) -> Any:
    """The PyTorch type in which to compute. A wish for doubles in the place of floats is not granted: a GPU is slow at
    them, or has none."""
    wanted = TO_TORCH[np.dtype(dtype)]
    return torch.float32 if wanted is torch.float64 and source in (torch.float32, torch.float16) else wanted


def _key(key: Any) -> Any:
    if type(key) is tuple:
        return tuple([part.t if type(part) is DeviceArray else part for part in key])
    return key.t if type(key) is DeviceArray else key


def operand(value: Any) -> Any:
    """A tensor or a Python number."""
    if type(value) is DeviceArray:
        return value.t
    if isinstance(value, np.ndarray):
        raise TypeError("an array of the host among those of the device")
    return value.item() if isinstance(value, np.generic) else value


class DeviceArray(FarArray, NDArrayOperatorsMixin):
    def __init__(self, t: Any) -> None:
        self.t = t
        self.shape: Sizes = tuple(t.shape)
        self.size: int = t.numel()
        self.dtype = _TO_NUMPY[t.dtype]
        self._from_zero: tuple[int, Any] = -1, None

    @cached_property
    def memory(self) -> Any:
        """PyTorch's storage, on which facts about the elements are noted.

        It `stays` where it is once others may have its address, or once a note relies on PyTorch's count of writes.
        """
        return self.t.untyped_storage()

    @cached_property
    def _repeating(self) -> list[int]:
        """The axes that were expanded."""
        return [dim for dim, stride in enumerate(self.t.stride()) if not stride and self.shape[dim] > 1]

    @cached_property
    def is_whole(self) -> bool:
        return _swap is not None and self.t.is_contiguous() and self.memory.nbytes() == self.nbytes

    # Crossing.

    def __array__(self, *_: Any, **__: Any) -> Array:
        raise TensorError("a tensor on the GPU cannot be used here: copy it to the host, as with :float()")

    @retrying
    def fetch(self) -> Array:
        return self.t.to("cpu", copy=True, memory_format=torch.contiguous_format).numpy()

    @retrying
    def receive(self, values: Array) -> None:
        source = np.require(values, requirements=["C", "W"])
        # CUDA has read ordinary memory by the time that it returns, so only other devices must be waited for.
        self._copy(torch.from_numpy(source), self.t.is_cuda)
        if 0 < source.size <= _MOST_REMEMBERED and source.item(0) % 1 == source.item(-1) % 1 == 0:  # may be indices
            self._remember(source.copy())

    def _copy(self, source: Any, is_async: bool = False) -> None:
        target = self.t
        if self._repeating:
            source = source.expand(self.shape)
        for dim in self._repeating:  # PyTorch refuses to write a cell twice. On the host the last write stands.
            target, source = target.narrow(dim, -1, 1), source.narrow(dim, -1, 1)
        target.copy_(source, non_blocking=is_async)

    def _remember(self, values: Array) -> None:
        if self.t.is_contiguous():
            self.memory.stays = True
            self.memory.crossed = _Crossed(self.t._version, self.t.storage_offset(), values.reshape(-1))

    def recall(self) -> Array:
        t = self.t
        crossed = getattr(self.memory, "crossed", None)
        if self.size and crossed and crossed.version == t._version and crossed.values.dtype == self.dtype:
            start = t.storage_offset() - crossed.offset
            last = start + sum([(size - 1) * stride for size, stride in zip(self.shape, t.stride())])
            if start >= 0 and last < len(crossed.values):
                return np.ndarray(self.shape, self.dtype, crossed.values, start * self.itemsize, self.strides)
        values = self.fetch()
        self._remember(values)
        return values

    @retrying
    def from_zero(self) -> Any:
        version, indices = self._from_zero
        if version != self.t._version:  # a backward pass is given the same numbers again
            if self.t.dtype is torch.int64 and self.t.is_contiguous():
                indices = DeviceArray(self.t - 1)
            else:
                indices = DeviceArray(self.t.to(torch.int64, copy=True, memory_format=torch.contiguous_format).sub_(1))
            numbers = self.recall()
            # Whatever a device makes of NaN or of a huge number, the host's copy must fail the check.
            indices._remember(np.where(np.abs(numbers) < 2.0**62, numbers, 0).astype(np.int64) - 1)
            self._from_zero, self.memory.stays = (self.t._version, indices), True
        return indices

    def lend(self) -> Any:
        self.memory.stays = True
        return self.t.detach()

    def item(self, *index: Any) -> Any:
        if not index:
            return self.t.item()
        (place,) = index
        if type(place) is not tuple and not -self.size <= place < self.size:
            raise IndexError(place)
        return self.t[place if type(place) is tuple else np.unravel_index(place % self.size, self.shape)].item()

    def tolist(self) -> Any:
        return self.fetch().tolist()

    def tobytes(self) -> bytes:
        return self.fetch().tobytes()

    def __bool__(self) -> bool:
        return bool(self.t.item())

    def __float__(self) -> float:
        return float(self.t.item())

    def __int__(self) -> int:
        return int(self.t.item())

    # Geometry.

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def strides(self) -> Sizes:
        return tuple([stride * self.dtype.itemsize for stride in self.t.stride()])

    @property
    def flags(self) -> SimpleNamespace:
        """`forc` is always true, since PyTorch's products take any layout."""
        return _CONTIGUOUS if self.t.is_contiguous() else _STRIDED

    @property
    def T(self) -> DeviceArray:
        return DeviceArray(self.t.permute(*reversed(range(self.ndim))))

    @property
    def mT(self) -> DeviceArray:
        return DeviceArray(self.t.mT)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[DeviceArray]:
        return map(DeviceArray, self.t.unbind())

    def strided(self, sizes: Sizes, strides: Sizes, offset: int) -> Any:
        return DeviceArray(self.t.as_strided(sizes, strides, self.t.storage_offset() + offset))

    @retrying
    def reshape(self, *shape: Any) -> DeviceArray:
        return self if shape == (self.shape,) else DeviceArray(self.t.reshape(*shape))

    @retrying
    def ravel(self) -> DeviceArray:
        return DeviceArray(self.t.contiguous().view(-1))

    def swapaxes(self, first: int, second: int) -> DeviceArray:
        return DeviceArray(self.t.transpose(first, second))

    def diagonal(self) -> DeviceArray:
        return DeviceArray(self.t.diagonal())

    def view(self, dtype: Any) -> DeviceArray:
        return DeviceArray(self.t.view(TO_TORCH[np.dtype(dtype)]))

    # Elements.

    @retrying
    def __getitem__(self, key: Any) -> DeviceArray:
        return DeviceArray(self.t[_key(key)])

    def __setitem__(self, key: Any, value: Any) -> None:
        if key is ... and type(value) is DeviceArray:
            self._copy(value.t)
        else:
            self._assign(key, operand(value))

    @retrying
    def _assign(self, key: Any, value: Any) -> None:
        if not isinstance(value, torch.Tensor):
            value = BY_NUMPY[self.dtype].cast(value)
        if key is ...:
            self.t.fill_(value)
        elif isinstance(value, torch.Tensor):
            self.t[_key(key)] = value.to(self.t.dtype)
        else:  # PyTorch would make the number a tensor on the host, and copy that over
            self.t[_key(key)] = self.t.new_full((), value)

    def fill(self, value: float) -> None:
        self.t.fill_(value)

    @retrying
    def copy(self) -> DeviceArray:
        return DeviceArray(self.t.clone(memory_format=torch.contiguous_format))

    @retrying
    def astype(self, dtype: Any, copy: bool = True) -> DeviceArray:
        wanted = narrowed(dtype, self.t.dtype)
        return self if wanted is self.t.dtype and not copy else DeviceArray(self.t.to(wanted, copy=True))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return ANSWERS[method](ufunc, *inputs, **options)

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        return ANSWERS[function](*arguments, **options) if function in ANSWERS else self.__array__()

    def sum(self, axis: Any = None, dtype: Any = None, **options: Any) -> Any:
        return np.add.reduce(self, axis, dtype, **options)

    def max(self, axis: Any = None, **options: Any) -> Any:
        return np.maximum.reduce(self, axis, **options)

    def min(self, axis: Any = None, **options: Any) -> Any:
        return np.minimum.reduce(self, axis, **options)

    def all(self) -> bool:
        return bool(self.t.all())

    def any(self) -> bool:
        return bool(self.t.any())

    def argmax(self, axis: int) -> Any:
        return ANSWERS[np.argmax](self, axis)

    def clip(self, low: float, high: float, out: Any = None) -> Any:
        return ANSWERS[np.clip](self, low, high, out)

    def take(self, indices: Any, axis: int | None = None) -> Any:
        return ANSWERS[np.take](self, indices, axis)

    def __hash__(self) -> int:
        return id(self)


def settle(out: Any, result: Any) -> None:
    """Puts a fresh result of the same size and type in `out`, for a kernel that cannot write there itself.

    If `out` is all of its storage, that takes the result's memory, and every view of it follows.
    """
    if out.is_whole and not hasattr(out.memory, "stays") and result.dtype is out.t.dtype and result.is_contiguous():
        fresh = result.untyped_storage()
        if fresh.nbytes() == out.memory.nbytes():
            _swap(out.memory, fresh)
            return
    out.t.copy_(result.reshape(out.shape))
