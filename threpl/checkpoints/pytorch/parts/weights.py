"""Layers that multiply by learned weights, or compare with them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Embedding(nn.Embedding):
    """Its indices count from 1, and may be of any type."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.long() - 1)


class PaddedEmbedding(nn.Embedding):
    """Its indices count from 1, and may be of any type. Index 0 gives zeros, whatever the first row holds."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.long()).masked_fill((x == 0).unsqueeze(-1), 0)


class LinearWeightNorm(nn.Module):
    """Learns each row of its weight as a direction `v` and a length `g`."""

    def __init__(self, inputs: int, outputs: int, eps: float, bias: bool = True) -> None:
        super().__init__()
        self.v, self.g = nn.Parameter(torch.ones(outputs, inputs)), nn.Parameter(torch.ones(outputs, 1))
        self.bias, self.eps = nn.Parameter(torch.zeros(outputs)) if bias else None, eps

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.g * F.normalize(self.v, eps=self.eps), self.bias)


class PartialLinear(nn.Linear):
    """Computes only the outputs whose numbers, from 1, are in `partition`."""

    def __init__(self, inputs: int, outputs: int, chosen: int, bias: bool = True) -> None:
        super().__init__(inputs, outputs, bias)
        self.register_buffer("partition", torch.ones(chosen, dtype=torch.long))

    def forward(self, x: Tensor) -> Tensor:
        rows = self.partition - 1
        return F.linear(x, self.weight[rows], None if self.bias is None else self.bias[rows])


class SparseLinear(nn.Linear):
    """A sample has an index, from 1, and a value in each row. A batch is a list of samples, or one tensor."""

    def forward(self, x: Any) -> Tensor:
        if not isinstance(x, Tensor):
            return torch.stack([self.forward(sample) for sample in x])
        indices, values = (x if x.numel() else x.reshape(0, 2)).unbind(-1)
        columns = self.weight.t()[(indices.long() - 1).masked_fill(values == 0, 0)]  # padding may have any index
        return (values.unsqueeze(-1) * columns).sum(-2) + self.bias


class IndexLinear(nn.Module):
    """Takes [keys, values]: two vectors, or two lists of them. For [keys, values, sizes], the batch is joined."""

    def __init__(self, inputs: int, outputs: int, offset: int, normalizes: bool = False) -> None:
        super().__init__()
        self.offset = offset
        self.weight, self.bias = nn.Parameter(torch.zeros(inputs, outputs)), nn.Parameter(torch.zeros(outputs))
        self.shift = nn.Parameter(torch.zeros(inputs)) if normalizes else None
        for name in ("largest", "inverse") * normalizes:
            self.register_buffer(name, torch.zeros(inputs))

    def forward(self, inputs: Sequence[Any]) -> Tensor:
        keys, values, *sizes = inputs
        if sizes:
            keys, values = (x.split(sizes[0].long().tolist()) for x in (keys, values))
        if not isinstance(keys, Tensor):
            return torch.stack([self.forward(sample) for sample in zip(keys, values)])
        rows = keys.long() + self.offset
        if self.shift is not None:
            is_beyond = values.abs() > self.largest[rows]
            values = torch.where(is_beyond, values.sign(), values * self.inverse[rows]) + self.shift[rows]
        return values @ self.weight[rows] + self.bias


class Euclidean(nn.Module):
    """The distance to each column of the weight."""

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(sizes))

    def forward(self, x: Tensor) -> Tensor:
        return (x.unsqueeze(-1) - self.weight).norm(dim=-2)


class WeightedEuclidean(Euclidean):
    def __init__(self, *sizes: int) -> None:
        super().__init__(*sizes)
        self.scales = nn.Parameter(torch.ones(sizes))

    def forward(self, x: Tensor) -> Tensor:
        return ((x.unsqueeze(-1) - self.weight) * self.scales).norm(dim=-2)


class Cosine(nn.Module):
    """The cosine of the angle to each row of the weight."""

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(sizes))

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(F.normalize(x, dim=-1), F.normalize(self.weight, dim=-1))


class Kmeans(nn.Module):
    """The number, from 1, of the centre that is nearest to each row."""

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(sizes))

    def forward(self, x: Tensor) -> Tensor:
        return ((x.unsqueeze(1) - self.weight).square().sum(-1).argmin(-1) + 1).to(x.dtype)
