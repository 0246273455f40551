"""Moving kernels between a list of connections and a dense `planes x planes x ...` weight."""

from __future__ import annotations

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.errors import TensorError, shape_text


def _places(layer: str, dense: Array, kernels: Array, table: Array, full: bool) -> tuple[Array, Array]:
    """Each row of `table` is an input plane and an output plane, counted from 1."""
    places = table.astype(np.intp)[:, :: 1 if full else -1] - 1
    if kernels.shape != (len(places), *dense.shape[2:]):
        template = "{}: size mismatch: the weight is {}, but there are {} connections with {} kernels"
        raise TensorError(template, layer, shape_text(kernels.shape), len(places), shape_text(dense.shape[2:]))
    if places.min() < 0 or (places >= dense.shape[:2]).any():
        raise TensorError("{}: the connection table names a plane that the layer does not have", layer)
    return places[:, 0], places[:, 1]


def expand(layer: str, dense: Array, kernels: Array, table: Array, full: bool) -> None:
    """Adds each kernel to its place in `dense`. A connection may be listed twice."""
    np.add.at(dense, _places(layer, dense, kernels, table, full), kernels)


def collect(layer: str, dense: Array, kernels: Array, table: Array, full: bool) -> None:
    """Adds to each kernel what its place in `dense` holds."""
    kernels += dense[_places(layer, dense, kernels, table, full)]
