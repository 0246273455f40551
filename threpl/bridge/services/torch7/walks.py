"""`apply` and `map`, which call a Lua function for each element."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from threpl.bridge.context import Context
from threpl.bridge.failures import failure
from threpl.bridge.quirks import LuaFunction
from threpl.bridge.services import Refusal
from threpl.bridge.values import VALUE
from threpl.core.shortcuts import shortcut
from threpl.core.tensor import Tensor
from threpl.core.torch7 import shapes


def _cells(x: Tensor) -> Iterator[int]:
    if x.is_contiguous():
        return iter(range(x.offset, x.offset + x.count))
    *outer, (length, step) = zip(x.sizes, x.strides)
    starts = map(sum, itertools.product([x.offset], *[[i * stride for i in range(size)] for size, stride in outer]))
    rows = (range(start, start + length * step, step) if step else itertools.repeat(start, length) for start in starts)
    return itertools.chain.from_iterable(rows)


@shortcut("memory.walks.visit")
def walk(context: Context, _callback: LuaFunction, x: Tensor, *others: Tensor) -> Callable[[Any], Any]:
    """For `apply` and `map`: a function that stores one element's new value and reads the next.

    It takes nil to leave the element alone. The callback may resize a storage, so
    nothing is kept across calls but positions. The shortcut does the whole walk, and gives true.
    """
    tensors = (x, *others)
    for other in others:
        if other.dtype is not x.dtype:
            raise Refusal(f"expected a {x.dtype}Tensor, got a {other.dtype}Tensor: use :{x.dtype.method}()")
        if other.count != x.count:
            raise shapes.count_error(x, other)
    places = zip(*map(_cells, tensors))
    storages, cast = [t.storage for t in tensors], x.dtype.cast
    current, interrupts = (0,), context.interrupts

    def step(value: Any) -> Any:
        nonlocal current
        try:
            if interrupts.raised and interrupts.take():
                raise KeyboardInterrupt
            if value is not None:
                storages[0].data[current[0]] = cast(value)
            current = next(places, ())
            if len(current) == 1:
                return VALUE, storages[0].data.item(current[0])
            return VALUE, *[storage.data.item(cell) for storage, cell in zip(storages, current)]
        except IndexError:
            return failure("", Refusal("tensor out of bounds of its storage, which has shrunk"))
        except BaseException as error:
            return failure("", error)

    return step
