"""A caffemodel's layers. Weights stay in the file until they are asked for."""

import mmap
from math import prod
from typing import Any, NamedTuple

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.errors import TensorError
from threpl.extras import need
from threpl.formats.caffe.schema import classes, old_kind

_BLOBS_OF_LAYER = {2: ("OldLayer", 6), 100: ("Layer", 7)}  # by the layer's field in the net
_NUMBERS: dict[int, np.dtype[Any]] = {5: np.dtype("<f4"), 8: np.dtype("<f8")}  # by their field in a blob
_GRADIENTS = (6, 9)
_OLDEST_LAYER = 1  # a field of the old one
_SIZED, _AT_ONCE = 2, 1 << 20


def _varint(data: Any, at: int) -> tuple[int, int]:
    value = shift = 0
    while shift < 70:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
        if data[at - 1] < 128:
            return value, at
    raise IndexError


def _split(data: Any, at: int, end: int, wanted: Any) -> tuple[bytes, list[tuple[int, int, int]]]:
    """A message without its sized fields of the `wanted` numbers, and where those are. The library would copy them."""
    rest, found = [], []
    while at < end:
        key, start = _varint(data, at)
        if key & 7 in (0, _SIZED):
            length, start = _varint(data, start)
        stop = start + (length if key & 7 == _SIZED else {0: 0, 1: 8, 5: 4}[key & 7])
        if stop > end:
            raise IndexError
        if key & 7 == _SIZED and key >> 3 in wanted:
            found.append((key >> 3, start, stop))
        else:
            rest.append(data[at:stop])
        at = stop
    return b"".join(rest), found


class Blob(NamedTuple):
    sizes: tuple[int, ...]
    path: str
    spans: list[tuple[np.dtype[Any], int, int]]  # of packed numbers: their type, where they start, and how many
    loose: list[float]

    def read_into(self, out: Array) -> None:
        flat, done = out.reshape(-1), len(self.loose)
        if len(flat) != prod(self.sizes):
            raise TensorError("{} is damaged: a blob does not have the {} numbers of its shape", self.path, len(flat))
        flat[:done] = self.loose
        for dtype, start, count in self.spans:
            for first in range(0, count, _AT_ONCE):
                part = np.fromfile(
                    self.path, dtype, min(_AT_ONCE, count - first), offset=start + dtype.itemsize * first
                )
                flat[done : done + len(part)], done = part, done + len(part)


class Layer(NamedTuple):
    kind: str
    settings: Any  # the protobuf message
    blobs: list[Blob]


class Net(NamedTuple):
    settings: Any
    layers: list[Layer]


def _blob(data: Any, path: str, start: int, end: int) -> Blob:
    rest, found = _split(data, start, end, {*_NUMBERS, *_GRADIENTS})
    blob = classes()["Blob"].FromString(rest)
    spans = [
        (dtype, a, (b - a) // dtype.itemsize) for field, a, b in found if (dtype := _NUMBERS.get(field)) is not None
    ]
    loose = [*blob.data, *blob.double_data]
    count = len(loose) + sum(length for *_, length in spans)
    sizes = tuple(blob.shape.dim)
    if not sizes and (blob.num or count != 1):  # a lone number has no shape at all
        sizes = blob.num, blob.channels, blob.height, blob.width
    if min(sizes, default=0) < 0 or prod(sizes) != count:
        raise IndexError
    return Blob(sizes, path, spans, loose)


def _layer(data: Any, path: str, field: int, start: int, end: int) -> Layer:
    name, blob_field = _BLOBS_OF_LAYER[field]
    rest, blobs = _split(data, start, end, {blob_field})
    layer = classes()[name].FromString(rest)
    if name == "OldLayer" and not layer.type and _split(rest, 0, len(rest), {_OLDEST_LAYER})[1]:
        raise TensorError("{} is in Caffe's first format: convert it with Caffe's upgrade_net_proto_binary", path)
    kind = layer.type.decode(errors="replace") if name == "Layer" else old_kind(layer.type)
    return Layer(kind, layer, [_blob(data, path, first, stop) for _, first, stop in blobs])


def read(path: str) -> Net:
    damaged = need("google.protobuf.message").DecodeError
    with open(path, "rb") as file:
        try:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                rest, places = _split(data, 0, len(data), _BLOBS_OF_LAYER)
                net = Net(classes()["Net"].FromString(rest), [_layer(data, path, *place) for place in places])
        except TensorError:
            raise
        except (IndexError, KeyError, ValueError, damaged):
            net = Net(None, [])
    if not any(layer.blobs for layer in net.layers):
        raise TensorError("{} is not a whole Caffe model: its download may have failed", path)
    return net
