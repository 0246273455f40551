"""The tensor that Python users hold."""

from __future__ import annotations

from typing import Any

from threpl.core import exchange
from threpl.core import tensor as core
from threpl.core.dtypes import Array


class Tensor:
    _core: core.Tensor

    def numpy(self) -> Array:
        return exchange.to_array(self._core)

    def tolist(self) -> Any:
        return self._core.array.tolist()


def wrap(view: core.Tensor) -> Tensor:
    x = object.__new__(Tensor)
    x._core = view
    return x


def unwrap(x: Tensor) -> core.Tensor:
    return x._core
