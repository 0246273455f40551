"""Finding the plan for a call from Lua, to an entry of the operation table or to a service."""

import functools

from threpl.bridge import calls, services
from threpl.bridge.context import Context
from threpl.bridge.handles import CODES
from threpl.bridge.operations import TABLE
from threpl.bridge.plans import Built
from threpl.bridge.signatures import CONSTRUCTOR, FUNCTION, Operation
from threpl.core.dtypes import BY_NAME, BYTE, LONG, TORCH7_TYPES, DType
from threpl.core.memory import HOST

UNINTERRUPTIBLE = True  # see interrupts.py


def element_types() -> list[dict[str, object]]:
    """The records of `lua/runtime/threpl/types.lua`."""
    return [
        {
            "name": dtype.name,
            "width": dtype.itemsize,
            "isFloat": dtype.is_float,
            "hasArithmetic": dtype.has_arithmetic,
            "lowest": float(dtype.low),
            "highest": float(dtype.high),
            "cType": dtype.c_type,
            "memory": dtype.memory.name,
            "method": dtype.method,
            "accumulator": CODES[dtype.accumulator],
            "indexType": CODES[LONG.within(dtype.memory)],
            "maskType": CODES[BYTE.within(dtype.memory)],
        }
        for dtype in TORCH7_TYPES
    ]


def _line(owner: str, op: Operation) -> str:
    uses = [*op.styles, op.syntax, *["list"] * op.takes_list]
    return f"{owner} {op.name} {','.join(uses)} {_codes(op.types)}\n"


@functools.cache
def _codes(types: tuple[DType, ...]) -> str:
    return ",".join([str(CODES[dtype]) for dtype in types])


def manifest() -> bytes:
    """A line for each operation: its owner, its name, how it is called, and its types. Lua binds them from this."""
    return "".join([_line(owner, op) for owner, operations in TABLE.items() for op in operations.values()]).encode()


def _candidates(owner: str, style: str, fallback: DType, kinds: list[str]) -> list[DType]:
    """The element types to try. A function goes by its first tensor alone; a method by any operand.

    So does a function on the device, whose indices and masks may be of several types.
    """
    passed = [BY_NAME[kind.removesuffix(owner)] for kind in kinds if kind.removesuffix(owner) in BY_NAME]
    is_strict = style == FUNCTION and all(dtype.memory is HOST for dtype in passed)
    return (passed[:1] if is_strict else passed) or [fallback]


def plan_operation(context: Context, owner: bytes, name: bytes, style: bytes, code: int, *kinds: bytes) -> Built:
    """`code` is the element type for a call that passes no tensor, and always for a constructor."""
    op, dtype = TABLE[owner.decode()][name.decode()], TORCH7_TYPES[code - 1]
    names = [kind.decode() for kind in kinds]
    candidates = [dtype] if op.syntax == CONSTRUCTOR else _candidates(owner.decode(), style.decode(), dtype, names)
    return calls.make_plan(op, style.decode(), candidates, names, context)


def plan_service(context: Context, module: bytes, name: bytes, *kinds: bytes) -> Built:
    return services.make_plan(module.decode(), name.decode(), [kind.decode() for kind in kinds], context)
