"""Connection maps, which run as convolutions with a dense `planes x planes x ...` weight that is mostly zeros."""

from collections.abc import Callable

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.errors import TensorError, shape_text
from threpl.kernels import convolution
from threpl.kernels.convolution import accumulate

__all__ = ["accumulate", "collect", "expand", "forward", "transposed"]


def _redo_by_plane(
    result: Array, source: Array, weight: Array, bias: Array | None, run: Callable[[Array, Array, Array], None]
) -> None:
    """Zero times NaN or inf reaches planes that have no connection to it, so then each takes only its own sources."""
    if np.isfinite(result.sum()):
        return
    for plane, kernels in enumerate(weight):
        alone, sources = np.zeros_like(result[..., :1, :, :], order="C"), np.flatnonzero(kernels.any((1, 2)))
        if len(sources):
            run(alone, source[..., sources, :, :].copy(), kernels[sources])
        result[..., plane : plane + 1, :, :] = alone if bias is None else alone + bias[plane]


def forward(x: Array, y: Array, weight: Array, bias: Array | None, _groups: int, *geometry: int) -> None:
    convolution.forward(x, y, weight, bias, 1, *geometry)
    _redo_by_plane(y, x, weight, bias, lambda y, x, kernels: convolution.forward(x, y, kernels, None, 1, *geometry))


def transposed(x: Array, y: Array, weight: Array, bias: Array | None, _groups: int, *geometry: int) -> None:
    convolution.transposed(x, y, weight, bias, 1, *geometry)
    by_source = weight.swapaxes(0, 1)
    _redo_by_plane(
        x, y, by_source, bias, lambda x, y, kernels: convolution.transposed(x, y, kernels, None, 1, *geometry)
    )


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
