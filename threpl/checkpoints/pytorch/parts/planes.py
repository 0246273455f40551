"""Layers on images and sequences."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class AlsoUnbatched(nn.Module):
    """Has a layer for batches of images take a single image too."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.unsqueeze(0)).squeeze(0) if x.dim() == 3 else super().forward(x)


class Upsample(AlsoUnbatched, nn.Upsample):
    pass


class Dropout2d(AlsoUnbatched, nn.Dropout2d):
    pass


class Inception(AlsoUnbatched, nn.Sequential):
    pass


class LocalResponseNorm(nn.LocalResponseNorm):
    """It also takes a single image. A window of even size reaches further up, where PyTorch's reaches down."""

    def forward(self, x: Tensor) -> Tensor:
        batch = x.reshape(-1, *x.shape[-3:])
        return (super().forward(batch) if self.size % 2 else super().forward(batch.flip(1)).flip(1)).reshape_as(x)


class BatchNorm1d(nn.BatchNorm1d):
    """A single sample becomes a batch of one."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.unsqueeze(0) if x.dim() == 1 else x)


class BatchNorm2d(nn.BatchNorm2d):
    """A single sample becomes a batch of one."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.unsqueeze(0) if x.dim() == 3 else x)


class BatchNorm3d(nn.BatchNorm3d):
    """A single sample becomes a batch of one."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.unsqueeze(0) if x.dim() == 4 else x)


class TimeFirst(nn.Module):
    """Has a layer take time before features."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.transpose(-1, -2)).transpose(-1, -2).contiguous()


class TemporalConvolution(TimeFirst, nn.Conv1d):
    pass


class TemporalMaxPooling(TimeFirst, nn.MaxPool1d):
    pass


class ConvolutionMap(nn.Module):
    """Each kernel connects one input plane to one output plane, as its row of `connections` says."""

    def __init__(self, inputs: int, outputs: int, sizes: Sequence[int], stride: Any = 1, is_full: bool = False) -> None:
        super().__init__()
        self.inputs, self.outputs, self.stride, self.is_full = inputs, outputs, stride, is_full
        self.weight, self.bias = nn.Parameter(torch.zeros(sizes)), nn.Parameter(torch.zeros(outputs))
        self.register_buffer("connections", torch.zeros(sizes[0], 2, dtype=torch.long))

    def forward(self, x: Tensor) -> Tensor:
        dense = self.weight.new_zeros(self.inputs, self.outputs, *self.weight.shape[1:])
        dense = dense.index_put(self.connections.unbind(1), self.weight, accumulate=True)
        x = x.narrow(-3, 0, self.inputs)
        if self.is_full:
            return F.conv_transpose2d(x, dense, self.bias, self.stride)
        return F.conv2d(x, dense.transpose(0, 1), self.bias, self.stride)


class SubSampling(nn.AvgPool2d):
    """The sum of each window, with a weight and a bias for each plane."""

    def __init__(self, planes: int, kernel_size: Any, stride: Any) -> None:
        super().__init__(kernel_size, stride, divisor_override=1)
        self.weight, self.bias = nn.Parameter(torch.zeros(planes)), nn.Parameter(torch.zeros(planes))

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x) * self.weight[:, None, None] + self.bias[:, None, None]


class UnpooledMaxPool2d(nn.MaxPool2d):
    """Remembers where its maxima were."""

    def forward(self, x: Tensor) -> Tensor:
        settings = self.kernel_size, self.stride, self.padding, self.dilation, self.ceil_mode
        (y, self.indices), self.sizes = F.max_pool2d(x, *settings, return_indices=True), x.shape[-2:]
        return y


class MaxUnpool2d(nn.Module):
    """Puts each value where its pooling found the maximum."""

    poolings: list[UnpooledMaxPool2d]  # a list of one, which PyTorch does not take for a part of this module

    def forward(self, x: Tensor) -> Tensor:
        (pooling,) = self.poolings
        planes = x.new_zeros(*x.shape[:-2], prod(pooling.sizes))
        return planes.scatter(-1, pooling.indices.flatten(-2), x.flatten(-2)).unflatten(-1, pooling.sizes)


class SubtractiveNormalization(nn.Module):
    """Subtracts the weighted mean of each pixel's neighbourhood in all planes."""

    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self.register_buffer("kernel", torch.zeros(height, width))

    def around(self, x: Tensor) -> Tensor:
        return F.conv2d(x.sum(-3, keepdim=True), self.kernel[None, None], padding=[n // 2 for n in self.kernel.shape])

    def forward(self, x: Tensor) -> Tensor:
        return x - self.around(x) / self.around(torch.ones_like(x))


def root(x: Tensor) -> Tensor:
    """The square root, with a gradient of 0 at 0."""
    return x.masked_fill(x == 0, 1).sqrt().masked_fill(x == 0, 0)


class DivisiveNormalization(SubtractiveNormalization):
    """Divides by the neighbourhood's weighted root mean square, or by `value` where that is not above `threshold`."""

    def __init__(self, height: int, width: int, threshold: float, value: float) -> None:
        super().__init__(height, width)
        self.threshold, self.value = threshold, value

    def forward(self, x: Tensor) -> Tensor:
        deviations = root(self.around(x.square())) / self.around(torch.ones_like(x))
        return x / F.threshold(deviations, self.threshold, self.value)


class Recurrent(nn.Module):
    """Gives only the outputs. It takes x, [h0, x] or [c0, h0, x]. If it `remembers`, each call carries on the last."""

    def __init__(self, *sizes: int, remembers: bool = False, has_one_bias: bool = False, **settings: Any) -> None:
        super().__init__(*sizes, **settings)
        if has_one_bias:  # PyTorch's second one stays zero, or their sum would learn twice as fast
            self.bias_hh_l0.requires_grad_(False)
        self.remembers = remembers
        self.reset_states()

    def reset_states(self) -> None:
        self.states: list[Tensor] = []

    def forward(self, inputs: Any) -> Tensor:
        *given, x = inputs if type(inputs) in (list, tuple) else [inputs]
        count = 2 if isinstance(self, nn.LSTM) else 1
        states = [state.unsqueeze(0) for state in reversed(given)] + self.states[len(given) :]
        states += [torch.zeros_like(state) for state in states[: count - len(states)]]
        y, last = super().forward(x, (tuple(states) if count == 2 else states[0]) if states else None)
        if self.remembers:
            self.states = [state.detach() for state in (last if count == 2 else [last])]
        return y


class RNN(Recurrent, nn.RNN):
    pass


class LSTM(Recurrent, nn.LSTM):
    pass


class GRU(Recurrent, nn.GRU):
    pass


class LanguageModel(nn.Sequential):
    def reset_states(self) -> None:
        for layer in self:
            if isinstance(layer, Recurrent):
                layer.reset_states()
