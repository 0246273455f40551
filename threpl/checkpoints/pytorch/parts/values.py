"""Layers on the values of any tensor."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from threpl.checkpoints.pytorch.parts.shapes import axis


class Apply(nn.Module):
    """`function(x, *arguments)`, as a layer."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        super().__init__()
        self.function, self.arguments = function, arguments

    def forward(self, x: Any) -> Any:
        return self.function(x, *self.arguments)

    def extra_repr(self) -> str:
        return ", ".join([self.function.__name__, *map(str, self.arguments)])


class Softmax(nn.Module):
    """Over the features of `[batch x] features`, or the planes of `[batch x] planes x height x width`.

    With `whole_samples`, it is over all that an image holds.
    """

    function = staticmethod(torch.softmax)

    def __init__(self, whole_samples: bool = False) -> None:
        super().__init__()
        self.whole_samples = whole_samples

    def forward(self, x: Tensor) -> Tensor:
        if self.whole_samples and x.dim() > 2:
            return self.function(x.flatten(-3), -1).reshape_as(x)
        return self.function(x, -3 if x.dim() > 2 else -1)


class LogSoftmax(Softmax):
    function = staticmethod(torch.log_softmax)


class OneHot(nn.Module):
    """Its indices count from 1, and may be of any type."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.register_buffer("like", torch.zeros(()), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return F.one_hot(torch.as_tensor(x).long() - 1, self.size).to(self.like)


def stretched(value: Tensor, x: Tensor) -> Tensor:
    """`value` matches all of x, or stretches along its dimensions of size 1, or matches each sample of a batch."""
    if value.numel() == x.numel():
        return value.reshape_as(x)
    if value.dim() == x.dim() and all(size in (1, wanted) for size, wanted in zip(value.shape, x.shape)):
        return value
    return value.reshape(x.shape[1:] if value.numel() > 1 else ())


class PReLU(nn.PReLU):
    """It also takes one vector, with a slope for each element."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.unsqueeze(0)).squeeze(0) if x.dim() == 1 else super().forward(x)


class Add(nn.Module):
    def __init__(self, *sizes: int, inplace: bool = False) -> None:
        super().__init__()
        self.bias, self.inplace = nn.Parameter(torch.zeros(sizes)), inplace

    def forward(self, x: Tensor) -> Tensor:
        return (x.add_ if self.inplace else x.add)(stretched(self.bias, x))


class Mul(nn.Module):
    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(sizes))

    def forward(self, x: Tensor) -> Tensor:
        return x * stretched(self.weight, x)


class Constant(nn.Module):
    def __init__(self, *sizes: int, sample_rank: int | None = None) -> None:
        super().__init__()
        self.sample_rank = sample_rank
        self.register_buffer("value", torch.zeros(sizes))

    def forward(self, x: Any) -> Tensor:
        is_batch = self.sample_rank is not None and x.dim() > self.sample_rank
        return (self.value.expand(x.size(0), *self.value.shape) if is_batch else self.value).clone()


class Reduce(nn.Module):
    """`torch.sum`, `mean`, `max` or `min` along a dimension."""

    def __init__(self, function: Any, dim: int, sample_rank: int | None = None, keepdim: bool = False) -> None:
        super().__init__()
        self.function, self.dim, self.sample_rank, self.keepdim = function, dim, sample_rank, keepdim

    def forward(self, x: Tensor) -> Tensor:
        y = self.function(x, axis(x, self.dim, self.sample_rank), keepdim=self.keepdim or x.dim() == 1)
        return y if isinstance(y, Tensor) else y.values


class Normalize(nn.Module):
    """Unlike `F.normalize`, it adds `eps` before taking the root."""

    def __init__(self, p: float, eps: float) -> None:
        super().__init__()
        self.p, self.eps = p, eps

    def forward(self, x: Tensor) -> Tensor:
        if self.p == inf:
            return x / (x.abs().amax(-1, keepdim=True) + self.eps)
        return x / (x.abs().pow(self.p).sum(-1, keepdim=True) + self.eps).pow(1 / self.p)


class CReLU(nn.Module):
    def __init__(self, sample_rank: int) -> None:
        super().__init__()
        self.sample_rank = sample_rank

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x, -x], axis(x, 0, self.sample_rank)).relu()


class Clip(nn.Hardtanh):
    """The gradient goes back as if nothing had been clipped."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.detach()) + (x - x.detach())


class WhiteNoise(nn.Module):
    def __init__(self, mean: float, std: float) -> None:
        super().__init__()
        self.mean, self.std = mean, std

    def forward(self, x: Tensor) -> Tensor:
        return x + self.mean + (self.std * torch.randn_like(x) if self.training else 0)


class ChangeGradient(torch.autograd.Function):
    """Passes x on. Going back, the gradient becomes `change(x, gradient)`."""

    @staticmethod
    def forward(context: Any, x: Tensor, change: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        context.save_for_backward(x)
        context.change = change
        return x.clone()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.change(*context.saved_tensors, gradient), None


class ScaleGradient(nn.Module):
    """Changes only the gradient."""

    def __init__(self, strength: float) -> None:
        super().__init__()
        self.strength = strength

    def change(self, x: Tensor, gradient: Tensor) -> Tensor:
        return self.strength * gradient

    def forward(self, x: Tensor) -> Tensor:
        return ChangeGradient.apply(x, self.change)


class L1Penalty(ScaleGradient):
    """Adds the gradient of a penalty on the input's absolute values. If it `is_alone`, no other gradient goes back."""

    def __init__(self, strength: float, averages: bool = False, is_alone: bool = False) -> None:
        super().__init__(strength)
        self.averages, self.is_alone = averages, is_alone

    def change(self, x: Tensor, gradient: Tensor) -> Tensor:
        penalty = x.sign() * self.strength / (x.numel() if self.averages else 1)
        return penalty if self.is_alone else gradient + penalty


class TotalVariation(ScaleGradient):
    """Adds the gradient of a penalty on the differences between neighbouring pixels."""

    def change(self, x: Tensor, gradient: Tensor) -> Tensor:
        across, down = x[..., :-1, :-1] - x[..., :-1, 1:], x[..., :-1, :-1] - x[..., 1:, :-1]
        slopes = F.pad(across + down, (0, 1, 0, 1)) - F.pad(across, (1, 0, 0, 1)) - F.pad(down, (0, 1, 1, 0))
        return gradient + self.strength * slopes


class Transposed(nn.Module):
    def forward(self, weight: Tensor) -> Tensor:
        return weight.t()


def share_transposed(layer: nn.Module, weight: nn.Parameter) -> None:
    layer.weight = weight
    nn.utils.parametrize.register_parametrization(layer, "weight", Transposed(), unsafe=True)


class SharedOutput:
    """Has layers stand for one module of Lua's, where each run overwrites the outputs of the earlier ones."""

    def __init__(self, *layers: nn.Module) -> None:
        self.layers = layers
        self.earlier: list[Tensor] = []
        for layer in layers:
            layer.register_forward_hook(self)

    def __call__(self, layer: nn.Module, _inputs: Any, y: Tensor) -> Tensor:
        earlier, y = [] if layer is self.layers[0] else self.earlier, y.clone()
        for output in earlier:
            output.data.copy_(y.detach().view_as(output))  # unseen by autograd, as by Lua's backward
        self.earlier = [] if layer is self.layers[-1] else [*earlier, y]
        return y


class Repeatedly(nn.Sequential):
    """In Lua the layer worked in place on slices that were the same cells, and so changed each several times."""

    def __init__(self, module: nn.Module, times: int) -> None:
        super().__init__(module)
        self.times = times

    def forward(self, x: Tensor) -> Tensor:
        for _ in range(self.times):
            x = self[0](x)
        return x
