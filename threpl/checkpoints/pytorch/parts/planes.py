"""Layers on images and sequences."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, prod
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def root(x: Tensor, degree: float = 2) -> Tensor:
    """With a gradient of 0 at 0."""
    return x.masked_fill(x == 0, 1).pow(1 / degree).masked_fill(x == 0, 0)


class AlsoUnbatched(nn.Module):
    """Has a layer for batches of images take a single image too."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.unsqueeze(0)).squeeze(0) if x.dim() == 3 else super().forward(x)


class Upsample(AlsoUnbatched, nn.Upsample):
    pass


class Interpolation(nn.Upsample):
    """Linear, with the corners aligned, for a batch of images or of volumes."""

    def forward(self, x: Tensor) -> Tensor:
        size, mode = self.size and self.size[2 - x.dim() :], "bilinear" if x.dim() == 4 else "trilinear"
        return F.interpolate(x, size, self.scale_factor, mode, align_corners=True)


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


class ConvolutionLocal(nn.Module):
    """Each cell of the output has kernels of its own. `sizes` are its height and width, then a Conv2d weight's."""

    def __init__(self, sizes: Sequence[int], stride: Any = 1, padding: Any = 0) -> None:
        super().__init__()
        self.stride, self.padding = stride, padding
        self.weight, self.bias = nn.Parameter(torch.zeros(sizes)), nn.Parameter(torch.zeros(sizes[2], *sizes[:2]))

    def forward(self, x: Tensor) -> Tensor:
        windows = F.unfold(x, self.weight.shape[-2:], 1, self.padding, self.stride).unflatten(-1, self.bias.shape[1:])
        return torch.einsum("...khw,hwok->...ohw", windows, self.weight.flatten(3)) + self.bias


class SubSampling(nn.AvgPool2d):
    """The sum of each window, with a weight and a bias for each plane."""

    def __init__(self, planes: int, kernel_size: Any, stride: Any) -> None:
        super().__init__(kernel_size, stride, divisor_override=1)
        self.weight, self.bias = nn.Parameter(torch.zeros(planes)), nn.Parameter(torch.zeros(planes))

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x) * self.weight[:, None, None] + self.bias[:, None, None]


class TemporalSubSampling(nn.Module):
    """The sum of each run of frames, with a weight and a bias for each feature."""

    def __init__(self, features: int, width: int, stride: int) -> None:
        super().__init__()
        self.width, self.stride = width, stride
        self.weight, self.bias = nn.Parameter(torch.zeros(features)), nn.Parameter(torch.zeros(features))

    def forward(self, x: Tensor) -> Tensor:
        return x.unfold(-2, self.width, self.stride).sum(-1) * self.weight + self.bias


class FeatureLPPooling(nn.Module):
    """The norm of each run of `width` slices along a dimension."""

    def __init__(self, width: int, stride: int, power: float, dim: int) -> None:
        super().__init__()
        self.width, self.stride, self.power, self.dim = width, stride, power, dim

    def forward(self, x: Tensor) -> Tensor:
        return root(x.unfold(self.dim, self.width, self.stride).pow(self.power).sum(-1), self.power)


class KMaxPooling(nn.Module):
    """Keeps each feature's largest values in their order: a `share` of the frames, and at `least` so many."""

    def __init__(self, least: int, share: float) -> None:
        super().__init__()
        self.least, self.share = least, share

    def forward(self, x: Tensor) -> Tensor:
        count = max(self.least, ceil(self.share * x.size(-2)), 1)
        return x.gather(-2, x.topk(count, -2).indices.sort(-2).values)


class Unpooled(nn.Module):
    """Has a max pooling remember where its maxima were."""

    rank: int

    def forward(self, x: Tensor) -> Tensor:
        self.return_indices, self.sizes = True, x.shape[-self.rank :]
        y, self.indices = super().forward(x)
        return y


class UnpooledMaxPool2d(Unpooled, nn.MaxPool2d):
    rank = 2


class UnpooledMaxPool3d(Unpooled, nn.MaxPool3d):
    rank = 3


class MaxUnpool(nn.Module):
    """Puts each value where its pooling found the maximum."""

    poolings: list[Unpooled]  # a list of one, which PyTorch does not take for a part of this module

    def forward(self, x: Tensor) -> Tensor:
        (pooling,) = self.poolings
        first = -pooling.rank
        planes = x.new_zeros(*x.shape[:first], prod(pooling.sizes))
        return planes.scatter(-1, pooling.indices.flatten(first), x.flatten(first)).unflatten(-1, pooling.sizes)


class SubtractiveNormalization(nn.Module):
    """Subtracts the weighted mean of each pixel's neighbourhood in all planes."""

    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self.register_buffer("kernel", torch.zeros(height, width))

    def around(self, x: Tensor) -> Tensor:
        return F.conv2d(x.sum(-3, keepdim=True), self.kernel[None, None], padding=[n // 2 for n in self.kernel.shape])

    def forward(self, x: Tensor) -> Tensor:
        return x - self.around(x) / self.around(torch.ones_like(x))


class DivisiveNormalization(SubtractiveNormalization):
    """Divides by the neighbourhood's weighted root mean square, or by `value` where that is not above `threshold`."""

    def __init__(self, height: int, width: int, threshold: float, value: float) -> None:
        super().__init__(height, width)
        self.threshold, self.value = threshold, value

    def forward(self, x: Tensor) -> Tensor:
        deviations = root(self.around(x.square())) / self.around(torch.ones_like(x))
        return x / F.threshold(deviations, self.threshold, self.value)
