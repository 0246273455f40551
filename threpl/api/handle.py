"""What every function of the API does at its edges: unwrapping arguments, wrapping results, raising errors."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, ParamSpec, TypeVar

import numpy as np

from threpl.core import tensor as core
from threpl.core.dtypes import Array
from threpl.core.errors import TensorError

if TYPE_CHECKING:
    from threpl.api.tensor import Tensor

P = ParamSpec("P")
R = TypeVar("R")

_NUMPY_KEYWORDS = {"axis": "dim", "keepdims": "keepdim"}


class Handle:
    """The state of a `Tensor`. Its methods are the API's functions, which therefore cannot import it."""

    __slots__ = ("_core",)
    _core: core.Tensor
    _class: ClassVar[type[Tensor]]  # set by api/tensor.py


def wrap(view: core.Tensor) -> Tensor:
    x = object.__new__(Handle._class)
    x._core = view
    return x


def unwrap(x: object) -> core.Tensor:
    if not isinstance(x, Handle):
        raise TypeError(f"expected a Tensor, but got {type_name(x)}: convert it with as_tensor()")
    return x._core


def adopt(values: Any) -> Tensor:
    """A contiguous tensor on a new array, or on a NumPy scalar."""
    return wrap(core.Tensor.adopt(np.asarray(values)))


def elements(x: Tensor) -> Array:
    return unwrap(x).array


def type_name(value: object) -> str:
    kind = type(value)
    return kind.__name__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__name__}"


def operation(function: Callable[P, R]) -> Callable[P, R]:
    """Makes a function behave as PyTorch's do.

    It overflows and divides by zero without a warning, fails with RuntimeError, and takes NumPy's keywords too.
    """
    quiet = np.errstate(all="ignore")(function)

    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        if kwargs:
            for theirs, ours in _NUMPY_KEYWORDS.items():
                if theirs in kwargs and ours not in kwargs:
                    kwargs[ours] = kwargs.pop(theirs)
        try:
            return quiet(*args, **kwargs)
        except TensorError as error:
            raise RuntimeError(str(error)) from None
        except MemoryError as error:
            raise RuntimeError(f"not enough memory: {error}") from None

    return run


def named(function: Callable[P, R], name: str, summary: str) -> Callable[P, R]:
    """Gives a generated function its own name and help."""
    function.__name__ = function.__qualname__ = name
    function.__doc__ = summary
    return function


def variant(original: Callable[P, R], body: Callable[..., R], name: str, how: str) -> Callable[P, R]:
    """`body` as another form of `original`, with the same parameters for `help` and for type checkers."""
    return named(functools.wraps(original)(body), name, f"`{original.__name__}`, {how}: {original.__doc__}")
