"""What the rules are made with."""

from collections.abc import Callable
from typing import Any

from threpl.checkpoints.pytorch.calls import Call, Code
from threpl.checkpoints.pytorch.saved import Saved
from threpl.core.dtypes import Array

Rule = Callable[[Saved], Call]


def brief(values: tuple[int, ...], default: Any = None) -> Any:
    """One number where all are equal, and None where they are PyTorch's default."""
    return None if values == default or set(values) == {default} else values[0] if len(set(values)) == 1 else values


def unless(value: Any, default: Any) -> Any:
    return None if value == default else value


def direct(function: str, *fields: str) -> Rule:
    return lambda s: Call(function, *map(s.number, fields))


def applied(function: str, *fields: str) -> Rule:
    return lambda s: Call("Apply", Code(function), *map(s.number, fields))


def weighted(s: Saved, call: Call, weight: Array, outputs: int) -> Call:
    call.options |= {} if s.has("bias") else {"bias": False}
    return call.with_parameters(weight=weight, bias=s.array_if_any("bias", outputs))


def learned(function: str, name: str, field: str = "") -> Rule:
    return lambda s: Call(function, *(x := s.array(field or name)).shape).with_parameters(**{name: x})


def zeros_like(array: Array | None) -> Code | None:
    return None if array is None else Code(f"torch.zeros({', '.join(map(str, array.shape))})")
