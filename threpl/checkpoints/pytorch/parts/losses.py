"""Criterions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from threpl.checkpoints.pytorch.parts.sequences import each_tensor, first_tensor, zero_rows
from threpl.checkpoints.pytorch.parts.tables import Branches


class ClassesFromOne(nn.Module):
    """Has a loss take classes that count from 1, of any type."""

    def forward(self, x: Tensor, target: Any) -> Tensor:
        classes = torch.as_tensor(target, device=x.device).long() - 1
        return super().forward(x, classes.reshape(()) if x.dim() == 1 else classes)


class NLLLoss(ClassesFromOne, nn.NLLLoss):
    pass


class CrossEntropyLoss(ClassesFromOne, nn.CrossEntropyLoss):
    pass


class MultiMarginLoss(ClassesFromOne, nn.MultiMarginLoss):
    pass


class MultiLabelMarginLoss(nn.MultiLabelMarginLoss):
    """Each row of the target lists classes, from 1, and is filled out with 0."""

    def forward(self, x: Tensor, target: Tensor) -> Tensor:
        return super().forward(x, target.long().reshape_as(x) - 1)


class ByCount(nn.Module):
    """Has a loss pair elements by count, as Torch7 does, where PyTorch would broadcast."""

    def forward(self, x: Tensor, target: Tensor) -> Tensor:
        return super().forward(x, target.reshape_as(x))


class MSELoss(ByCount, nn.MSELoss):
    pass


class L1Loss(ByCount, nn.L1Loss):
    pass


class SmoothL1Loss(ByCount, nn.SmoothL1Loss):
    pass


class BCELoss(ByCount, nn.BCELoss):
    pass


class BCEWithLogitsLoss(ByCount, nn.BCEWithLogitsLoss):
    pass


class WeightedMSELoss(nn.MSELoss):
    """It is the target that is weighted, and not the error."""

    def __init__(self, weight: Tensor, **settings: Any) -> None:
        super().__init__(**settings)
        self.register_buffer("weight", weight)

    def forward(self, x: Tensor, target: Tensor) -> Tensor:
        return super().forward(x, (target.reshape(-1, self.weight.numel()) * self.weight.flatten()).reshape_as(x))


class ClassSimplexLoss(MSELoss):
    """The squared error from the row of `simplex` that stands for the class."""

    def __init__(self, simplex: Tensor, **settings: Any) -> None:
        super().__init__(**settings)
        self.register_buffer("simplex", simplex)

    def forward(self, x: Tensor, target: Any) -> Tensor:
        return super().forward(x, self.simplex[torch.as_tensor(target, device=x.device).long() - 1])


class AutoCropMSELoss(nn.MSELoss):
    """Takes the middle of a target that is higher or wider than the input."""

    def forward(self, x: Tensor, target: Tensor) -> Tensor:
        for dim in (-2, -1):
            target = target.narrow(dim, (target.size(dim) - x.size(dim)) // 2, x.size(dim))
        return super().forward(x, target)


def signs(target: Any, like: Tensor) -> Tensor:
    """1 or -1 for each element, from one number or from a tensor of any type."""
    labels = torch.as_tensor(target, device=like.device).to(like.dtype)
    return labels.reshape_as(like) if labels.dim() else labels.expand_as(like)


class HingeEmbeddingLoss(nn.HingeEmbeddingLoss):
    def forward(self, x: Tensor, target: Any) -> Tensor:
        return super().forward(x, signs(target, x))


class L1HingeEmbeddingLoss(HingeEmbeddingLoss):
    """For the L1 distance between [a, b], which is one pair."""

    def forward(self, inputs: Sequence[Tensor], target: Any) -> Tensor:
        return super().forward((inputs[0] - inputs[1]).abs().sum(), target)


class CosineEmbeddingLoss(nn.CosineEmbeddingLoss):
    def forward(self, inputs: Sequence[Tensor], target: Any) -> Tensor:
        a, b = (torch.atleast_2d(x) for x in inputs)
        return super().forward(a, b, signs(target, a[:, 0]))


class Summed(nn.Module):
    """A loss whose "mean" divides by some count."""

    def __init__(self, margin: float = 0, reduction: str = "mean") -> None:
        super().__init__()
        self.margin, self.reduction = margin, reduction

    def total(self, terms: Tensor, count: int) -> Tensor:
        return terms.sum() / (count if self.reduction == "mean" else 1)


class MarginLoss(Summed):
    def forward(self, x: Tensor, target: Any) -> Tensor:
        return self.total((self.margin - x * signs(target, x)).relu(), x.numel())


class SoftMarginLoss(Summed):
    def forward(self, x: Tensor, target: Any) -> Tensor:
        return self.total(-F.logsigmoid(x * signs(target, x)), x.numel())


class MarginRankingLoss(Summed):
    def forward(self, inputs: Sequence[Tensor], target: Any) -> Tensor:
        a, b = inputs
        return self.total((self.margin - (a - b) * signs(target, a)).relu(), len(a))


class DistanceRatioLoss(Summed):
    """For the distances [near, far]. It has no target."""

    def forward(self, inputs: Sequence[Tensor], _target: Any = None) -> Tensor:
        near, far = inputs
        return self.total(-F.logsigmoid(far.reshape_as(near) - near), len(near))


class KLDivLoss(Summed):
    def forward(self, x: Tensor, target: Tensor) -> Tensor:
        target = target.reshape_as(x)
        return self.total(torch.where(target > 0, target * (target.log() - x), 0), x.numel())


class L1Cost(nn.Module):
    def forward(self, x: Tensor, _target: Any = None) -> Tensor:
        return x.abs().sum()


class ParallelCriterion(Branches):
    def __init__(self, *losses: nn.Module, weights: Sequence[float], repeats_target: bool = False) -> None:
        super().__init__(*losses)
        self.weights, self.repeats_target = weights, repeats_target

    def forward(self, inputs: Sequence[Any], target: Any) -> Any:
        targets = [target] * len(self) if self.repeats_target else target
        return sum(weight * self[i](inputs[i], targets[i]) for i, weight in enumerate(self.weights))


class MultiCriterion(ParallelCriterion):
    def forward(self, x: Any, target: Any) -> Any:
        return super().forward([x] * len(self), [target] * len(self))


class SequencerCriterion(Branches):
    """The sum of a loss over the steps of a list, or of a tensor with time first."""

    def __init__(self, loss: nn.Module, averages: bool = False, repeats_target: bool = False) -> None:
        super().__init__(loss)
        self.averages, self.repeats_target = averages, repeats_target

    def forward(self, steps: Any, target: Any) -> Any:
        targets = [target] * len(steps) if self.repeats_target else target
        total = sum(self[0](x, own) for x, own in zip(steps, targets, strict=True))
        return total / len(steps) if self.averages else total


class MaskZeroCriterion(Branches):
    """Leaves out the samples whose input is all zeros."""

    def forward(self, x: Any, target: Any) -> Tensor:
        kept = ~zero_rows(x)
        x, target = each_tensor([x, target], lambda part: part[kept])
        return self[0](x, target) if kept.any() else first_tensor(x).sum()


class ModuleCriterion(Branches):
    """Holds a loss, a module for its input, and one for its target."""

    def forward(self, x: Any, target: Any) -> Tensor:
        return self[0](self[1](x), self[2](target))


class CriterionTable(Branches):
    def forward(self, inputs: Sequence[Any]) -> Tensor:
        return self[0](*inputs)
