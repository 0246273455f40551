"""A caffemodel's weights as named arrays."""

from functools import partial

import numpy as np

from threpl.core.dtypes import Array
from threpl.formats.arrays.stored import Stored
from threpl.formats.caffe.reading import Blob, Layer

# The sums are Caffe's own: divided by the factor, they give the statistics.
_NAMES = {"BatchNorm": ("mean_sum", "variance_sum", "factor")}


def _read(blob: Blob, dtype: np.dtype[np.floating]) -> Array:
    blob.read_into(array := np.empty(blob.sizes, dtype))
    return array


def name_of(layer: Layer) -> str:
    return layer.settings.name.decode(errors="surrogateescape")


def list_arrays(layer: Layer) -> list[Stored]:
    names, found = dict(enumerate(_NAMES.get(layer.kind, ("weight", "bias")))), []
    for i, blob in enumerate(layer.blobs):
        dtype = np.result_type(np.float32, *(own for own, _, _ in blob.spans))
        found.append(Stored(f"{name_of(layer)}.{names.get(i, i)}", dtype.name, blob.sizes, partial(_read, blob, dtype)))
    return found
