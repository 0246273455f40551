"""Elementwise arithmetic with C's answers.

A kernel is called as `kernel(*operands, out)`, like a NumPy ufunc, and many are one. Operands are
arrays or numbers. Any of them may be `out` itself, so a kernel writes `out` only once it has
read them all.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from threpl.core.dtypes import Array, Number, Operand, assign
from threpl.core.errors import TensorError

Kernel: TypeAlias = Callable[..., object]


def _is_float(out: Array) -> bool:
    return out.dtype.kind == "f"


def _check_divisor(divisor: Operand) -> None:
    if not np.all(divisor):
        raise TensorError("integer division by zero")


def copy(x: Array, out: Array) -> None:
    assign(out, x)


def add_scaled(x: Array, scale: Number, y: Array, out: Array) -> None:
    np.add(x, y if scale == 1 else y * scale, out)


def subtract_scaled(x: Array, scale: Number, y: Array, out: Array) -> None:
    np.subtract(x, y if scale == 1 else y * scale, out)


def add_product(x: Array, scale: Number, y: Array, z: Array, out: Array) -> None:
    np.add(x, (y if scale == 1 else y * scale) * z, out)


def add_quotient(x: Array, scale: Number, y: Array, z: Array, out: Array) -> None:
    # C computes with at least an int, so the scaled Byte, Char or Short does not wrap before the division.
    term = np.multiply(y, scale, dtype=out.dtype if out.itemsize >= 4 else np.int32)
    divide(term, z, term)
    np.add(x, term.astype(out.dtype, copy=False), out)


def divide(x: Array, y: Operand, out: Array) -> None:
    if _is_float(out):
        np.divide(x, y, out)
    else:
        _check_divisor(y)
        np.floor_divide(x - np.fmod(x, y), y, out)  # truncates toward zero


def fmod(x: Array, y: Operand, out: Array) -> None:
    if not _is_float(out):
        _check_divisor(y)
    np.fmod(x, y, out)


def remainder(x: Array, y: Operand, out: Array) -> None:
    if _is_float(out):
        # Not np.remainder, which is exact: Torch7 finds 1 % 0.1 to be 0.
        whole = np.floor(x / y).astype(np.float64, copy=False)
        out[...] = x - whole * y
    else:
        _check_divisor(y)
        np.remainder(x, y, out)


def _shifter(scale: np.ufunc, shift: np.ufunc) -> Kernel:
    def kernel(x: Array, bits: Operand, out: Array) -> None:
        if _is_float(out):
            scale(x, np.exp2(bits, dtype=out.dtype), out)
        else:
            # Integers shift as unsigned, in a register of at least 32 bits whose width wraps the count.
            register = np.dtype(f"u{max(out.itemsize, 4)}")
            count = np.bitwise_and(bits, 8 * register.itemsize - 1).astype(register)
            out[...] = shift(x.view(f"u{out.itemsize}").astype(register), count)

    return kernel


shift_left = _shifter(np.multiply, np.left_shift)
shift_right = _shifter(np.divide, np.right_shift)


def bitwise(ufunc: np.ufunc) -> Kernel:
    def kernel(x: Array, y: Operand, out: Array) -> None:
        if _is_float(out):
            raise TensorError("only supported for integer type tensors: use :long() or :int()")
        ufunc(x, y, out)

    return kernel


def comparison(ufunc: np.ufunc) -> Kernel:
    def kernel(x: Array, y: Operand, out: Array) -> None:
        ufunc(x, y, out.view(np.bool_) if out.itemsize == 1 else out)

    return kernel


def _extreme(ignoring_nan: np.ufunc, spreading_nan: np.ufunc) -> Kernel:
    """As in `x > y ? x : y`, a NaN in `x` loses, and one in `y` wins. So does its zero."""

    def kernel(x: Array, y: Operand, out: Array) -> None:
        spreading_nan(ignoring_nan(x, y) if _is_float(out) else x, y, out=out)

    return kernel


maximum, minimum = _extreme(np.fmax, np.maximum), _extreme(np.fmin, np.minimum)


def clamp(x: Array, low: Number, high: Number, out: Array) -> None:
    if low <= high:
        x.clip(low, high, out)
    else:
        out[...] = np.where(x < low, low, np.where(x > high, high, x))


def negate(x: Array, out: Array) -> None:
    """np.negative misreads elements that are 16 bytes apart, when `out` has gaps too."""
    if _is_float(out):
        np.multiply(x, -1, out)
    else:
        np.subtract(0, x, out)


def sign(x: Array, out: Array) -> None:
    """Unlike np.sign, gives 0 for NaN."""
    np.subtract(x > 0, x < 0, out, dtype=out.dtype)


def round_half_away(x: Array, out: Array) -> None:
    whole = np.trunc(x)
    np.add(whole, np.copysign(np.abs(x - whole) >= 0.5, x), out)


def fraction(x: Array, out: Array) -> None:
    np.subtract(x, np.trunc(x), out)


def rsqrt(x: Array, out: Array) -> None:
    np.sqrt(x, out)
    np.divide(1, out, out)


def sigmoid(x: Array, out: Array) -> None:
    negate(x, out)
    np.exp(out, out)
    np.add(out, 1, out)
    np.divide(1, out, out)


def fresh(kernel: Kernel, x: Array) -> Array:
    """The result of a kernel of one operand, in a new array."""
    kernel(x, out := np.empty_like(x, order="C"))
    return out


def tanh(x: Array, out: Array) -> None:
    if out.itemsize < 8 or out.size < 512:
        np.tanh(x, out)
        return
    # C's own way, by expm1. For doubles it takes little more than half the time of NumPy's.
    grown = np.minimum(x, 20)
    np.expm1(np.add(grown, grown, grown), grown)
    np.divide(grown, np.add(grown, 2, out), out)


def lerp(x: Array, y: Array, weight: Number, out: Array) -> None:
    np.add(x, (y - x) * weight, out)


def power(x: Operand, y: Operand, out: Array) -> None:
    """C's `pow`, which works in double whatever the type."""
    assign(out, np.power(x, y, dtype=np.float64))


def power_of_number(x: Array, exponent: Number, out: Array) -> None:
    """Small powers are multiplied out, as in Torch7, which decides their last bit."""
    if exponent == 2:
        np.multiply(x, x, out)
    elif exponent == 3:
        np.multiply(x * x, x, out)
    elif exponent == 0.5:
        np.sqrt(x, out)
    elif exponent == -0.5:
        rsqrt(x, out)
    elif exponent == -1:
        np.divide(1, x, out)
    elif exponent == -2:
        np.divide(1, x * x, out)
    else:
        np.power(x, exponent, out)
