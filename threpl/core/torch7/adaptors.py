"""Adaptors remember what they adapted, so that a device can put its own function in that place."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = Callable[..., Any]
A = TypeVar("A", bound=Callable[..., Function])


def adaptor(make: A) -> A:
    """For `make(function, *settings)`, which turns a function on arrays into one on Torch7's tensors."""

    @wraps(make)
    def adapt(function: Function, *settings: Any) -> Function:
        run = make(function, *settings)
        run.adapted = adapt, function, settings  # type: ignore[attr-defined]
        return run

    return cast(A, adapt)


def readapted(run: Function, substitute: Callable[[Function], Function]) -> Function:
    """`run` as it would be around `substitute(function)`. One that adapts nothing stays as it is."""
    if not hasattr(run, "adapted"):
        return run
    adapt, function, settings = run.adapted
    return adapt(substitute(function), *settings)
