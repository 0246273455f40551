"""Overrides for the layers that pool, pad and rescale planes."""

import functools
from math import prod
from typing import Any, NamedTuple

import torch
from torch.nn import functional

from threpl.core.dtypes import Sizes
from threpl.gpu.pytorch.arrays import settle
from threpl.gpu.pytorch.overrides import Unusual, override
from threpl.kernels import padding, pooling, rescaling, uneven_pooling

aten = torch.ops.aten


class _Pool(NamedTuple):
    """A window of two or three axes, as PyTorch takes it."""

    taps: Sizes
    strides: Sizes
    pads: Sizes
    dilations: Sizes
    rounds_up: bool


def _count(size: int, taps: int, stride: int, pad: int, dilation: int, rounds_up: bool) -> int:
    count = (size + 2 * pad - (taps - 1) * dilation - 1 + rounds_up * (stride - 1)) // stride + 1
    return count - (rounds_up and (count - 1) * stride >= size + pad)


@functools.lru_cache(256)
def _pool(geometry: Sizes, sizes: Sizes, counts: Sizes) -> _Pool:
    """With the rounding that gives these counts."""
    rank = len(geometry) // 4
    if rank == 1:
        return _pool((1, 1, 0, 1, *geometry), (1, sizes[-1]), (1, counts[-1]))
    taps, strides, pads, dilations = (geometry[i::4] for i in range(4))
    for rounds_up in False, True:
        found = tuple([_count(*axis, rounds_up) for axis in zip(sizes[-rank:], taps, strides, pads, dilations)])
        if found == counts[-rank:] and min(pads) >= 0:
            return _Pool(taps, strides, pads, dilations, rounds_up)
    raise Unusual


def _batch(x: Any, rank: int) -> Any:
    """`batch x planes x ...`, with two axes at least in a plane."""
    if rank == 1:
        return x.t.reshape(1, -1, 1, x.shape[-1])
    return x.t if len(x.shape) == rank + 2 else x.t.reshape(1, -1, *x.shape[-rank:])


def _keep_maxima(y: Any, indices: Any, found: tuple[Any, Any], cells: int) -> None:
    """Notes that the indices fit planes of so many cells, so that going back need not wait to check them."""
    settle(y, found[0])
    settle(indices, found[1].add_(1))
    indices.memory.pooled = indices.t._version, cells


@override(pooling.maximum)
def _maximum(x: Any, y: Any, indices: Any, *geometry: int) -> None:
    rank, pool = len(geometry) // 4, _pool(geometry, x.shape, y.shape)
    kernel = torch._C._nn.max_pool3d_with_indices if rank == 3 else torch._C._nn.max_pool2d_with_indices
    _keep_maxima(y, indices, kernel(_batch(x, rank), *pool), prod(x.shape[-rank:]))


@override(uneven_pooling.adaptive)
def _adaptive(x: Any, y: Any, indices: Any) -> None:
    found = torch._C._nn.adaptive_max_pool2d(_batch(x, 2), y.shape[-2:])
    _keep_maxima(y, indices, found, prod(x.shape[-2:]))


def _cells(x: Any, indices: Any, rank: int) -> Any:
    """The indices from 0, with a row for each plane."""
    version, cells = getattr(indices.memory, "pooled", (None, 0))
    if version != indices.t._version or cells > prod(x.shape[-rank:]):
        known = indices.recall()
        if known.min() < 1 or known.max() > prod(x.shape[-rank:]):
            raise Unusual
    return indices.t.reshape(-1, prod(indices.shape[-rank:])) - 1


@override(pooling.route)
def _route(_layer: str, x: Any, y: Any, indices: Any, rank: int, add: bool) -> None:
    cells = _cells(x, indices, rank)
    result = x.t.new_zeros(len(cells), prod(x.shape[-rank:]))
    settle(x, (result.scatter_add_ if add else result.scatter_)(1, cells, y.t.reshape(cells.shape)))


@override(pooling.pick)
def _pick(_layer: str, x: Any, y: Any, indices: Any, rank: int) -> None:
    cells = _cells(x, indices, rank)
    settle(y, x.t.reshape(len(cells), -1).gather(1, cells))


def _averaging(x: Any, y: Any, divide: bool, count_pad: bool, geometry: Sizes) -> tuple[Any, ...]:
    pool = _pool(geometry, x.shape, y.shape)
    return pool.taps, pool.strides, pool.pads, pool.rounds_up, count_pad, None if divide else 1


@override(pooling.total)
def _total(x: Any, y: Any, divide: bool, count_pad: bool, *geometry: int) -> None:
    rank = len(geometry) // 4
    kernel = functional.avg_pool3d if rank == 3 else functional.avg_pool2d
    settle(y, kernel(_batch(x, rank), *_averaging(x, y, divide, count_pad, geometry)))


@override(pooling.spread)
def _spread(x: Any, y: Any, divide: bool, count_pad: bool, *geometry: int) -> None:
    rank = len(geometry) // 4
    kernel = aten.avg_pool3d_backward.default if rank == 3 else aten.avg_pool2d_backward.default
    settle(x, kernel(_batch(y, rank), _batch(x, rank), *_averaging(x, y, divide, count_pad, geometry)))


def _margins(margins: Sizes) -> list[int]:
    """PyTorch has the last axis first."""
    return [margin for i in reversed(range(0, len(margins), 2)) for margin in margins[i : i + 2]]


@override(padding.forward)
def _pad(x: Any, y: Any, mode: str, *margins: int) -> None:
    rank = len(margins) // 2
    kernel = torch.constant_pad_nd if mode == "zero" else getattr(torch._C._nn, f"{mode}_pad{max(rank, 2)}d")
    settle(y, kernel(_batch(x, rank), _margins(margins)))


@override(padding.backward)
def _pad_backward(grad_x: Any, grad_y: Any, mode: str, *margins: int) -> None:
    if mode == "zero":
        return _pad(grad_y, grad_x, mode, *[-margin for margin in margins])
    rank = len(margins) // 2
    kernel = getattr(aten, f"{mode}_pad{max(rank, 2)}d_backward").default
    settle(grad_x, kernel(_batch(grad_y, rank), _batch(grad_x, rank), _margins(margins)))


def _rescale(rank: int, x: Any, y: Any, method: str, backward: bool) -> None:
    source, target = _batch(x, rank), _batch(y, rank)
    if method == "average" and backward:
        result = getattr(aten, f"_adaptive_avg_pool{rank}d_backward").default(source, target)
    elif method == "average":
        result = getattr(aten, f"_adaptive_avg_pool{rank}d").default(source, y.shape[-rank:])
    else:
        name = "upsample_trilinear3d" if rank == 3 else "upsample_bilinear2d"
        if backward:
            result = getattr(aten, f"{name}_backward").default(source, x.shape[-rank:], target.shape, True)
        else:
            result = getattr(aten, name).default(source, y.shape[-rank:], True)
    settle(y, result)


override(rescaling.rescale)(functools.partial(_rescale, 2))
override(rescaling.rescale_volumes)(functools.partial(_rescale, 3))
