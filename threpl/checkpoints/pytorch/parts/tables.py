"""Containers, and the layers that take or give lists."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from threpl.checkpoints.pytorch.parts.shapes import axis


def copied(value: Any) -> Any:
    return value.clone() if isinstance(value, Tensor) else [copied(entry) for entry in value]


def joined(pieces: Sequence[Tensor], dim: int) -> Tensor:
    """Torch7 asks only that the pieces' counts fit."""
    sizes = list(pieces[0].shape)
    dim %= len(sizes)
    return torch.cat([x.reshape(*sizes[:dim], x.size(dim), *sizes[dim + 1 :]) for x in pieces], dim)


class Branches(nn.Module):
    """Holds modules by position, as a Sequential does. It `copies` its input if one of them works in place."""

    def __init__(self, *modules: nn.Module, dim: int = 0, copies: bool = False) -> None:
        super().__init__()
        self.dim, self.copies = dim, copies
        for i, module in enumerate(modules):
            self.add_module(str(i), module)

    def __getitem__(self, index: int) -> nn.Module:
        return list(self._modules.values())[index]

    def __len__(self) -> int:
        return len(self._modules)


class ConcatTable(Branches):
    """Gives its input to each module, and lists their outputs."""

    def forward(self, x: Any) -> Any:
        x = copied(x) if self.copies else x
        return [module(x) for module in self._modules.values()]


class Concat(ConcatTable):
    def forward(self, x: Any) -> Tensor:
        return joined(super().forward(x), self.dim)


class DepthConcat(ConcatTable):
    """Outputs that are smaller in another dimension are centred among zeros."""

    def forward(self, x: Any) -> Tensor:
        pieces, padded = super().forward(x), []
        rank = pieces[0].dim()
        for piece in pieces:
            gaps = [0 if d == self.dim % rank else max(p.size(d) for p in pieces) - piece.size(d) for d in range(rank)]
            padded.append(F.pad(piece, [side for gap in gaps[::-1] for side in (gap // 2, gap - gap // 2)]))
        return torch.cat(padded, self.dim)


class ParallelTable(Branches):
    """Gives each entry of its input to the module at that position."""

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        return [module(inputs[i]) for i, module in enumerate(self._modules.values())]


class Parallel(Branches):
    """Gives each slice of its input to the module at that position, and joins their outputs."""

    def __init__(self, *modules: nn.Module, input_dim: int, dim: int) -> None:
        super().__init__(*modules, dim=dim)
        self.input_dim = input_dim

    def forward(self, x: Tensor) -> Tensor:
        return joined([self[i](x.select(self.input_dim, i)) for i in range(x.size(self.input_dim))], self.dim)


class MapTable(Branches):
    """Gives each entry of its input to the module at that position, or else to the first."""

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        return [self[i if i < len(self) else 0](x) for i, x in enumerate(inputs)]


class Bottle(nn.Sequential):
    """For a module that takes `rank` dimensions: the leading ones become one batch."""

    def __init__(self, module: nn.Module, rank: int = 2) -> None:
        super().__init__(module)
        self.rank = rank

    def forward(self, x: Tensor) -> Tensor:
        last = x.dim() - self.rank
        if last <= 0:
            return self[0](x)
        return self[0](x.contiguous().flatten(0, last)).contiguous().unflatten(0, x.shape[: last + 1])


class Combine(nn.Module):
    """Folds a list with a function such as `torch.add`. Torch7 pairs elements by count, and never broadcasts."""

    def __init__(self, function: Callable[[Tensor, Tensor], Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        if len(inputs) == 1 and self.function is not Tensor.add_:
            return inputs[0].clone()
        return reduce(lambda a, b: self.function(a, b.reshape_as(a)), inputs)

    def extra_repr(self) -> str:
        return self.function.__name__


class JoinTable(nn.Module):
    def __init__(self, dim: int, sample_rank: int | None = None) -> None:
        super().__init__()
        self.dim, self.sample_rank = dim, sample_rank

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return joined(inputs, axis(inputs[0], self.dim, self.sample_rank))


class SplitTable(nn.Module):
    def __init__(self, dim: int, sample_rank: int | None = None) -> None:
        super().__init__()
        self.dim, self.sample_rank = dim, sample_rank

    def forward(self, x: Tensor) -> list[Tensor]:
        dim = axis(x, self.dim, self.sample_rank)
        return [x.select(dim, i) for i in range(x.size(dim))]


class SelectTable(nn.Module):
    def __init__(self, key: int | str) -> None:
        super().__init__()
        self.key = key

    def forward(self, inputs: Any) -> Any:
        return inputs[self.key]


class NarrowTable(nn.Module):
    def __init__(self, start: int, stop: int) -> None:
        super().__init__()
        self.start, self.stop = start, stop

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        return list(inputs[self.start : self.stop])


class FlattenTable(nn.Module):
    def forward(self, value: Any) -> list[Tensor]:
        return [value] if isinstance(value, Tensor) else [x for entry in value for x in self.forward(entry)]


class ReverseTable(nn.Module):
    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        return list(reversed(inputs))


class ZipTable(nn.Module):
    def forward(self, rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
        return [list(column) for column in zip(*rows)]


class ZipTableOneToMany(nn.Module):
    def forward(self, inputs: Sequence[Any]) -> list[list[Any]]:
        return [[inputs[0], entry] for entry in inputs[1]]


class MixtureTable(nn.Module):
    """For [weights, experts]: the weighted sum of the experts, which are a list or the slices of a tensor."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, inputs: Sequence[Any]) -> Tensor:
        weights, experts = inputs
        if isinstance(experts, Tensor):
            experts = experts.unbind(weights.dim() - 1 if self.dim is None else self.dim)
        stacked = torch.stack(list(experts), -1)
        ones = [1] * (stacked.dim() - weights.dim())
        return torch.atleast_1d((stacked * weights.reshape(*weights.shape[:-1], *ones, -1)).sum(-1))


class MM(nn.Module):
    def __init__(self, transposes_a: bool = False, transposes_b: bool = False) -> None:
        super().__init__()
        self.transposes_a, self.transposes_b = transposes_a, transposes_b

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        a, b = inputs
        return (a.mT if self.transposes_a else a) @ (b.mT if self.transposes_b else b)


class MV(MM):
    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return super().forward([inputs[0], inputs[1].unsqueeze(-1)]).squeeze(-1)


class DotProduct(nn.Module):
    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return torch.atleast_1d((inputs[0] * inputs[1]).sum(-1))


class CosineDistance(nn.Module):
    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        a, b = (x / (x.square().sum(-1, keepdim=True) + 1e-12).sqrt() for x in inputs)
        return torch.atleast_1d((a * b).sum(-1))


class PairwiseDistance(nn.PairwiseDistance):
    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return torch.atleast_1d(super().forward(*inputs))


class Bilinear(nn.Bilinear):
    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return super().forward(*inputs)


class Index(nn.Module):
    """For [tensor, indices], where the indices count from 1."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return inputs[0].index_select(self.dim, inputs[1].long() - 1)


class MaskedSelect(nn.Module):
    """For [tensor, mask]."""

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return inputs[0].flatten()[inputs[1].flatten().bool()]
