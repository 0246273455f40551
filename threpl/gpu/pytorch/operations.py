"""Overrides for the core: fused arithmetic, reductions, sorting, products and draws."""

from collections.abc import Callable
from typing import Any

import torch

from threpl.core import elementwise, indexing, products, reductions, sampling, sorting
from threpl.core.dtypes import Number, Sizes
from threpl.core.tensor import Tensor
from threpl.core.torch7 import results, shapes
from threpl.gpu.mirrors import Function
from threpl.gpu.pytorch.arrays import DeviceArray, narrowed, operand
from threpl.gpu.pytorch.overrides import Unusual, override, tensor_of
from threpl.gpu.pytorch.shortage import retrying


@override(elementwise.add_scaled)
def _add_scaled(x: Any, scale: Number, y: Any, out: Any) -> None:
    torch.add(x.t, y.t, alpha=scale, out=out.t)


@override(elementwise.subtract_scaled)
def _subtract_scaled(x: Any, scale: Number, y: Any, out: Any) -> None:
    torch.sub(x.t, y.t, alpha=scale, out=out.t)


@override(elementwise.add_product)
def _add_product(x: Any, scale: Number, y: Any, z: Any, out: Any) -> None:
    torch.addcmul(x.t, y.t, z.t, value=scale, out=out.t)


@override(elementwise.add_quotient)
def _add_quotient(x: Any, scale: Number, y: Any, z: Any, out: Any) -> None:
    if out.dtype.kind != "f":
        raise Unusual
    torch.addcdiv(x.t, y.t, z.t, value=scale, out=out.t)


@override(elementwise.power)
def _power(x: Any, y: Any, out: Any) -> None:
    if out.dtype.kind != "f":
        raise Unusual
    torch.pow(operand(x), operand(y), out=out.t)


@override(elementwise.lerp)
def _lerp(x: Any, y: Any, weight: Number, out: Any) -> None:
    torch.lerp(x.t, y.t, weight, out=out.t)


def _unary(kernel: Function) -> Function:
    return lambda x, out: kernel(x.t, out=out.t)


for _name in "sigmoid", "tanh", "rsqrt":
    override(getattr(elementwise, _name))(_unary(getattr(torch, _name)))


@override(reductions.sum_along)
def _sum_along(x: Any, dim: int) -> DeviceArray:
    return DeviceArray(x.t.sum(dim, keepdim=True, dtype=x.t.dtype))


@override(reductions.mean_along)
def _mean_along(x: Any, dim: int) -> DeviceArray:
    if x.dtype.kind != "f":
        raise Unusual
    return DeviceArray(x.t.mean(dim, keepdim=True))


def _running(kernel: Function) -> Function:
    return lambda x, dim: DeviceArray(kernel(x.t, dim, dtype=x.t.dtype))


override(reductions.cumulative_sum)(_running(torch.cumsum))
override(reductions.cumulative_product)(_running(torch.cumprod))


def _wide(x: Any) -> Any:
    """The squares of halves overflow early."""
    return x.t.to(narrowed(float, x.t.dtype))


def _spread(kernel: Function, whole: Function, along: Function) -> None:
    @override(whole)
    def of_whole(x: Any, biased: bool) -> float:
        if x.size < 2:
            raise Unusual
        return kernel(_wide(x), correction=int(not biased)).item()

    @override(along)
    def of_lanes(x: Any, dim: int, biased: bool) -> DeviceArray:
        if x.shape[dim] < 2:  # PyTorch would print a warning
            raise Unusual
        return DeviceArray(kernel(x.t, dim, correction=int(not biased), keepdim=True))


_spread(torch.var, reductions.variance, reductions.variance_along)
_spread(torch.std, reductions.deviation, reductions.deviation_along)


@override(reductions.norm)
def _norm(x: Any, p: float) -> float:
    return torch.linalg.vector_norm(_wide(x), p).item() if x.size else 0.0


@override(reductions.norm_along)
def _norm_along(x: Any, p: float, dim: int) -> DeviceArray:
    return DeviceArray(torch.linalg.vector_norm(x.t, p, dim, keepdim=True))


@override(reductions.distance)
def _distance(x: Any, y: Any, p: float) -> float:
    return _norm(x - y, p)


def _pair(values_and_indices: Any) -> tuple[DeviceArray, DeviceArray]:
    values, indices = values_and_indices
    return DeviceArray(values), DeviceArray(indices)


override(reductions.largest_along)(lambda x, dim: _pair(x.t.max(dim, keepdim=True)))
override(reductions.smallest_along)(lambda x, dim: _pair(x.t.min(dim, keepdim=True)))


@override(sorting.sort)
def _sort(x: Any, dim: int, descending: bool) -> tuple[DeviceArray, DeviceArray]:
    return _pair(x.t.sort(dim=dim, descending=descending, stable=True))


@override(sorting.top)
def _top(x: Any, k: int, dim: int, largest: bool, _in_order: bool) -> tuple[DeviceArray, DeviceArray]:
    if not 0 < k <= x.shape[dim]:
        raise Unusual
    return _pair(x.t.topk(k, dim, largest))


@override(sorting.kth_value)
def _kth_value(x: Any, k: int, dim: int) -> tuple[DeviceArray, DeviceArray]:
    if not 0 < k <= x.shape[dim]:
        raise Unusual
    return _pair([part.t.narrow(dim, k - 1, 1).clone() for part in _sort(x, dim, False)])


@override(sorting.median)
def _median(x: Any, dim: int) -> tuple[DeviceArray, DeviceArray]:
    return _kth_value(x, (x.shape[dim] + 1) // 2, dim)


@override(indexing.nonzero)
def _nonzero(x: Any) -> DeviceArray:
    return DeviceArray(x.t.nonzero())


@override(sampling.uniform)
def _uniform(generator: Any, count: int, low: float = 0, high: float = 1) -> DeviceArray:
    if not low <= high:
        return _uniform(generator, count, high, low)
    return DeviceArray(generator.blank(count).uniform_(low, high, generator=generator.stream))


@override(sampling.normal)
def _normal(generator: Any, count: int, mean: float = 0, deviation: float = 1) -> DeviceArray:
    if not deviation > 0:
        raise Unusual
    return DeviceArray(generator.blank(count).normal_(mean, deviation, generator=generator.stream))


@override(sampling.bernoulli)
def _bernoulli(generator: Any, count: int, p: Any) -> DeviceArray:
    if type(p) is DeviceArray:
        return DeviceArray(generator.blank(count).uniform_(generator=generator.stream) < p.t)
    if not 0 <= p <= 1:
        raise Unusual
    return DeviceArray(generator.blank(count).bernoulli_(p, generator=generator.stream))


def _matrix_vector(a: Sizes, b: Sizes) -> Sizes | None:
    return a[:1] if len(a) == 2 and a[1:] == b else None


def _matrix_matrix(a: Sizes, b: Sizes) -> Sizes | None:
    return (a[0], b[1]) if len(a) == len(b) == 2 and a[1] == b[0] else None


def _outer(a: Sizes, b: Sizes) -> Sizes | None:
    return a + b if len(a) == len(b) == 1 else None


def _batched(a: Sizes, b: Sizes) -> Sizes | None:
    return (*a[:2], b[2]) if len(a) == len(b) == 3 and a[::2] == b[:2] else None


# For each product: the sizes of its result, if the factors fit, and PyTorch's `beta * base + alpha * product`.
_PRODUCTS: dict[Function, tuple[Callable[[Sizes, Sizes], Sizes | None], Function]] = {
    products.matrix_vector: (_matrix_vector, torch.addmv),
    products.matrix_matrix: (_matrix_matrix, torch.addmm),
    products.outer: (_outer, torch.addr),
    products.batched: (_batched, torch.baddbmm),
}


def product_in_place(run: Function, general: Function) -> Function:
    """A form that gives a product, made to write straight into its result. `general` does whatever is unusual."""
    adapt, function, _ = getattr(run, "adapted", (None, None, None))
    if function not in _PRODUCTS:
        return general
    sizes_of, kernel = _PRODUCTS[function]
    kernel = retrying(kernel)

    def is_ordinary(out: Tensor, base: Tensor, a: Tensor, b: Tensor) -> bool:
        if not (out.dtype.is_float and a.count and b.count and out.sizes == base.sizes == sizes_of(a.sizes, b.sizes)):
            return False
        is_apart = out.storage is not a.storage and out.storage is not b.storage
        return is_apart and 0 not in out.strides and (base.storage is not out.storage or base.same_view(out))

    def added(out: Tensor, beta: Number, base: Tensor, alpha: Number, a: Tensor, b: Tensor) -> Tensor:
        if not is_ordinary(out, base, a, b):
            return general(out, beta, base, alpha, a, b)
        operands = tensor_of(base.array), tensor_of(a.array), tensor_of(b.array)
        kernel(*operands, beta=beta, alpha=alpha, out=tensor_of(out.array))
        return out

    def plain(out: Tensor, a: Tensor, b: Tensor) -> Tensor:
        if out is shapes.OMITTED[out.dtype] or not is_ordinary(out, out, a, b):
            return general(out, a, b)
        return added(out, 0, out, 1, a, b)

    return added if adapt is results.added_product else plain
