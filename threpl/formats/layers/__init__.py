"""Bringing saved nn layers up to date as they are loaded, by `torch.load` and `threpl.load` alike.

`old.py` has the rules for layers that earlier versions of nn saved, and `gpu.py` the CPU equivalents of GPU layers. A
rule sees a layer as `Fields`, whichever language holds it. No rule raises for a layer that makes no sense: it leaves
that one alone, for its first use to report.
"""

import re
from collections import Counter

from threpl.core.dtypes import BY_NAME, DType
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes
from threpl.formats.layers import gpu, old
from threpl.formats.layers.fields import Fields

_GPU_TYPE = re.compile(r"torch\.Cuda([A-Za-z]*)Tensor")
_TYPE = re.compile(r"torch\.([A-Za-z]+)Tensor")
# Subclasses of these have buffers of their own kind, or none.
_BASES = ("nn.Module", "nn.Container", "nn.Criterion", "nn.Decorator")
_LIST_OUTPUT = "ConcatTable FlattenTable MapTable NarrowTable ParallelTable SplitTable ZipTable ZipTableOneToMany"
_LIST_GRADIENT = """CAddTable CAddTensorTable CDivTable CMaxTable CMinTable CMulTable CSubTable CriterionTable
    FlattenTable JoinTable MapTable NarrowTable ParallelCriterion ParallelTable SelectTable ZipTable
    ZipTableOneToMany"""
_PAIR_GRADIENT = """Bilinear CosineDistance CosineEmbeddingCriterion DotProduct Index L1HingeEmbeddingCriterion MM MV
    MarginRankingCriterion MaskedSelect PairwiseDistance"""


def upgrade(layer: Fields, name: str, gpu_layers: gpu.Treatment, has_device: bool = False) -> str:
    """`name` is the class in the file, or the stock class that it derives from. Gives what that has become."""
    for field in () if has_device else ("_type", "moduleType"):
        if isinstance(kind := layer[field], str) and (found := _GPU_TYPE.fullmatch(kind)):
            layer[field] = f"torch.{found[1] or 'Float'}Tensor"
    name = gpu.convert(layer, name, gpu_layers)
    old.upgrade(layer, name)
    return name


def is_stripped(layer: Fields, name: str) -> bool:
    """A missing `gradInput` alone is no loss: it is how a first layer is told to skip that gradient."""
    return name.startswith("nn.") and name not in _BASES and layer["output"] is None


def restore_buffers(layer: Fields, name: str, dtypes: Counter[DType], default: DType) -> None:
    """Gives a stripped layer an empty `output` and `gradInput`. `dtypes` counts the tensors of the whole file."""
    stated = _TYPE.fullmatch(kind) if isinstance(kind := layer["_type"], str) else None
    own = [x.dtype for x in map(layer.__getitem__, ("weight", "running_mean", "gradInput")) if isinstance(x, Tensor)]
    usual = [dtype for dtype, _ in dtypes.most_common() if dtype.is_float]
    dtype = next(filter(None, [*own, stated and BY_NAME.get(stated[1]), *usual, default]))
    short = name.removeprefix("nn.")
    is_criterion = short.endswith("Criterion") or short == "L1Cost"
    layer["output"] = 0 if is_criterion else [] if short in _LIST_OUTPUT.split() else shapes.empty(dtype)
    if short in _PAIR_GRADIENT.split():
        layer.fill_in(gradInput=[shapes.empty(dtype), shapes.empty(dtype)])
    elif short == "MixtureTable":
        layer.fill_in(gradInput=[shapes.empty(dtype), []])
    else:
        layer.fill_in(gradInput=[] if short in _LIST_GRADIENT.split() else shapes.empty(dtype))
