"""Functions of one element, as `f(out, x, *settings)` and `f_backward(out, gradient, x or y, *settings)`.

`y` is what `f` gave. `out` may be the very array that follows it, as it is for in-place layers.
"""

from typing import Any

import numpy as np

from threpl.core import reductions, sampling
from threpl.core.dtypes import Array
from threpl.core.elementwise import fresh, sigmoid
from threpl.core.errors import TensorError, shape_text
from threpl.core.generator import Generator
from threpl.core.shortcuts import replayed
from threpl.kernels.operands import paired

_BITS: dict[int, np.dtype[Any]] = {2: np.dtype(np.int16), 4: np.dtype(np.int32), 8: np.dtype(np.int64)}
_ONE = {2: 0xF << 10, 4: 0x7F << 23, 8: 0x3FF << 52}  # the bits of 1.0


def _keep(out: Array, values: Array, mask: Array) -> None:
    """`values` where `mask`, and else 0. Multiplying the floats would leave -0 and NaN, and `where` is slow."""
    bits = _BITS[out.itemsize]
    np.multiply(values.view(bits), mask, out.view(bits))


def _above(x: Array, limit: float) -> Array:
    """Integers with every bit set where `x > limit`, and else 0: the sign of a difference, which needs no casts."""
    gap = np.fmax(x, limit)
    signs = np.subtract(limit + 0.0, gap, gap).view(_BITS[x.itemsize])
    return np.right_shift(signs, 8 * x.itemsize - 1, signs)


def _gate(out: Array, gradient: Array, mask: Array) -> None:
    _keep(out, paired(out, gradient, "gradOutput"), mask)


def _apart(out: Array, gradient: Array) -> Array:
    """The gradient, safe from `out` being used as working space."""
    gradient = paired(out, gradient, "gradOutput")
    return gradient.copy() if np.may_share_memory(out, gradient) else gradient


def _chain(out: Array, gradient: Array, slopes: Array) -> None:
    np.multiply(paired(out, gradient, "gradOutput"), slopes, out)


@replayed
def tanh_backward(out: Array, gradient: Array, y: Array) -> None:
    gradient = _apart(out, gradient)
    np.multiply(y, y, out)
    np.subtract(1, out, out)
    np.multiply(out, gradient, out)


@replayed
def sigmoid_backward(out: Array, gradient: Array, y: Array) -> None:
    gradient = _apart(out, gradient)
    np.subtract(1, y, out)
    np.multiply(out, gradient, out)
    np.multiply(out, y, out)


@replayed
def threshold(out: Array, x: Array, limit: float, value: float, in_place: bool) -> None:
    # Torch7 lets NaN through only in place.
    if limit == 0 and value == 0:
        np.add(x.clip(0, np.inf, out) if in_place else np.fmax(x, 0, out=out), 0, out)  # the sum turns -0 into 0
        return
    kept = ~(x <= limit) if in_place else x > limit
    _keep(out, x, kept)
    if value:
        np.copyto(out, value, where=~kept)


@replayed
def threshold_backward(out: Array, gradient: Array, x: Array, limit: float) -> None:
    mask = _above(x, limit)
    np.bitwise_and(paired(out, gradient, "gradOutput").view(mask.dtype), mask, out.view(mask.dtype))


@replayed
def clamp(out: Array, x: Array, low: float, high: float) -> None:
    x.clip(low, high, out)


@replayed
def clamp_backward(out: Array, gradient: Array, x: Array, low: float, high: float) -> None:
    _gate(out, gradient, (x > low) & (x < high))


def _slopes(x: Array, negative: Array | float) -> Array:
    """1 where `x` is positive, and elsewhere `negative`."""
    mask = _above(x, 0)
    positive = np.bitwise_and(mask, _ONE[x.itemsize], mask).view(x.dtype)
    slopes = 1 - positive
    slopes *= negative
    slopes += positive
    return slopes


@replayed
def leaky(out: Array, x: Array, slope: float) -> None:
    if 0 < slope <= 1:
        np.maximum(x, x * slope, out=out)
    else:
        np.multiply(x, _slopes(x, slope), out)


@replayed
def leaky_backward(out: Array, gradient: Array, x: Array, slope: float) -> None:
    _chain(out, gradient, _slopes(x, slope))


def random_leaky(out: Array, x: Array, noise: Array, low: float, high: float, generator: Generator) -> None:
    """Leaves each element's slope in `noise`. Only those that are not positive use up a draw."""
    negative = x <= 0
    noise.fill(1)
    noise[negative] = sampling.uniform(generator, int(np.count_nonzero(negative)), low, high)
    np.multiply(x, noise, out)


def _by_plane(x: Array, weight: Array) -> Array:
    """One weight for all of `x`, or one for each plane, shaped to broadcast."""
    axis = min(x.ndim - 1, 1)
    if weight.size not in (1, x.shape[axis]):
        template = "Wrong number of input planes: expected {}, but the input is {}"
        raise TensorError(template, weight.size, shape_text(x.shape))
    return weight.reshape(-1, *[1] * (x.ndim - axis - 1))


def learned_leaky(out: Array, x: Array, weight: Array) -> None:
    np.multiply(x, _slopes(x, _by_plane(x, weight)), out)


def learned_leaky_backward(out: Array, gradient: Array, x: Array, weight: Array) -> None:
    _chain(out, gradient, _slopes(x, _by_plane(x, weight)))


def learned_leaky_accumulate(total: Array, gradient: Array, x: Array, scale: float) -> None:
    terms = x.clip(-np.inf, 0)
    terms *= paired(x, gradient, "gradOutput")
    planes = _by_plane(x, total).size
    total += scale * terms.reshape(len(x) if x.ndim > 1 else 1, planes, -1).sum((0, 2))


@replayed
def elu(out: Array, x: Array, alpha: float) -> None:
    below = x.clip(-np.inf, 0)  # beside a number, `minimum` takes over twice as long
    np.exp(below, below)  # expm1 is several times slower
    below -= 1
    below *= alpha
    x.clip(0, np.inf, out)
    out += below


@replayed
def elu_backward(out: Array, gradient: Array, y: Array, alpha: float) -> None:
    _chain(out, gradient, _slopes(y, y.clip(-np.inf, 0) + alpha))


def soft_plus(out: Array, x: Array, beta: float, limit: float) -> None:
    scaled = x * beta
    out[...] = np.where(scaled > limit, x, np.log1p(np.exp(scaled)) / beta)


def soft_plus_backward(out: Array, gradient: Array, y: Array, beta: float, limit: float) -> None:
    scaled = y * beta
    _chain(out, gradient, np.where(scaled > limit, 1, -np.expm1(-scaled)))


@replayed
def soft_sign(out: Array, x: Array) -> None:
    np.divide(x, np.abs(x) + 1, out)


@replayed
def soft_sign_backward(out: Array, gradient: Array, x: Array) -> None:
    np.divide(paired(out, gradient, "gradOutput"), np.square(np.abs(x) + 1), out)


@replayed
def log_sigmoid(out: Array, x: Array) -> None:
    np.subtract(np.minimum(x, 0), np.log1p(np.exp(-np.abs(x))), out)


@replayed
def log_sigmoid_backward(out: Array, gradient: Array, x: Array) -> None:
    _chain(out, gradient, fresh(sigmoid, -x))


def hard_shrink(out: Array, x: Array, radius: float) -> None:
    _keep(out, x, np.abs(x) > radius)


def soft_shrink(out: Array, x: Array, radius: float) -> None:
    _keep(out, x - np.copysign(radius, x), np.abs(x) > radius)


def shrink_backward(out: Array, gradient: Array, x: Array, radius: float) -> None:
    _gate(out, gradient, np.abs(x) > radius)


def tanh_shrink(out: Array, x: Array) -> None:
    np.subtract(x, np.tanh(x), out)


def tanh_shrink_backward(out: Array, gradient: Array, x: Array) -> None:
    _chain(out, gradient, np.square(np.tanh(x)))


@replayed
def abs_backward(out: Array, gradient: Array, x: Array) -> None:
    _chain(out, gradient, 1 - 2 * (x < 0).astype(x.dtype))  # the slope at 0 is 1


def power_backward(out: Array, gradient: Array, x: Array, exponent: float) -> None:
    _chain(out, gradient, x ** (exponent - 1))
    out *= exponent


@replayed
def sqrt_backward(out: Array, gradient: Array, y: Array) -> None:
    _keep(out, paired(out, gradient, "gradOutput") / (2 * y), y != 0)


def _halves(x: Array, dim: int) -> list[Array]:
    if x.shape[dim - 1] % 2:
        raise TensorError("Halving dimension must be even, but dimension {} of {} is not", dim, shape_text(x.shape))
    return np.split(x, 2, dim - 1)


def gated(out: Array, x: Array, dim: int) -> None:
    values, gates = _halves(x, dim)
    np.multiply(values, fresh(sigmoid, gates), out)


def gated_backward(out: Array, gradient: Array, x: Array, dim: int) -> None:
    (values, gates), (of_values, of_gates) = _halves(x, dim), _halves(out, dim)
    opening = fresh(sigmoid, gates)
    _chain(of_values, gradient, opening)
    np.multiply(of_values, (1 - opening) * values, of_gates)


def class_axis(x: Array) -> int:
    if x.ndim > 4:
        raise TensorError("1D, 2D, 3D or 4D tensor expected, but the input is {}", shape_text(x.shape))
    return 1 - x.ndim % 2


@replayed
def soft_max(out: Array, x: Array) -> None:
    reductions.softmax(x, class_axis(x), out)


@replayed
def soft_max_backward(out: Array, gradient: Array, y: Array) -> None:
    gradient = _apart(out, gradient)
    np.multiply(gradient, y, out)
    np.subtract(gradient, np.add.reduce(out, class_axis(y), keepdims=True), out)
    np.multiply(out, y, out)


def soft_min(out: Array, x: Array) -> None:
    soft_max(out, np.multiply(x, -1, out))


def soft_min_backward(out: Array, gradient: Array, y: Array) -> None:
    soft_max_backward(out, gradient, y)
    np.multiply(out, -1, out)


@replayed
def log_soft_max(out: Array, x: Array) -> None:
    reductions.log_softmax(x, class_axis(x), out)


@replayed
def log_soft_max_backward(out: Array, gradient: Array, y: Array) -> None:
    gradient = _apart(out, gradient)
    np.exp(y, out)
    np.multiply(out, np.add.reduce(gradient, class_axis(y), keepdims=True), out)
    np.subtract(gradient, out, out)
