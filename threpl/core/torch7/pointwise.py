"""Running elementwise kernels as Torch7 does: paired by count, into a resized result, in order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from threpl.core import elementwise, overlap, parallel
from threpl.core.dtypes import Array, DType, Number, Sizes
from threpl.core.elementwise import Kernel
from threpl.core.storage import transfer
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes
from threpl.core.torch7.adaptors import adaptor


def _run(kernel: Kernel, operands: Sequence[Any], out: Tensor) -> Tensor:
    sizes, storage = out.sizes, out.storage
    tangled = out.repeats is not False and overlap.repeats_cells(out)
    arguments = []
    for x in operands:
        if type(x) is Tensor:
            if x.storage is storage and x is not out:
                tangled = tangled or overlap.interferes(out, x)
            x = x.array if x.sizes == sizes else x.array.reshape(sizes)
        arguments.append(x)
    array = out.array
    if tangled:
        overlap.run_in_order(kernel, operands, out)
    elif out.count < parallel.THRESHOLD or out.dtype.memory.backend:
        kernel(*arguments, array)
    else:
        parallel.elementwise(kernel, [*arguments, array])
    return out


@adaptor
def operation(kernel: Kernel) -> Callable[..., Tensor]:
    """`f(result, *operands)`. The result takes the shape of the first tensor among the operands."""

    def run(out: Tensor, *operands: Any) -> Tensor:
        first = None
        for x in operands:
            if type(x) is Tensor:
                if first is None:
                    first = x
                elif x.count != first.count:
                    raise shapes.count_error(first, x)
        assert first is not None
        if out is shapes.OMITTED[out.dtype] and first.count:
            out = Tensor.blank(out.dtype, first.sizes)
            out.repeats = False
        elif out.sizes != first.sizes:
            out = shapes.resize(out, first.sizes)
        return _run(kernel, operands, out)

    return run


def on_numbers(kernel: Kernel) -> Callable[..., Number]:
    """`f(dtype, *numbers)`: the same kernel, for calls such as `torch.sqrt(2)`."""

    def run(dtype: DType, first: Number, *others: Number) -> Number:
        cell = np.array([first], dtype.numpy)
        kernel(cell, *others, cell)
        return cell.item()

    return run


def paired(x: Tensor, y: Tensor) -> Array:
    """`y`'s elements in the shape of `x`."""
    if x.count != y.count:
        raise shapes.count_error(x, y)
    return y.array.reshape(x.sizes)


def copy(out: Tensor, x: Tensor) -> Tensor:
    if out.count != x.count:
        raise shapes.count_error(out, x)
    if out.dtype.memory.backend is not x.dtype.memory.backend:
        transfer(out.array, x.array.reshape(out.sizes))
        return out
    return _run(elementwise.copy, (x,), out)


def fill(out: Tensor, value: Number) -> Tensor:
    if out.count < 4 * parallel.THRESHOLD or out.dtype.memory.backend:
        out.array.fill(value)
    else:
        parallel.elementwise(np.ndarray.fill, [out.array, value])
    return out


def filled(out: Tensor, sizes: Sizes, value: Number) -> Tensor:
    fresh = shapes.storage_of(out) is None
    out = shapes.resize(out, sizes)
    return out if fresh and value == 0 else fill(out, value)


def reshape(out: Tensor, x: Tensor, sizes: Sizes) -> Tensor:
    shape = shapes.trim(sizes) or (0,)
    wanted = Tensor(out.storage, 0, shape, shape)
    if wanted.count != x.count:
        raise shapes.count_error(x, wanted)
    return copy(shapes.resize(out, shape), x)


def converted(x: Tensor, dtype: DType) -> Tensor:
    if x.dtype is dtype:
        return x
    return copy(Tensor.blank(dtype, x.sizes), x) if x.count else shapes.empty(dtype)


def clone(x: Tensor) -> Tensor:
    if x.count >= parallel.THRESHOLD:
        return copy(Tensor.blank(x.dtype, x.sizes), x)
    return x.clone() if x.count else shapes.empty(x.dtype)
