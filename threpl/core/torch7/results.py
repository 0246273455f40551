"""Adaptors that give the core's array functions Torch7's way of taking and returning tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from threpl.core import indexing
from threpl.core.dtypes import Array, Number, Sizes, assign
from threpl.core.errors import TensorError, rank_of, shape_text
from threpl.core.generator import Generator
from threpl.core.storage import placed, transfer
from threpl.core.tensor import Tensor
from threpl.core.torch7 import pointwise, shapes
from threpl.core.torch7.adaptors import adaptor


def _arrays(arguments: Sequence[Any]) -> list[Any]:
    return [x.array if type(x) is Tensor else x for x in arguments]


def store(out: Tensor, values: Array | None) -> Tensor:
    """Resize `out` and fill it. `values` must be fresh: a result without a storage takes it over."""
    if values is None:
        return out
    if not values.size:
        return shapes.resize(out, ())
    if shapes.storage_of(out) is None:
        return Tensor.adopt(placed(values, out.dtype), out.dtype)
    out = shapes.resize(out, values.shape)
    transfer(out.array, values)
    return out


def _store_by_columns(out: Tensor, values: Array | None) -> Tensor:
    if values is None:
        return out
    rows = out.transpose(0, 1) if out.sizes == values.shape and out.strides[0] == 1 else out
    return store(rows, values.T).transpose(0, 1)


@adaptor
def value(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that gives a number or a boolean."""
    return lambda *arguments: function(*_arrays(arguments))


@adaptor
def stored(function: Callable[..., Any], layouts: str = "r") -> Callable[..., Any]:
    """`f(*results, *arguments)`, with a letter for each result: `r` by rows, `c` by columns."""
    if layouts == "r":
        return lambda out, *arguments: store(out, function(*_arrays(arguments)))
    count = len(layouts)
    stores = [store if layout == "r" else _store_by_columns for layout in layouts]

    def run(*arguments: Any) -> tuple[Tensor, ...]:
        values = function(*_arrays(arguments[count:]))
        return tuple([put(*pair) for put, pair in zip(stores, zip(arguments, values if count > 1 else [values]))])

    return run


def _spare(out: Tensor, arguments: Sequence[Any]) -> Array | None:
    """The elements of a result, if they may be written while the arguments are read."""
    if not out.count or out.dtype.memory.backend:
        return None
    cells = out.array
    operands = [x for argument in arguments for x in (argument if isinstance(argument, list) else [argument])]
    is_shared = any(isinstance(x, np.ndarray) and np.may_share_memory(x, cells) for x in operands)
    return cells if cells.flags.c_contiguous and not is_shared else None


@adaptor
def stored_directly(function: Callable[..., Any]) -> Callable[..., Tensor]:
    """`stored`, for a function that takes a `spare` array, and fills and gives that if it has the right shape."""

    def run(out: Tensor, *arguments: Any) -> Tensor:
        arrays = _arrays(arguments)
        if (spare := _spare(out, arrays)) is None:
            return store(out, function(*arrays))
        values = function(*arrays, spare=spare)
        return out if values is spare else store(out, values)

    return run


@adaptor
def in_place(function: Callable[..., None]) -> Callable[..., Tensor]:
    def run(*arguments: Any) -> Tensor:
        function(*_arrays(arguments))
        return arguments[0]

    return run


@adaptor
def pairing(function: Callable[..., Any]) -> Callable[..., Any]:
    """For `function(x, y, ...)`, where `y` need only have as many elements as `x`."""
    return lambda x, y, *rest: function(x.array, pointwise.paired(x, y), *_arrays(rest))


@adaptor
def masking(function: Callable[..., None]) -> Callable[..., Tensor]:
    def run(x: Tensor, mask: Tensor, values: Any) -> Tensor:
        function(x.array, pointwise.paired(x, mask), *_arrays([values]))
        return x

    return run


def select_masked(out: Tensor, x: Tensor, mask: Tensor) -> Tensor:
    return store(out, indexing.select_masked(x.array, pointwise.paired(x, mask)))


@adaptor
def sequence(function: Callable[..., Array]) -> Callable[..., Tensor]:
    """For ranges, which keep the result's shape if it has the right number of elements."""

    def run(out: Tensor, *arguments: Any) -> Tensor:
        values = function(out.dtype, *arguments)
        return store(out, values.reshape(out.sizes) if values.size == out.count else values)

    return run


def gather(out: Tensor, x: Tensor, dim: int, indices: Array) -> Tensor:
    values = indexing.gather(x.array, dim, indices)
    if out is shapes.OMITTED[out.dtype]:
        return store(out, values)
    indexing.leading(out.array, dim, values.shape, "the result")[...] = values
    return out


def _check_product_fits(x: Tensor, values: Array, role: str) -> None:
    if x.sizes != values.shape:
        template = "size mismatch: {} is {}, but the product is {} (output tensor of incorrect size)"
        raise TensorError(template, role, shape_text(x.sizes), shape_text(values.shape))


@adaptor
def product(function: Callable[[Array, Array], Array]) -> Callable[..., Tensor]:
    """`f(result, a, b)`. A result that is passed is not resized."""

    def run(out: Tensor, a: Tensor, b: Tensor) -> Tensor:
        values = function(a.array, b.array)
        if out is not shapes.OMITTED[out.dtype]:
            _check_product_fits(out, values, "the result, which is never resized,")
        return store(out, values)

    return run


@adaptor
def added_product(function: Callable[[Array, Array], Array]) -> Callable[..., Tensor]:
    """`f(result, beta, base, alpha, a, b)`: `beta * base + alpha * function(a, b)`."""

    def run(out: Tensor, beta: Number, base: Tensor, alpha: Number, a: Tensor, b: Tensor) -> Tensor:
        values = placed(function(a.array, b.array), out.dtype)
        _check_product_fits(base, values, "the tensor to add to")
        if alpha != 1:
            values *= alpha
        if beta == 0:
            return store(out, values)  # whatever NaNs the base holds
        out = shapes.resize(out, base.sizes)
        np.add(base.array if beta == 1 else base.array * beta, values, out.array)
        return out

    return run


@adaptor
def multiplying(function: Callable[[Array, Array], Array | Number]) -> Callable[[Tensor, Tensor], Tensor | Number]:
    """For the `*` between two tensors."""

    def run(a: Tensor, b: Tensor) -> Tensor | Number:
        ranks = rank_of(a.sizes), rank_of(b.sizes)
        if ranks not in ((1, 1), (2, 1), (2, 2)):
            template = "multiplication between {}D and {}D tensors not yet supported (for elementwise, use torch.cmul)"
            raise TensorError(template, *ranks)
        values = function(a.array, pointwise.paired(a, b) if ranks == (1, 1) else b.array)
        return values if isinstance(values, int | float) else store(shapes.empty(a.dtype), values)

    return run


_DRAWS_AT_ONCE = 1 << 17  # bounds a distribution's temporaries


def draw_one(distribution: Callable[..., Array]) -> Callable[..., Number]:
    return lambda generator, *parameters: distribution(generator, 1, *parameters).item()


@adaptor
def draw_into(distribution: Callable[..., Array]) -> Callable[..., Tensor]:
    """`f(x, generator, *parameters)` fills `x` in its own row-major order."""

    def run(x: Tensor, generator: Generator, *parameters: Any) -> Tensor:
        array = x.array
        if x.dtype.memory.backend:
            transfer(array, distribution(generator, x.count, *parameters).reshape(x.sizes))
            return x
        flat = array.reshape(-1) if array.flags.c_contiguous else np.empty(x.count, array.dtype)
        for start in range(0, x.count, _DRAWS_AT_ONCE):
            block = flat[start : start + _DRAWS_AT_ONCE]
            assign(block, distribution(generator, len(block), *parameters))
        if not array.flags.c_contiguous:
            array[...] = flat.reshape(x.sizes)
        return x

    return run


@adaptor
def draw_sized(distribution: Callable[..., Array]) -> Callable[[Tensor, Generator, Sizes], Tensor]:
    fill = draw_into(distribution)
    return lambda out, generator, sizes: fill(shapes.resize(out, sizes), generator)
