"""The table of what the device runs for each function of the core and of the kernels."""

from collections.abc import Callable
from typing import Any

from threpl.gpu.mirrors import Function

#: For each function, the one that does its work in fewer of PyTorch's kernels. It takes the same arguments.
OVERRIDES: dict[Function, Function] = {}


class Unusual(Exception):
    """An override leaves this call to the function that it stands for."""


def override(*originals: Function) -> Callable[[Function], Function]:
    """An override may be run again after a shortage of memory, or may raise `Unusual`. So it writes last."""

    def register(function: Function) -> Function:
        OVERRIDES.update(dict.fromkeys(originals, function))
        return function

    return register


def tensor_of(x: Any) -> Any:
    """Of what the kernels take for a NumPy array, or of an operand that is absent."""
    return None if x is None else x.t
