"""Sliding windows over the last axes of an array, for convolution and pooling of any rank.

The layers check shapes and size the results, so the number of windows is always read from an array.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from types import EllipsisType
from typing import NamedTuple

from threpl.core.dtypes import Array, Sizes
from threpl.core.strides import strided
from threpl.kernels.buffers import move

Region = tuple[EllipsisType | slice, ...]


class Axis(NamedTuple):
    """How a window moves along one axis. It has `taps` cells, and first starts `pad` before the data."""

    taps: int
    stride: int
    pad: int
    dilation: int

    @property
    def reach(self) -> int:
        return (self.taps - 1) * self.dilation + 1

    def span(self, count: int) -> int:
        """The cells from the start of the first window to the end of the last."""
        return (count - 1) * self.stride + self.reach


Window = tuple[Axis, ...]


@lru_cache(256)
def parse(geometry: Sizes) -> Window:
    """Lua passes a window as the four numbers of each axis in turn."""
    return tuple([Axis(*geometry[i : i + 4]) for i in range(0, len(geometry), 4)])


@lru_cache(256)
def kernel_of(window: Window) -> Sizes:
    return tuple([axis.taps for axis in window])


@lru_cache(256)
def spans(window: Window, counts: Sizes) -> Sizes:
    return tuple([axis.span(count) for axis, count in zip(window, counts)])


@lru_cache(256)
def starting_at(window: Window, row: int) -> Window:
    """The same window, without its first `row` positions along the first axis."""
    taps, stride, pad, dilation = window[0]
    return (Axis(taps, stride, pad - row * stride, dilation), *window[1:])


def _common(pads: Sequence[int], sizes: Sizes, padded_sizes: Sizes) -> tuple[Region, Region]:
    """Where data and its padded form meet, as a region of each."""
    inner, outer = [], []
    for pad, size, padded_size in zip(pads, sizes, padded_sizes):
        start = max(-pad, 0)
        stop = max(min(size, padded_size - pad), start)
        inner.append(slice(start, stop))
        outer.append(slice(start + pad, stop + pad))
    return (..., *inner), (..., *outer)


def embed(x: Array, pads: Sequence[int], out: Array, fill: float = 0) -> Array:
    """Copies `x` into `out`, shifted by `pads` along the last axes. It is cropped or surrounded to fit."""
    rank = len(pads)
    inner, outer = _common(pads, x.shape[-rank:], out.shape[-rank:])
    target = out[outer]
    if target.shape != out.shape:
        out[...] = fill
    move(x[inner], target)
    return out


def pads_of(window: Window) -> list[int]:
    return [axis.pad for axis in window]


def unpadded(x: Array, window: Window, counts: Sizes) -> Array | None:
    """The part of `x` that the windows cover, unless they reach outside it."""
    region: Region = (...,)
    for axis, size, span in zip(window, x.shape[-len(window) :], spans(window, counts)):
        if axis.pad > 0 or span - axis.pad > size:
            return None
        region += (slice(-axis.pad, span - axis.pad),)
    return x[region]


def unfold(padded: Array, window: Window, counts: Sizes) -> Array:
    """A view in which the last axes become the window's taps, and then its positions."""
    rank = len(window)
    steps = padded.strides[-rank:]
    taps = [step * axis.dilation for step, axis in zip(steps, window)]
    moves = [step * axis.stride for step, axis in zip(steps, window)]
    shape = (*padded.shape[:-rank], *kernel_of(window), *counts)
    return strided(padded, shape, (*padded.strides[:-rank], *taps, *moves))


@lru_cache(64)
def tap_regions(window: Window, counts: Sizes) -> list[Region]:
    """For each tap in row-major order, the cells of the padded data that it visits."""
    along = [
        [
            slice(start, start + (count - 1) * axis.stride + 1, axis.stride)
            for start in range(0, axis.reach, axis.dilation)
        ]
        for axis, count in zip(window, counts)
    ]
    return [(..., *region) for region in product(*along)]
