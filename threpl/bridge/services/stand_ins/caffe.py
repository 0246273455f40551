"""A Caffe model as a list of nn layers, for `lua/stand_ins/loadcaffe.lua` to build.

A rule takes a layer, its settings and the number of axes of its input, the batch included. It obeys each setting that
bears on the output, or refuses it by name.
"""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from threpl.core.dtypes import Array
from threpl.formats.caffe import reading, schema, wiring
from threpl.formats.caffe.reading import Blob, Layer

Recipe = dict[str, Any]  # a `class` and its `arguments`, and whatever else building it takes


class _Refused(Exception):
    """Ends the sentence "the layer ..."."""


def _recipe(class_name: str, *arguments: object, **more: object) -> Recipe:
    return {"class": class_name, "arguments": list(arguments), **more}


def _unless(is_possible: object, name: str, value: object) -> None:
    if not is_possible:
        raise _Refused(f"has {name}: {value}, which loadcaffe cannot obey")


def _written(number: float) -> float:
    """A setting is a Float, whose shortest digits are what its author wrote."""
    return float(str(np.float32(number)))


def _over_channels(settings: Any, rank: int) -> None:
    _unless(settings.axis in (1, 1 - rank), "axis", settings.axis)


def _of_rank(rank: int, *possible: int) -> None:
    if rank not in possible:
        raise _Refused(f"takes an input of {rank} axes, which loadcaffe has no such layer for")


def _fitting(layer: Layer, is_fit: object) -> None:
    if not is_fit:
        shapes = ", ".join("x".join(map(str, blob.sizes)) or "1" for blob in layer.blobs) or "none"
        raise _Refused(f"has blobs that do not fit its settings: {shapes}")


def _biased(layer: Layer, settings: Any, outputs: int) -> bool:
    _fitting(layer, [prod(blob.sizes) for blob in layer.blobs[1:]] in ([], [outputs] * settings.bias_term))
    return bool(settings.bias_term)


def _pair(settings: Any, name: str, default: list[int], least: int = 1) -> list[int]:
    """The width, then the height. Caffe has one number, or a height and a width in a list or in two fields."""
    stem, both = name.removesuffix("_size"), list(getattr(settings, name))
    if name != "dilation" and (settings.HasField(f"{stem}_h") or settings.HasField(f"{stem}_w")):
        name, both = f"{stem}_h and {stem}_w", [getattr(settings, f"{stem}_h"), getattr(settings, f"{stem}_w")]
    both = both or default
    _unless(len(both) <= 2 and min(both) >= least, name, both)
    return [both[-1], both[0]]


def _convolution(layer: Layer, settings: Any, rank: int) -> Recipe:
    _of_rank(rank, 4)
    _over_channels(settings, rank)
    _fitting(layer, layer.blobs and len(layer.blobs[0].sizes) == 4)
    outputs, inputs, high, wide = layer.blobs[0].sizes
    _unless(settings.group and not outputs % settings.group, "group", settings.group)
    _fitting(
        layer, settings.num_output in (0, outputs) and _pair(settings, "kernel_size", [high, wide]) == [wide, high]
    )
    sizes = [inputs * settings.group, outputs, wide, high, *_pair(settings, "stride", [1])]
    sizes += _pair(settings, "pad", [0], least=0)
    more = {"groups": settings.group, "hasBias": _biased(layer, settings, outputs)}
    if (dilation := _pair(settings, "dilation", [1])) == [1, 1]:
        return _recipe("SpatialConvolution", *sizes, **more)
    return _recipe("SpatialDilatedConvolution", *sizes, *dilation, **more)


def _inner_product(layer: Layer, settings: Any, rank: int) -> Recipe:
    _over_channels(settings, rank)
    _fitting(layer, layer.blobs and len(layer.blobs[0].sizes) > 1 and prod(layer.blobs[0].sizes[:-2]) == 1)
    outputs, inputs = layer.blobs[0].sizes[-2:][:: -1 if settings.transpose else 1]
    _fitting(layer, settings.num_output in (0, outputs))
    return _recipe(
        "Linear", inputs, outputs, hasBias=_biased(layer, settings, outputs), isTransposed=settings.transpose
    )


def _pooling(_layer: Layer, settings: Any, rank: int) -> Recipe:
    _of_rank(rank, 4)
    _unless(settings.pool < 2, "pool", "STOCHASTIC")
    word = "Average" if settings.pool else "Max"
    if settings.global_pooling:
        return _recipe(f"SpatialAdaptive{word}Pooling", 1, 1)
    kernel, pad = _pair(settings, "kernel_size", [0]), _pair(settings, "pad", [0], least=0)
    _unless(all(2 * p <= k for p, k in zip(pad, kernel)), "pad", f"{max(pad)}, over half of its kernel")
    stride = _pair(settings, "stride", [1])
    return _recipe(f"Spatial{word}Pooling", *kernel, *stride, *pad, roundsUp=not settings.round_mode)


def _lrn(_layer: Layer, settings: Any, rank: int) -> Recipe:
    _of_rank(rank, 4)
    _unless(settings.local_size % 2, "local_size", settings.local_size)
    numbers = map(_written, (settings.alpha, settings.beta, settings.k))
    return _recipe("LRNWithinPlanes" if settings.norm_region else "SpatialCrossMapLRN", settings.local_size, *numbers)


def _relu(_layer: Layer, settings: Any, _rank: int) -> Recipe:
    slope = _written(settings.negative_slope)  # in place, a negative one would hide the input's sign from backward
    return _recipe("LeakyReLU", slope, slope > 0) if slope else _recipe("ReLU", True)


def _prelu(layer: Layer, settings: Any, rank: int) -> Recipe:
    _of_rank(rank, 2, 4)
    _fitting(layer, len(layer.blobs) == 1)
    count = prod(layer.blobs[0].sizes)
    _fitting(layer, count == 1 or not settings.channel_shared)
    return _recipe("PReLU") if count == 1 else _recipe("PReLU", count, needsBatch=rank > 2)


def _dropout(_layer: Layer, settings: Any, _rank: int) -> Recipe:
    _unless(0 <= settings.dropout_ratio < 1, "dropout_ratio", _written(settings.dropout_ratio))
    return _recipe("Dropout", _written(settings.dropout_ratio))


def _flatten(_layer: Layer, settings: Any, rank: int) -> Recipe:
    if settings:  # the old format has none
        _over_channels(settings, rank)
        _unless(settings.end_axis in (-1, rank - 1), "end_axis", settings.end_axis)
    return _recipe("View", -1)


def _softmax(_layer: Layer, settings: Any, rank: int) -> Recipe:
    _of_rank(rank, 2, 4)
    _over_channels(settings, rank)
    return _recipe("SoftMax")


def _batch_norm(layer: Layer, settings: Any, rank: int) -> Recipe:
    _of_rank(rank, 2, 4)
    counts = [prod(blob.sizes) for blob in layer.blobs]
    _fitting(layer, counts[1:] == [*counts[:1], 1])
    name = "BatchNormalization" if rank == 2 else "SpatialBatchNormalization"
    momentum = round(1 - _written(settings.moving_average_fraction), 9)
    return _recipe(name, counts[0], _written(settings.eps), momentum, False, train=not settings.use_global_stats)


def _scale(layer: Layer, settings: Any, rank: int) -> Recipe:
    if len(layer.settings.bottom) > 1:
        raise _Refused("is a Scale of two inputs, which loadcaffe has no layer for")
    _fitting(layer, layer.blobs)
    sizes, axis = layer.blobs[0].sizes, settings.axis + rank * (settings.axis < 0)
    if not settings.num_axes:
        sizes, axis = (), 1
    _unless(1 <= axis < rank, "axis", settings.axis)
    axes = rank - axis if settings.num_axes == -1 else settings.num_axes
    _unless(len(sizes) == axes <= rank - axis, "num_axes", settings.num_axes)
    spread = [1] * axis + list(sizes) + [1] * (rank - axis - axes)
    return _recipe("Scale", *spread, hasBias=_biased(layer, settings, prod(sizes)), needsBatch=True)


def _plain(class_name: str) -> Callable[[Layer, Any, int], Recipe]:
    return lambda _layer, _settings, _rank: _recipe(class_name)


# Each kind's field of settings, and its rule.
_RULES = {
    "Convolution": ("convolution_param", _convolution),
    "InnerProduct": ("inner_product_param", _inner_product),
    "Pooling": ("pooling_param", _pooling),
    "LRN": ("lrn_param", _lrn),
    "ReLU": ("relu_param", _relu),
    "PReLU": ("prelu_param", _prelu),
    "Dropout": ("dropout_param", _dropout),
    "Flatten": ("flatten_param", _flatten),
    "Softmax": ("softmax_param", _softmax),
    "SoftmaxWithLoss": ("softmax_param", _softmax),
    "BatchNorm": ("batch_norm_param", _batch_norm),
    "Scale": ("scale_param", _scale),
    "Sigmoid": ("", _plain("Sigmoid")),
    "TanH": ("", _plain("Tanh")),
    "AbsVal": ("", _plain("Abs")),
}


def _translated(layer: Layer, rank: int) -> Recipe:
    if layer.kind not in _RULES:
        raise _Refused(f"is a {layer.kind}, which loadcaffe has no layer for")
    field, rule = _RULES[layer.kind]
    settings = getattr(layer.settings, field, None)
    if settings and (unknown := schema.unknown_fields(settings)):
        raise _Refused(f"has a setting from a fork of Caffe: number {unknown[0]} of its {field}")
    return rule(layer, settings, rank)


def layers(path: str) -> list[dict[str, Any]]:
    """Each has a `name` and a `rank`; and a recipe, or a `problem`, or both if it starts a branch."""
    net = reading.read(path)
    described, rank = [], wiring.input_rank(net)
    for layer, follows in wiring.steps(net):
        entry = {"name": layer.settings.name, "rank": rank, "problem": None if follows else "starts a branch"}
        entry |= {"blobs": [Held(blob) for blob in layer.blobs], "sizes": [list(blob.sizes) for blob in layer.blobs]}
        try:
            entry |= _translated(layer, rank)
        except _Refused as refusal:
            entry["problem"] = str(refusal)
        described.append(entry)
        if entry.get("class") in ("Linear", "View"):
            rank = 2
    return described


class Held:
    """Keeps a blob, which is a tuple, from becoming a Lua table."""

    def __init__(self, blob: Blob) -> None:
        self.blob = blob


def fill(target: Array, held: Held) -> None:
    held.blob.read_into(target)
