"""A Caffe model as a list of nn layers, for `lua/stand_ins/loadcaffe.lua` to build."""

from typing import Any

from threpl.core.dtypes import Array
from threpl.formats import caffe
from threpl.formats.caffe import Blob, Layer

_PLAIN = {"Sigmoid": "Sigmoid", "TanH": "Tanh", "AbsVal": "Abs", "Softmax": "SoftMax", "SoftmaxWithLoss": "SoftMax"}
_PASSING = ("Split", "Input", "Accuracy", "Silence", "Data", "Loss", "HDF5Output")  # how their kinds end

Recipe = tuple[str, list[Any]]  # a class of nn, and its arguments


def _pair(settings: Any, name: str, default: int) -> list[int]:
    """The width, then the height."""
    both = list(getattr(settings, name)) or [default]
    return [getattr(settings, f"{name}_w", 0) or both[-1], getattr(settings, f"{name}_h", 0) or both[0]]


def _given(settings: Any, **defaults: float) -> list[float]:
    """A setting is a Float, whose shortest digits are what its author wrote."""
    return [float(f"{getattr(settings, k):.7g}") if settings.HasField(k) else value for k, value in defaults.items()]


def _convolution(layer: Layer) -> Recipe:
    settings, (outputs, inputs, high, wide) = layer.settings.convolution_param, layer.blobs[0].sizes
    sizes = [
        inputs * (settings.group or 1),
        outputs,
        wide,
        high,
        *_pair(settings, "stride", 1),
        *_pair(settings, "pad", 0),
    ]
    dilation = _pair(settings, "dilation", 1)
    return ("SpatialConvolution", sizes) if dilation == [1, 1] else ("SpatialDilatedConvolution", sizes + dilation)


def _pooling(settings: Any) -> Recipe | None:
    if settings.pool > 1:
        return None
    word = "Average" if settings.pool else "Max"
    if settings.global_pooling:
        return f"SpatialAdaptive{word}Pooling", [1, 1]
    sizes = [*_pair(settings, "kernel_size", 0), *_pair(settings, "stride", 1), *_pair(settings, "pad", 0)]
    return f"Spatial{word}Pooling", sizes


def _recipe(layer: Layer) -> Recipe | None:
    kind, settings = layer.kind, layer.settings
    if kind == "Convolution" and layer.blobs and len(layer.blobs[0].sizes) == 4:
        return _convolution(layer)
    if kind == "InnerProduct" and layer.blobs and len(layer.blobs[0].sizes) > 1:
        return "Linear", list(layer.blobs[0].sizes[:-3:-1])
    if kind == "Pooling":
        return _pooling(settings.pooling_param)
    if kind == "ReLU":
        (slope,) = _given(settings.relu_param, negative_slope=0)
        return ("LeakyReLU", [slope, True]) if slope else ("ReLU", [True])
    if kind == "LRN":
        name = "LRNWithinPlanes" if settings.lrn_param.norm_region else "SpatialCrossMapLRN"
        return name, _given(settings.lrn_param, local_size=5, alpha=1, beta=0.75, k=1)
    if kind == "Dropout":
        return "Dropout", _given(settings.dropout_param, dropout_ratio=0.5)
    return ("View", [-1]) if kind == "Flatten" else (_PLAIN[kind], []) if kind in _PLAIN else None


def layers(path: str) -> list[dict[str, Any]]:
    """Each has a `name`; and its `class` and `arguments`, or a `problem`, or neither if it computes nothing."""
    described: list[dict[str, Any]] = []
    current: set[bytes] = set()  # the names of what the chain has computed so far
    for layer in caffe.read(path):
        settings, recipe = layer.settings, _recipe(layer)
        entry = {"name": settings.name, "kind": layer.kind, "blobs": [Held(blob) for blob in layer.blobs]}
        follows = not current or not settings.bottom or settings.bottom[0] in current
        if not recipe and layer.kind.endswith(_PASSING):
            current |= set(settings.top) if layer.kind == "Split" and current and follows else set()
        else:
            if recipe and follows:
                entry["class"], entry["arguments"] = recipe
            else:
                entry["problem"] = (
                    "starts a branch" if recipe else f"is a {layer.kind}, which loadcaffe has no layer for"
                )
            current = set(settings.top)
        if layer.kind == "Convolution":
            entry |= {"groups": settings.convolution_param.group or 1}
        described.append(entry | {"sizes": [list(blob.sizes) for blob in layer.blobs]})
    return described


class Held:
    """Keeps a blob, which is a tuple, from becoming a Lua table."""

    def __init__(self, blob: Blob) -> None:
        self.blob = blob


def fill(target: Array, held: Held) -> None:
    held.blob.read_into(target)
