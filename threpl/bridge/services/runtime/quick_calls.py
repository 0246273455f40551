"""The commonest calls on Lua 5.1, as functions that Lua calls with no plan in between.

Each takes a handle's number first. It gives None for anything unusual, errors included, and Lua
then makes the ordinary call.
"""

import functools
from collections.abc import Callable
from typing import Any

from threpl.bridge.context import Context
from threpl.bridge.handles import NumberedHandles
from threpl.core.tensor import Tensor


def functions(context: Context) -> dict[str, Callable[..., Any]]:
    handles = context.values.handles
    assert isinstance(handles, NumberedHandles)
    tensors, describe = handles.tensors, handles.describe_tensor

    @functools.lru_cache(16)  # `m[i][j]` asks for the same row again and again, and its array is slow to make
    def row(number: int, i: int) -> Tensor:
        return tensors[number].select(0, i - 1)

    handles.on_release = row.cache_clear

    def get(number: int, i: Any) -> Any:
        """An element; or None and a row."""
        try:
            x = tensors[number]
            if type(i) is int and 0 < i <= x.sizes[0]:
                return x.array.item(i - 1) if len(x.sizes) == 1 else (None, describe(row(number, i)))
        except Exception:
            pass
        return None

    def get_at(number: int, *index: Any) -> Any:
        try:
            x = tensors[number]
            return x.array.item(index) if len(index) == len(x.sizes) else None
        except Exception:
            return None

    def set_at(number: int, value: float, *index: Any) -> bool | None:
        try:
            x = tensors[number]
            if len(index) == len(x.sizes):
                x.array[index] = x.dtype.cast(value)
                return True
        except Exception:
            pass
        return None

    def size(number: int, dim: Any) -> int | None:
        x = tensors.get(number)
        return x.sizes[dim - 1] if x and type(dim) is int and 0 < dim <= len(x.sizes) and x.count else None

    def rank(number: int) -> int | None:
        x = tensors.get(number)
        return len(x.sizes) if x and x.count else None

    def count(number: int) -> int | None:
        x = tensors.get(number)
        return x.count if x else None

    return {f.__name__: f for f in (get, get_at, set_at, size, rank, count)}
