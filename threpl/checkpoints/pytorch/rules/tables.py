"""Containers, and the layers that take or give tables."""

from dataclasses import replace

from threpl.checkpoints import layers
from threpl.checkpoints.pytorch import containers
from threpl.checkpoints.pytorch.calls import Call, Code
from threpl.checkpoints.pytorch.rules.making import Rule, direct, unless
from threpl.checkpoints.pytorch.saved import NoRule, Saved
from threpl.checkpoints.pytorch.sharing import Memory, entry_of, forked, merged
from threpl.core.tensor import Tensor
from threpl.formats.t7.values import Record


def _weight_norm(s: Saved) -> Call:
    """It becomes the plain layer."""
    module = s.part(s.entries()[0]).record
    combined = layers.combined(s.record, s.array("v"), s.array("g"))
    if combined is None:
        raise NoRule("its v and g do not fit its weight")
    weight = s.rearranged("v", lambda _: combined.copy())
    return s.converted(Record(module.class_name, module.fields | {"weight": Tensor.adopt(weight)}), "")


def _sum(s: Saved) -> Call:
    first = entry_of(s.sharing, 0)
    plain, changing = Call("Combine", Code("torch.add")), Call("Combine", Code("Tensor.add_"))
    return s.in_place(plain, changing, replace(first, repeats=0) if isinstance(first, Memory) else first)


def _along(function: str) -> Rule:
    return lambda s: Call(function, s.position("dimension"), sample_rank=s.optional("nInputDims"))


def _select_table(s: Saved) -> Call:
    if type(s["index"]) is str:
        return s.passing(Call("SelectTable", s.text("index")))
    return Call("SelectTable", s.position("index")).giving(entry_of(s.sharing, s.position("index")))


TABLE: dict[str, Rule] = {
    # Containers
    "Sequential LayerNormalization Maxout": containers.chain,
    "gModule": containers.graph,
    "ConcatTable": lambda s: containers.branches(s, "ConcatTable"),
    "Concat": lambda s: containers.branches(s, "Concat", dim=s.position("dimension")),
    "DepthConcat": lambda s: containers.branches(s, "DepthConcat", dim=s.position("dimension")),
    "ParallelTable": lambda s: containers.side_by_side(s, "ParallelTable", s.entries()),
    "Parallel": lambda s: containers.side_by_side(
        s, "Parallel", s.entries(), input_dim=s.position("inputDimension"), dim=s.position("outputDimension")
    ),
    "MapTable": containers.mapped,
    "Bottle": lambda s: containers.around(s, "Bottle", rank=unless(s.whole("nInputDim"), 2)),
    "Decorator DontCast NaN Profile GPU DataParallelTable": containers.inner,
    "WeightNorm": _weight_norm,
    "Container": lambda s: Call("Branches", *(s.converted(module, i) for i, module in enumerate(s.entries()))),
    "Serial FireModule": containers.inner,  # dpnn's
    "Inception": lambda s: Call("Inception", s.converted(s["module"] or s.entries()[0], 0, s.sharing)),
    # Tables
    "CAddTable": _sum,
    "CSubTable": lambda s: Call("Combine", Code("torch.sub")),
    "CMulTable": lambda s: Call("Combine", Code("torch.mul")),
    "CDivTable": lambda s: Call("Combine", Code("torch.div")),
    "CMaxTable": lambda s: Call("Combine", Code("torch.maximum")),
    "CMinTable": lambda s: Call("Combine", Code("torch.minimum")),
    "CAddTensorTable": lambda s: Call(
        "nn.Sequential", Call("ZipTableOneToMany"), Call("MapTable", Call("Combine", Code("torch.add")))
    ),
    "JoinTable": _along("JoinTable"),
    "SplitTable": lambda s: s.passing(_along("SplitTable")(s)),
    "SelectTable": _select_table,
    "NarrowTable": lambda s: s.passing(Call("NarrowTable", i := s.position("offset"), i + s.whole("length"))),
    "FlattenTable": lambda s: s.passing(Call("FlattenTable")),
    "ZipTable": lambda s: s.passing(Call("ZipTable")),
    "ZipTableOneToMany": lambda s: Call("ZipTableOneToMany").giving(merged(forked(s.sharing, s.fork()))),
    "MixtureTable": lambda s: Call("MixtureTable", dim=s.position("dim") if s["dim"] else None),
    "CriterionTable": lambda s: Call("CriterionTable", s.converted(s["criterion"], "criterion")),
    "nngraph.JustElement": lambda s: s.passing(Call("SelectTable", 0)),
    "nngraph.JustTable": lambda s: s.passing(Call("ConcatTable", Call("nn.Identity"))),
    "MM": lambda s: Call("MM", transposes_a=s.flag("transA") or None, transposes_b=s.flag("transB") or None),
    "MV": lambda s: Call("MV", transposes_a=s.flag("trans") or None),
    "DotProduct": direct("DotProduct"),
    "CosineDistance": direct("CosineDistance"),
    "PairwiseDistance": lambda s: Call("PairwiseDistance", s.number("norm"), eps=0),
    "Index": lambda s: Call("Index", s.position("dimension")),
    "MaskedSelect": direct("MaskedSelect"),
    "ReverseTable": lambda s: s.passing(Call("ReverseTable")),  # dpnn's
}
