"""Arrays as tensors that Torch7 can have: none is 0-d, boolean, or of a size like 0x3."""

from typing import Any

import numpy as np

from threpl.core import exchange
from threpl.core.dtypes import BOOL, BY_NUMPY, Array
from threpl.core.errors import TensorError
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes

_WIDER = {"uint16": np.int32, "uint32": np.int64, "uint64": np.int64}


def is_plain(value: object) -> bool:
    """Whether a tensor can say all that this object does. A masked array, for one, is more than its numbers."""
    if type(value) not in (np.ndarray, np.memmap) or not isinstance(value, np.ndarray):
        return False
    return value.dtype.kind in "biuf" and value.dtype.newbyteorder("=") in BY_NUMPY


def is_exporter(value: object) -> bool:
    """Whether this is another library's tensor."""
    return hasattr(type(value), "__dlpack__") and not isinstance(value, np.ndarray)


def exported(value: Any) -> Array:
    """The array on another library's tensor. Lua has no use for PyTorch's record of gradients."""
    if is_exporter(value):
        value = value.detach() if getattr(value, "requires_grad", False) else value
        # Before NumPy 2.1, and from older exporters, DLPack gives only read-only arrays.
        return np.asarray(value) if hasattr(value, "__array__") else np.from_dlpack(value)
    return np.asarray(value)


def widened(array: Array) -> Array:
    """Torch7's only unsigned type is Byte."""
    wider = _WIDER.get(array.dtype.name)
    if wider and array.itemsize == 8 and array.size and array.max() >= 2**63:
        raise TensorError("the value {} is too large for a LongTensor", int(array.max()))
    return array.astype(wider) if wider else array


def _is_borrowed(array: Array) -> bool:
    """C and Fortran code lends callbacks such arrays, and frees their memory when it likes."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array.base is None and not array.flags.owndata


def tensor_on(array: Array) -> Tensor:
    """On the array's memory where that is safe, else on a copy."""
    array = np.atleast_1d(widened(array))
    if array.dtype == BOOL.numpy:
        array = array.view(np.uint8)
    if not array.size:
        return shapes.empty(exchange.dtype_of(array))
    return exchange.from_array(array.copy() if _is_borrowed(array) else array)


def for_lua(x: Tensor) -> Tensor:
    return x if x.count and x.sizes and x.dtype is not BOOL else tensor_on(exchange.to_array(x))


def host_twin(x: Tensor) -> Tensor:
    """Under --cpu-as-gpu, a tensor of the host on the memory of a Cuda tensor."""
    return exchange.from_array(exchange.to_array(x))


def lent(x: Tensor) -> Any:
    """PyTorch's tensor on the memory of a Cuda tensor."""
    x.storage.shared = True
    return x.array.lend()  # type: ignore[attr-defined]
