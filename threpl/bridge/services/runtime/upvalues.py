"""`debug.upvalueid` and `debug.upvaluejoin` for Lua 5.1, whose C interface has no way to reach an upvalue's cell.

The layout of a closure has not changed since Lua 5.1 was finished. `lua/runtime/threpl/lua51.lua` checks the arguments.
"""

import ctypes

from threpl.bridge.services import Refusal


class _Closure(ctypes.Structure):
    _fields_ = (
        ("next", ctypes.c_void_p),
        ("type_and_colour", ctypes.c_uint8 * 2),
        ("is_c", ctypes.c_uint8),
        ("count", ctypes.c_uint8),
        ("list_environment_and_prototype", ctypes.c_void_p * 3),
        ("cells", ctypes.c_size_t * 255),
    )


def _cells(address: str, index: int) -> ctypes.Array[ctypes.c_size_t]:
    closure = _Closure.from_address(int(address, 16))
    if closure.is_c or not 0 < index <= closure.count:
        raise Refusal("invalid upvalue index")
    return closure.cells


def identity(address: str, index: int) -> int:
    return _cells(address, index)[index - 1]


def join(address: str, index: int, owner: str, owner_index: int) -> None:
    _cells(address, index)[index - 1] = identity(owner, owner_index)
