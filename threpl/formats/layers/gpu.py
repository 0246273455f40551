"""The CPU equivalents of `cudnn`'s layers, and of nn.DataParallelTable."""

import enum
from collections.abc import Callable
from functools import partial
from typing import Any

from threpl.core.dtypes import FLOAT, LONG, DType
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes
from threpl.formats.layers.fields import Fields
from threpl.formats.layers.old import Rule, defaults
from threpl.formats.t7.values import Record

PARALLEL_TABLE = "nn.DataParallelTable"


class Treatment(enum.Enum):
    KEEP = enum.auto()  # the class exists, as a subclass of its equivalent, and needs only that one's fields
    RENAME = enum.auto()  # it becomes its equivalent if that is a single layer, so that the model keeps its shape
    EXPAND = enum.auto()  # it becomes layers that threpl's nn has, in a Sequential if it takes several
    PORT = enum.auto()  # the same for Torch7's own nn, whose convolutions have no groups


def _dtype(layer: Fields) -> DType:
    return next((x.dtype for x in (layer["weight"], layer["output"]) if isinstance(x, Tensor)), FLOAT)


def _new(class_name: str, dtype: DType, **fields: Any) -> Record:
    buffers = {"output": shapes.empty(dtype), "gradInput": shapes.empty(dtype), "_type": f"torch.{dtype}Tensor"}
    return Record(f"nn.{class_name}", buffers | fields)


def _copy(layer: Fields, class_name: str, **changes: Any) -> Record:
    fields = {name: layer[name] for name in layer.names() if name not in ("output", "gradInput")}
    return _new(class_name, _dtype(layer), **(fields | changes))


def _become_sequence(layer: Fields, steps: list[Any]) -> None:
    sequence = _new("Sequential", _dtype(layer), modules=steps, train=layer["train"]).fields
    if isinstance(layer["_type"], str):
        sequence["_type"] = layer["_type"]
    layer.update(**(dict.fromkeys(layer.names()) | sequence))
    layer.become("nn.Sequential")


def _groups(class_name: str, layer: Fields) -> list[Any] | None:
    """Each group convolves its own planes, and the results are joined."""
    groups, dtype, weight = layer.whole("groups"), _dtype(layer), layer.tensor("weight")
    if not weight or weight.sizes[0] % groups:
        return None
    inputs, outputs, branches = layer.whole("nInputPlane") // groups, weight.sizes[0] // groups, []
    for i in range(groups):
        shares = {
            name: Tensor(x.storage, x.offset + i * outputs * x.strides[0], (outputs, *x.sizes[1:]), x.strides)
            for name in ("weight", "bias", "gradWeight", "gradBias")
            if (x := layer.tensor(name)) and x.sizes[0] == weight.sizes[0]
        }
        part = _copy(layer, class_name, nInputPlane=inputs, nOutputPlane=outputs, groups=None, **shares)
        planes = _new("Narrow", dtype, dimension=-3, index=i * inputs + 1, length=inputs)
        branches.append(_new("Sequential", dtype, modules=[planes, part]))
    join = _new("JoinTable", dtype, dimension=1, nInputDims=3, gradInput=[], size=Storage.zeros(LONG, 0))
    return [_new("ConcatTable", dtype, modules=branches, output=[]), join]


def _padding_in_time(layer: Fields) -> list[Any]:
    settings = {"dim": 1, "nInputDim": 2, "value": 0, "index": 1}
    pads = [
        _new("Padding", _dtype(layer), pad=side * layer.whole("padW"), outputSize=Storage.zeros(LONG, 0), **settings)
        for side in (-1, 1)
    ]
    return [*pads, _copy(layer, "TemporalConvolution", padW=None)]


def _full_buffers(layer: Fields) -> None:
    layer.fill_in(**{name: shapes.empty(_dtype(layer)) for name in ("ones", "finput", "fgradInput")})


def _temporal(layer: Fields) -> None:
    """cudnn runs it as a spatial convolution one frame wide, unless it was converted from nn and kept those fields."""
    if layer["kH"] is not None:
        layer.update(kW=layer["kH"], dW=layer["dH"], padW=layer["padH"], kH=None, dH=None, padH=None)


def _average(layer: Fields) -> None:
    layer.fill_in(divide=True, count_include_pad=layer["mode"] != "CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING")


def _clipped(layer: Fields) -> None:
    layer.update(min_val=0, max_val=layer["ceiling"])


def _cross_entropy(criterion: Fields) -> None:
    criterion.update(lsm=criterion["lsm"] or criterion["slsm"], slsm=None)


_SAME = """SpatialConvolution VolumetricConvolution SpatialMaxPooling VolumetricMaxPooling VolumetricAveragePooling
    SpatialCrossMapLRN BatchNormalization SpatialBatchNormalization VolumetricBatchNormalization Tanh Sigmoid SoftMax
    LogSoftMax SpatialSoftMax SpatialLogSoftMax"""
# For each cudnn class: its equivalent in nn, and the rule that gives an instance that one's fields.
EQUIVALENTS: dict[str, tuple[str, Rule]] = {
    f"cudnn.{name}": (f"nn.{twin or name}", rule)
    for name, twin, rule in [
        *((name, "", defaults()) for name in _SAME.split()),
        ("TemporalConvolution", "", _temporal),
        ("SpatialFullConvolution", "", _full_buffers),
        ("VolumetricFullConvolution", "", _full_buffers),
        ("SpatialAveragePooling", "", _average),
        ("ReLU", "", defaults(threshold=0, val=0, inplace=False)),
        ("ClippedReLU", "HardTanh", _clipped),
        ("SpatialCrossEntropyCriterion", "CrossEntropyCriterion", _cross_entropy),
    ]
}


class NoEquivalent(ValueError):
    def __init__(self, what: str) -> None:
        super().__init__(f"cannot load {what}: it runs only on a GPU, and has no CPU equivalent")


def _expansion(layer: Fields, name: str, treatment: Treatment) -> Callable[[Fields], list[Any] | None] | None:
    """What gives the steps of a layer that no single layer of nn can stand for."""
    if name == PARALLEL_TABLE:
        return lambda layer: layer.entries("modules")[:1]  # old files hold a copy for each GPU
    if name == "cudnn.TemporalConvolution":
        return _padding_in_time if layer.whole("padW" if layer["kH"] is None else "padH") else None
    is_grouped = "Convolution" in name and layer.whole("groups") > 1
    if is_grouped and treatment is not Treatment.KEEP and treatment is not Treatment.EXPAND:
        short = name.partition(".")[2]
        return (
            partial(_groups, short) if short in ("SpatialConvolution", "SpatialDilatedConvolution") else lambda _: None
        )
    return None


def convert(layer: Fields, name: str, treatment: Treatment) -> str:
    """Gives the class of nn whose fields the layer now has, or else `name`."""
    expansion = _expansion(layer, name, treatment)
    if expansion and treatment is Treatment.RENAME:
        return name
    twin, adapt = EQUIVALENTS.get(name, (name, None))
    if adapt:
        adapt(layer)
    if expansion and treatment is not Treatment.KEEP:
        if (steps := expansion(layer)) is None:
            raise NoEquivalent(f"a {name} with {layer.whole('groups')} groups")
        _become_sequence(layer, steps)
        return "nn.Sequential"
    if adapt and treatment is not Treatment.KEEP:
        layer.become(twin)
    return twin
