"""Overrides for the kernels that take class numbers or rows' numbers, and for the cross-entropy of probabilities."""

import math
from typing import Any

import numpy as np
import torch

from threpl.core.storage import transfer
from threpl.gpu.pytorch.arrays import settle
from threpl.gpu.pytorch.overrides import Unusual, override, tensor_of
from threpl.kernels import classification, embedding, losses
from threpl.kernels.operands import paired

aten = torch.ops.aten
_SUM = 2  # among the reductions of a loss


def _classes(x: Any, target: Any, weights: Any, ignored: int, spatial: bool) -> tuple[Any, Any, int]:
    """The scores as a batch, their classes from 0, and how many of those count. The host words every error."""
    scores = x.t[None] if len(x.shape) == 1 else x.t
    if isinstance(target, float):
        if not 1 <= target < x.shape[-1] + 1 or scores.shape[0] > 1:
            raise Unusual
        classes, known = scores.new_full((1,), int(target) - 1, dtype=torch.int64), np.array([int(target) - 1])
    else:
        indices = target.from_zero()
        classes, known = indices.t, indices.recall()
    if scores.ndim != (4 if spatial else 2) or known.shape != (len(scores), *scores.shape[2:]):
        raise Unusual
    if weights is not None and (weights.shape != scores.shape[1:2] or weights.dtype != x.dtype):
        raise Unusual
    counted = known if spatial else known[known != ignored - 1]
    if not counted.size or counted.view(np.uint64).max() >= scores.shape[1]:
        raise Unusual
    return scores, classes, counted.size


@override(classification.nll)
def _nll(x: Any, target: Any, weights: Any, average: bool, ignored: int, spatial: bool) -> tuple[float, float]:
    scores, classes, count = _classes(x, target, weights, ignored, spatial)
    kernel = aten.nll_loss2d_forward.default if spatial else aten.nll_loss_forward.default
    if x.t.dtype is torch.float16:  # whose sum would overflow
        scores, shares = scores.float(), None if weights is None else weights.t.float()
    else:
        shares = tensor_of(weights)
    total, weight = kernel(scores, classes, shares, _SUM, -1 if spatial else ignored - 1)
    total, weight = (total.item(), count) if weights is None else torch.stack([total, weight]).to("cpu").tolist()
    return total / weight if average and weight else total, float(weight)


@override(classification.nll_backward)
def _nll_backward(out: Any, target: Any, weights: Any, average: bool, ignored: int, spatial: bool) -> None:
    scores, classes, count = _classes(out, target, weights, ignored, spatial)
    skipped = -1 if spatial else ignored - 1
    if weights is None or not average:
        factor = scores.new_full((), 1 / count if average else 1)
    else:
        weight = (weights.t[classes.clamp(0, len(weights) - 1)] * (classes != skipped)).sum()
        factor = weight.reciprocal().masked_fill_(weight <= 0, 0)
    kernel = aten.nll_loss2d_backward.default if spatial else aten.nll_loss_backward.default
    settle(out, kernel(factor, scores, classes, tensor_of(weights), _SUM, skipped, factor))


@override(losses.binary_entropy)
def _binary_entropy(x: Any, target: Any, divisor: float, weights: Any = None) -> float:
    """PyTorch's own kernel ends the use of a GPU at an input outside 0 to 1. Here that shows as NaN."""
    wide = torch.promote_types(x.t.dtype, torch.float32)
    p, share = x.t.to(wide), tensor_of(paired(x, target, "target")).to(wide)
    terms = torch.lerp((1 - p).add_(losses.EPS).log_(), (p + losses.EPS).log_(), share)
    total = (terms if weights is None else terms * tensor_of(losses.weighted(np.full_like(x, 1), weights))).sum().item()
    if math.isnan(total):
        losses.check_probabilities(x)
    return 0 - total / divisor


@override(losses.binary_entropy_backward)
def _binary_entropy_backward(out: Any, x: Any, target: Any, divisor: float, weights: Any = None) -> None:
    if weights is not None:
        raise Unusual
    factor = x.t.new_full((), 1 / divisor).expand(x.shape)
    settle(
        out, aten.binary_cross_entropy_backward.default(factor, x.t, tensor_of(paired(x, target, "target")), None, _SUM)
    )


@override(embedding.look_up)
def _look_up(out: Any, weight: Any, numbers: Any) -> None:
    rows: Any = embedding.rows_of(numbers, weight)
    settle(out, weight.t.index_select(0, rows.t.view(-1)))


@override(embedding.accumulate)
def _accumulate(total: Any, gradient: Any, numbers: Any, scale: float, padding: int, by_frequency: bool) -> None:
    rows: Any = embedding.rows_of(numbers, total).reshape(-1)
    terms: Any = embedding.gradient_rows(total, gradient, numbers)
    if by_frequency:
        known, shares = rows.recall(), np.empty_like(terms, shape=(len(rows), 1))
        transfer(shares, 1 / np.bincount(known)[known, None])
        terms = terms * shares
    kept = terms.t if padding < 1 else terms.t.masked_fill((rows.t == padding - 1)[:, None], 0)
    total.t.index_add_(0, rows.t, kept, alpha=scale)


@override(embedding.limit_norms)
def _limit_norms(weight: Any, numbers: Any, limit: float, p: float) -> None:
    if p <= 0:
        raise Unusual
    rows = tensor_of(embedding.rows_of(numbers, weight)).view(-1)
    named = weight.t[rows]  # a row that is named twice gets the same values twice
    norms = torch.linalg.vector_norm(named, p, 1, keepdim=True)
    weight.t.index_copy_(0, rows, named * (limit / (norms + 1e-7)).masked_fill_(norms <= limit, 1))
