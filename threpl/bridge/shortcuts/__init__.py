"""What `lua/runtime/threpl/fast/` needs in order to attach a shortcut to one overload and type.

A shortcut is declared on a form of the operation table, or beside a kernel (`core/shortcuts.py`). Either way it travels
to Lua with the plan, as a request. THREPL_SHORTCUTS=0 turns them all off.
"""

from collections.abc import Sequence
from typing import NamedTuple

from threpl.bridge.handles import CODES
from threpl.core.dtypes import BY_NAME, DType
from threpl.core.shortcuts import Shortcut


class Parameter(NamedTuple):
    source: str  # in Lua, where the call's arguments are a1, a2 and so on
    kind: str  # as `call.lua` names it
    is_result: bool = False
    is_element: bool = False  # a number that is first converted to the element type


def element_type(kind: str) -> DType | None:
    return BY_NAME.get(kind.removesuffix("Tensor")) if kind.endswith("Tensor") else None


def request(shortcut: Shortcut, dtype: DType, count: int, parameters: Sequence[Parameter]) -> dict[str, object] | None:
    """`count` is the number of arguments. None if the kernel cannot be replayed."""
    described = [
        {"source": p.source, "kind": p.kind, "isResult": p.is_result, "isElement": p.is_element}
        | ({"code": CODES[own]} if (own := element_type(p.kind)) else {})
        for p in parameters
    ]
    result = {"routine": shortcut.routine, "limit": shortcut.limit, "code": CODES[dtype], "count": count}
    if shortcut.kernel:
        from threpl.bridge.shortcuts import tracing

        operands: list[tuple[DType | str, DType | None]]
        operands = [(element_type(p.kind) or p.kind, dtype if p.is_element else None) for p in parameters]
        if shortcut.routine == "memory.maps.numbers":  # the first number is a tensor of one element
            operands[0] = dtype, None
        if (program := tracing.program(shortcut.kernel, operands)) is None:
            return None
        result["program"] = program
    return result | {"parameters": described, "touchesMemory": shortcut.touches_memory}
