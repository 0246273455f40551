"""Layers that multiply by learned weights, or compare with them."""

import numpy as np

from threpl.checkpoints.pytorch.calls import Call
from threpl.checkpoints.pytorch.rules.making import Rule, direct, learned, unless, weighted
from threpl.checkpoints.pytorch.saved import Saved


def _linear(s: Saved, function: str = "nn.Linear") -> Call:
    outputs, *inputs = s.array("weight").shape
    return weighted(s, Call(function, *inputs, outputs), s.array("weight"), outputs)


def _embedding(s: Saved) -> Call:
    return Call(
        "Embedding", *s.array("weight").shape,
        padding_idx=s.position("paddingValue") if s.whole("paddingValue", 0) > 0 else None,
        max_norm=s.number("maxNorm") if s["maxNorm"] else None,
        norm_type=unless(s.number("normType", 2), 2),
        scale_grad_by_freq=s.flag("shouldScaleGradByFreq") or None,
    ).with_parameters(weight=s.array("weight"))  # fmt: skip


def _padded_embedding(s: Saved) -> Call:
    call = _embedding(s)
    call.function, call.options["padding_idx"] = "PaddedEmbedding", 0
    return call


def _normalised_linear(s: Saved) -> Call:
    outputs, inputs = s.array("v").shape
    call = Call("LinearWeightNorm", inputs, outputs, eps=s.number("eps"), bias=s.has("bias") and None)
    return call.with_parameters(v=s.array("v"), g=s.array("g", outputs, 1), bias=s.array_if_any("bias", outputs))


def _partial_linear(s: Saved) -> Call:
    weight = s.part(s.part(s.part(s["network"]).entries()[0]).entries()[1]).array("weight")
    (outputs, inputs), chosen = weight.shape, s.array("partition", -1).astype(np.int64)
    call = Call("PartialLinear", inputs, outputs, chosen=len(chosen))
    return weighted(s, call, weight, outputs).with_buffers(partition=chosen)


def _index_linear(s: Saved) -> Call:
    """If it normalises, each row opens with its feature's largest value, the inverse of that, a rate and a shift."""
    rows, lead = s.array("weight"), s.whole("normalize", 0)
    weight = rows[:, lead:]
    call = Call("IndexLinear", *weight.shape, offset=s.whole("offset"), normalizes=bool(lead) or None)
    call.with_parameters(weight=weight, bias=s.array("bias", weight.shape[1]))
    if not lead:
        return call
    s.leaves_behind("the raising of each feature's largest value in training")
    return call.with_parameters(shift=rows[:, 3]).with_buffers(largest=rows[:, 0], inverse=rows[:, 1])


def _kmeans(s: Saved) -> Call:
    s.leaves_behind("the moving of nn.Kmeans's centres in training")
    return Call("Kmeans", *s.array("weight").shape).with_buffers(weight=s.array("weight"))


TABLE: dict[str, Rule] = {
    "Linear LinearNoBias": _linear,
    "Bilinear": lambda s: _linear(s, "Bilinear"),
    "LookupTable": _embedding,
    "LookupTableMaskZero": _padded_embedding,
    "OneHot .OneHot": direct("OneHot", "outputSize"),
    "Add CAdd": learned("Add", "bias"),
    "Mul CMul": learned("Mul", "weight"),
    "LinearWeightNorm": _normalised_linear,
    "PartialLinear": _partial_linear,
    "SparseLinear": lambda s: _linear(s, "SparseLinear"),
    "IndexLinear": _index_linear,
    "Cosine": learned("Cosine", "weight"),
    "Euclidean": learned("Euclidean", "weight"),
    "WeightedEuclidean": lambda s: learned("WeightedEuclidean", "weight")(s).with_parameters(scales=s.array("diagCov")),
    "Kmeans": _kmeans,
}
