"""Changing shapes."""

from __future__ import annotations

from math import prod

import torch
from torch import Tensor, nn


def axis(x: Tensor, dim: int, sample_rank: int | None = None) -> int:
    """If a sample has `sample_rank` dimensions, `dim` counts within one sample of a batch."""
    return dim + 1 if dim >= 0 and x.dim() - 1 == sample_rank else dim


class View(nn.Module):
    """What is left over from the sizes becomes a batch dimension."""

    def __init__(self, *sizes: int, sample_rank: int | None = None) -> None:
        super().__init__()
        self.sizes, self.sample_rank = sizes, sample_rank

    def forward(self, x: Tensor) -> Tensor:
        batch = x.shape[: max(x.dim() - self.sample_rank, 0)] if self.sample_rank else ()
        x = x.contiguous()  # so that it gives a view only where Torch7 does
        if -1 in self.sizes:
            return x.reshape(prod(batch), *self.sizes) if batch else x.reshape(self.sizes)
        return x.reshape(-1, *self.sizes) if batch or x.numel() != prod(self.sizes) else x.reshape(self.sizes)


class Reshape(nn.Module):
    """Unless told, it takes the input for a batch if that has more elements than the sizes, or starts with size 1."""

    def __init__(self, *sizes: int, is_batch: bool | None = None) -> None:
        super().__init__()
        self.sizes, self.is_batch = sizes, is_batch

    def forward(self, x: Tensor) -> Tensor:
        is_batch = (x.numel() != prod(self.sizes) or x.size(0) == 1) if self.is_batch is None else self.is_batch
        return x.contiguous().view((x.size(0), *self.sizes) if is_batch else self.sizes)


class Collapse(nn.Module):
    def __init__(self, sample_rank: int) -> None:
        super().__init__()
        self.sample_rank = sample_rank

    def forward(self, x: Tensor) -> Tensor:
        return x.contiguous().flatten(1 if x.dim() > self.sample_rank else 0)


class Narrow(nn.Module):
    """A copy of the slices from `start` up to `stop`."""

    def __init__(self, dim: int, start: int, stop: int | None) -> None:
        super().__init__()
        self.dim, self.start, self.stop = dim, start, stop

    def forward(self, x: Tensor) -> Tensor:
        stop = self.stop if self.stop and self.stop > 0 else x.size(self.dim) + (self.stop or 0)
        return x.narrow(self.dim, self.start, stop - self.start).clone()


class Select(nn.Module):
    def __init__(self, dim: int, index: int) -> None:
        super().__init__()
        self.dim, self.index = dim, index

    def forward(self, x: Tensor) -> Tensor:
        return torch.atleast_1d(x.select(self.dim, self.index)).clone()


class Squeeze(nn.Module):
    def __init__(self, dim: int | None = None, sample_rank: int | None = None) -> None:
        super().__init__()
        self.dim, self.sample_rank = dim, sample_rank

    def forward(self, x: Tensor) -> Tensor:
        every = range(axis(x, 0, self.sample_rank), x.dim())
        return torch.atleast_1d(x.squeeze(tuple(every) if self.dim is None else axis(x, self.dim, self.sample_rank)))


class Unsqueeze(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, x: Tensor) -> Tensor:
        return x.unsqueeze(self.dim)


class Transpose(nn.Module):
    def __init__(self, *pairs: tuple[int, int]) -> None:
        super().__init__()
        self.pairs = pairs

    def forward(self, x: Tensor) -> Tensor:
        for first, second in self.pairs:
            x = x.transpose(first, second)
        return x.clone(memory_format=torch.contiguous_format)


class Replicate(nn.Module):
    def __init__(self, count: int, dim: int, sample_rank: int | None = None) -> None:
        super().__init__()
        self.count, self.dim, self.sample_rank = count, dim, sample_rank

    def forward(self, x: Tensor) -> Tensor:
        dim = self.dim + (self.sample_rank is not None and x.dim() > self.sample_rank)
        return x.unsqueeze(dim) if self.count == 1 else torch.stack([x] * self.count, dim)


class Padding(nn.Module):
    """Inserts slices, `inset` from the end of a dimension, or from its start if `count` is negative."""

    def __init__(self, dim: int, count: int, sample_rank: int | None = None, value: float = 0, inset: int = 0) -> None:
        super().__init__()
        self.dim, self.count, self.sample_rank, self.value, self.inset = dim, count, sample_rank, value, inset

    def forward(self, x: Tensor) -> Tensor:
        dim, sizes = self.dim + (self.sample_rank not in (None, x.dim())), list(x.shape)
        sizes[dim] = abs(self.count)
        before, after = x.tensor_split([x.size(dim) - self.inset if self.count > 0 else self.inset], dim)
        return torch.cat([before, x.new_full(sizes, self.value), after], dim)


class Convert(nn.Module):
    """Gives the model's type, and another layout. A layout has a letter for each dimension, and b is the batch."""

    def __init__(self, source: str = "b*", target: str = "b*") -> None:
        super().__init__()
        self.source, self.target = source, target
        self.register_buffer("like", torch.zeros(()), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        x = x.to(self.like.dtype)
        if self.source == "b*":
            return x
        is_sample = x.dim() < len(self.source)
        x = x.unsqueeze(self.source.index("b")) if is_sample else x
        if sorted(self.source) == sorted(self.target):
            x = x.permute([self.source.index(letter) for letter in self.target])
        else:
            x = x.transpose(0, self.source.index("b"))
            x = x[:, 0] if self.target == "b" else x.reshape(x.size(0), -1)
        return x.squeeze(self.target.index("b")) if is_sample and x.dim() > 1 else x
