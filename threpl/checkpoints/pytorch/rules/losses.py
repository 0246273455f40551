"""Criterions."""

from collections.abc import Callable
from typing import Any

from threpl.checkpoints.pytorch import containers
from threpl.checkpoints.pytorch.calls import Call
from threpl.checkpoints.pytorch.rules.making import Rule, direct, unless, zeros_like
from threpl.checkpoints.pytorch.saved import NoRule, Saved
from threpl.core.storage import Storage


def _loss(function: str, settings: Callable[[Saved], dict[str, Any]] = lambda _: {}) -> Rule:
    def rule(s: Saved) -> Call:
        weight, reduction = s.array_if_any("weights"), None if s.flag("sizeAverage", True) else "sum"
        options = {"weight": zeros_like(weight), "reduction": reduction} | settings(s)
        return Call(function, **options).with_buffers(weight=weight)

    return rule


def _ignored(s: Saved) -> dict[str, Any]:
    return {"ignore_index": unless(s.whole("ignoreIndex", -100) - 1, -101)}


def _module_criterion(s: Saved) -> Call:
    modules = [
        s.converted(s[key], key).frozen() if s[key] else Call("nn.Identity") for key in ("inputModule", "targetModule")
    ]
    return Call("ModuleCriterion", s.converted(s["criterion"], "criterion"), *modules)


def _parallel_criterion(s: Saved) -> Call:
    options = {"weights": tuple(map(float, s.entries("weights"))), "repeats_target": s.flag("repeatTarget") or None}
    return containers.side_by_side(s, "ParallelCriterion", s.entries("criterions"), **options)


def _multi_criterion(s: Saved) -> Call:
    losses = [s.converted(criterion, i) for i, criterion in enumerate(s.entries("criterions"))]
    if type(s["weights"]) is not Storage:
        raise NoRule("it has no weights")
    return Call("MultiCriterion", *losses, weights=tuple(s["weights"].data[: len(losses)].tolist()))


def _margin(s: Saved) -> dict[str, Any]:
    return {"margin": s.number("margin")}


def _holding(function: str, name: str) -> Rule:
    return lambda s: _loss(function, lambda _: {name: zeros_like(s.array(name))})(s).with_buffers(
        **{name: s.array(name)}
    )


def _around(s: Saved, function: str, **options: Any) -> Call:
    return Call(function, s.converted(s["criterion"], "criterion"), **options)


TABLE: dict[str, Rule] = {
    "ClassNLLCriterion SpatialClassNLLCriterion": _loss("NLLLoss", _ignored),
    "CrossEntropyCriterion": lambda s: _loss("CrossEntropyLoss", _ignored)(s.part(s["nll"])),
    "MultiMarginCriterion": _loss("MultiMarginLoss", lambda s: {"p": s.whole("p"), "margin": s.number("margin")}),
    "MSECriterion": _loss("MSELoss"),
    "AbsCriterion": _loss("L1Loss"),
    "SmoothL1Criterion": _loss("SmoothL1Loss"),
    "BCECriterion": _loss("BCELoss"),
    "ParallelCriterion": _parallel_criterion,
    "ModuleCriterion": _module_criterion,
    "MultiCriterion": _multi_criterion,
    "MultiLabelSoftMarginCriterion": _loss("BCEWithLogitsLoss"),
    "MultiLabelMarginCriterion": _loss("MultiLabelMarginLoss"),
    "SoftMarginCriterion": _loss("SoftMarginLoss"),
    "DistKLDivCriterion": _loss("KLDivLoss"),
    "DistanceRatioCriterion": _loss("DistanceRatioLoss"),
    "SpatialAutoCropMSECriterion": _loss("AutoCropMSELoss"),
    "MarginCriterion": _loss("MarginLoss", _margin),
    "MarginRankingCriterion": _loss("MarginRankingLoss", _margin),
    "HingeEmbeddingCriterion": _loss("HingeEmbeddingLoss", _margin),
    "CosineEmbeddingCriterion": _loss("CosineEmbeddingLoss", _margin),
    "L1HingeEmbeddingCriterion": direct("L1HingeEmbeddingLoss", "margin"),
    "WeightedMSECriterion": _holding("WeightedMSELoss", "weight"),
    "ClassSimplexCriterion": _holding("ClassSimplexLoss", "simplex"),
    "L1Cost": direct("L1Cost"),
    # rnn's
    "SequencerCriterion": lambda s: _around(s, "SequencerCriterion", averages=s.flag("sizeAverage") or None),
    "RepeaterCriterion": lambda s: _around(s, "SequencerCriterion", repeats_target=True),
    "MaskZeroCriterion": lambda s: _around(s, "MaskZeroCriterion"),
}
