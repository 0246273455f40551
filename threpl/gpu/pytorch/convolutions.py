"""Overrides for the dense and the planewise convolutions."""

import functools
from typing import Any

import torch

from threpl.core.dtypes import Sizes
from threpl.gpu.pytorch.arrays import DeviceArray, settle
from threpl.gpu.pytorch.overrides import Unusual, override, tensor_of
from threpl.kernels import convolution
from threpl.kernels.convolution import planewise

_backward = torch.ops.aten.convolution_backward.default


@functools.lru_cache(256)
def _window(geometry: Sizes) -> tuple[Sizes, Sizes, Sizes, Sizes, Sizes]:
    """The taps, and then PyTorch's stride, padding, dilation and output padding."""
    taps, strides, pads, dilations = (geometry[i::4] for i in range(4))
    if min(pads) < 0:
        raise Unusual
    return taps, strides, pads, dilations, (0,) * len(taps)


def _operands(x: Any, y: Any, weight: Any, groups: int, taps: Sizes) -> tuple[Any, Any, Any]:
    """As batches, and with the weight in its full shape."""
    is_batch = len(x.shape) == len(taps) + 2
    shape = (y.shape[is_batch], x.shape[is_batch] // groups, *taps)
    kernels = weight.t if weight.shape == shape else weight.t.reshape(shape)
    return (x.t, y.t, kernels) if is_batch else (x.t[None], y.t[None], kernels)


@override(convolution.forward)
def _forward(x: Any, y: Any, weight: Any, bias: Any, groups: int, *geometry: int) -> None:
    taps, strides, pads, dilations, zeros = _window(geometry)
    source, _, kernels = _operands(x, y, weight, groups, taps)
    settle(y, torch.convolution(source, kernels, tensor_of(bias), strides, pads, dilations, False, zeros, groups))


@override(convolution.transposed)
def _transposed(x: Any, y: Any, weight: Any, bias: Any, groups: int, *geometry: int) -> None:
    taps, strides, pads, dilations, zeros = _window(geometry)
    target, source, kernels = _operands(x, y, weight, groups, taps)
    wanted = True, False, False
    result = _backward(source, target, kernels, None, strides, pads, dilations, False, zeros, groups, wanted)[0]
    if bias is not None:
        result.add_(bias.t.view(-1, *[1] * len(taps)))
    settle(x, result)


@override(convolution.accumulate)
def _accumulate(
    x: Any, y: Any, grad_weight: Any, grad_bias: Any, full: bool, scale: float, groups: int, *geometry: int
) -> None:
    taps, strides, pads, dilations, zeros = _window(geometry)
    wide, narrow, kernels = _operands(x, y, grad_weight, groups, taps)
    wanted = False, True, grad_bias is not None and not full
    _, of_weight, of_bias = _backward(
        narrow, wide, kernels, kernels.shape[:1], strides, pads, dilations, False, zeros, groups, wanted
    )
    if grad_bias is not None:
        of_bias = wide.sum((0, *range(2, wide.ndim))) if full else of_bias
        grad_bias.t.add_(of_bias, alpha=scale)
    grad_weight.t.add_(of_weight if kernels is grad_weight.t else of_weight.reshape(grad_weight.shape), alpha=scale)


def _by_plane(parameter: Any, copies: int, planes: int) -> Any:
    """A planewise weight or bias, with each plane's copies together."""
    return parameter.t.reshape(copies, planes, -1).transpose(0, 1)


def _grouped(x: Any, weight: Any, geometry: Sizes) -> tuple[int, DeviceArray]:
    planes = x.shape[-1 - len(geometry) // 4]
    return planes, DeviceArray(_by_plane(weight, len(weight), planes))


@override(planewise.forward)
def _planewise_forward(x: Any, y: Any, weight: Any, bias: Any, _groups: int, *geometry: int) -> None:
    planes, kernels = _grouped(x, weight, geometry)
    biases = None if bias is None else DeviceArray(_by_plane(bias, len(weight), planes).reshape(-1))
    _forward(x, y, kernels, biases, planes, *geometry)


@override(planewise.transposed)
def _planewise_transposed(x: Any, y: Any, weight: Any, _bias: None, _groups: int, *geometry: int) -> None:
    planes, kernels = _grouped(x, weight, geometry)
    _transposed(x, y, kernels, None, planes, *geometry)


@override(planewise.accumulate)
def _planewise_accumulate(
    x: Any, y: Any, grad_weight: Any, grad_bias: Any, full: bool, scale: float, _groups: int, *geometry: int
) -> None:
    planes, kernels = _grouped(x, grad_weight, geometry)
    of_weight = DeviceArray(kernels.t.new_zeros(kernels.shape))
    of_bias = None if grad_bias is None else DeviceArray(kernels.t.new_zeros(grad_bias.size))
    _accumulate(x, y, of_weight, of_bias, full, scale, planes, *geometry)
    grad_weight.t.add_(of_weight.t.transpose(0, 1).reshape(grad_weight.shape))
    if of_bias is not None:
        grad_bias.t.add_(of_bias.t.view(planes, -1).T.reshape(-1))
