"""Element types, and C's rules for converting between them."""

import functools
import math
from typing import Annotated, Any, TypeAlias

import numpy as np

from threpl.core.memory import GPU, HOST, Memory

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
# Class numbers or indices, which may be on the host when the other operands are on the device, or the reverse.
Labels: TypeAlias = Annotated[Array, "in any memory"]
Sizes: TypeAlias = tuple[int, ...]
Number: TypeAlias = int | float
Operand: TypeAlias = Array | Number


_DECLARED: list["DType"] = []


class DType:
    """One element type. `name` is Torch7's word for it, as in `torch.<name>Tensor`.

    `accumulator` is the wide type in which its elements are summed, and `memory` says where they lie.
    """

    __slots__ = (
        "accumulator",
        "c_type",
        "has_arithmetic",
        "high",
        "is_float",
        "itemsize",
        "low",
        "memory",
        "name",
        "numpy",
    )

    def __init__(
        self,
        name: str,
        numpy: str,
        c_type: str,
        accumulator: "DType | None",
        memory: Memory = HOST,
        has_arithmetic: bool = True,
    ) -> None:
        self.name = name
        self.numpy = np.dtype(numpy)
        self.c_type = c_type
        self.accumulator = accumulator or self
        self.memory = memory
        self.has_arithmetic = has_arithmetic
        self.itemsize = self.numpy.itemsize
        self.is_float = self.numpy.kind == "f"
        span = 1 << 8 * self.itemsize
        self.low = -span // 2 if self.numpy.kind == "i" else 0
        self.high = self.low + span - 1
        _DECLARED.append(self)

    def __repr__(self) -> str:
        return self.name

    @property
    def method(self) -> str:
        """The tensor method that converts to this type."""
        return self.name[0].lower() + self.name[1:]

    def within(self, memory: Memory) -> "DType":
        """The type with these elements, in that memory."""
        return _twin(self.numpy, memory)

    def cast(self, value: Number) -> Number:
        """`value` as an element of this type holds it: rounded, or truncated and wrapped."""
        if self.is_float and self.itemsize == 8:
            return float(value)
        if self.is_float:
            return float(self.numpy.type(np.float32(value)))
        if self is BOOL:
            return bool(value)
        if self.low <= value <= self.high:
            return int(value)
        # C leaves this undefined. On x86, where Torch7 ran, a number that does not fit the
        # conversion's register (64 bits for Long, else 32) becomes that register's minimum.
        limit = 1 << (63 if self.itemsize == 8 else 31)
        whole = int(value) if math.isfinite(value) and -limit - 1 < value < limit else -limit
        return (whole - self.low) % (self.high - self.low + 1) + self.low


@functools.cache
def _twin(numpy: np.dtype[Any], memory: Memory) -> DType:
    return next(dtype for dtype in _DECLARED if dtype.numpy == numpy and dtype.memory is memory)


LONG = DType("Long", "int64", "int64_t", None)
BYTE = DType("Byte", "uint8", "unsigned char", LONG)
CHAR = DType("Char", "int8", "signed char", LONG)
SHORT = DType("Short", "int16", "short", LONG)
INT = DType("Int", "int32", "int", LONG)
DOUBLE = DType("Double", "float64", "double", None)
HALF = DType("Half", "float16", "uint16_t", DOUBLE, has_arithmetic=False)
FLOAT = DType("Float", "float32", "float", DOUBLE)

CUDA_LONG = DType("CudaLong", "int64", "int64_t", None, GPU)
CUDA_BYTE = DType("CudaByte", "uint8", "unsigned char", CUDA_LONG, GPU)
CUDA_CHAR = DType("CudaChar", "int8", "signed char", CUDA_LONG, GPU)
CUDA_SHORT = DType("CudaShort", "int16", "short", CUDA_LONG, GPU)
CUDA_INT = DType("CudaInt", "int32", "int", CUDA_LONG, GPU)
CUDA_DOUBLE = DType("CudaDouble", "float64", "double", None, GPU)
CUDA_HALF = DType("CudaHalf", "float16", "uint16_t", CUDA_DOUBLE, GPU)
CUDA = DType("Cuda", "float32", "float", CUDA_DOUBLE, GPU)

# Lua has classes for every type above, and knows each by its place here, from 1.
TORCH7_TYPES = tuple(sorted(_DECLARED, key=lambda dtype: (dtype.memory is not HOST, dtype.is_float, dtype.itemsize)))
BOOL = DType("Bool", "bool", "bool", LONG)

BY_NAME = {dtype.name: dtype for dtype in TORCH7_TYPES}
BY_NUMPY = {dtype.numpy: dtype for dtype in (*TORCH7_TYPES, BOOL) if dtype.memory is HOST}


with np.errstate(invalid="ignore"):
    # ARM64 converts NaN to 0, and a float that is too large to the nearest integer, which NumPy may then narrow.
    _SATURATES = np.array([np.inf]).astype(np.int32)[0] > 0


def _truncated(values: Array, register: DType) -> Array:
    """Floats as Ints or Longs, by the rule of `DType.cast`."""
    whole = values.astype(register.numpy)
    if _SATURATES and isinstance(values, np.ndarray | np.generic):  # a replayed kernel converts by Lua's own loop
        return np.where(np.abs(values) < np.float64(-register.low), whole, register.low)
    return whole


def assign(out: Array, values: Array) -> None:
    """Copy `values` into `out`, converting as C does on x86-64."""
    if out.dtype != values.dtype:
        if out.dtype == HALF.numpy:
            values = values.astype(np.float32, copy=False)
        elif values.dtype.kind == "f" and out.dtype.kind in "iu" and out.itemsize < 4:
            values = _truncated(values, INT)  # and then negative and large numbers wrap
        elif values.dtype.kind == "f" and out.dtype.kind == "i" and _SATURATES:
            values = _truncated(values, LONG if out.itemsize == 8 else INT)
    out[...] = values


def convert(values: Array, dtype: np.dtype[Any]) -> Array:
    """`values` in the given type: themselves if they have it, else a row-major copy."""
    if values.dtype == dtype:
        return values
    out = np.empty_like(values, dtype, order="C", subok=False)
    assign(out, values)
    return out


def accumulator(values: Array) -> np.dtype[Any]:
    """The wide type in which these values are summed."""
    return BY_NUMPY[values.dtype].accumulator.numpy
