"""Recognising an empty function in the bytecode of LuaJIT 2.0 and 2.1, and of Lua 5.1 to 5.3.

`layer.accGradParameters = function() end` is how Torch7 freezes a layer. Only the first instruction is read: if that
returns nothing, the rest cannot matter. The bytecode is never run, so a forged one gains nothing.
"""

import io
from typing import Literal

_LUAJIT_RETURNS = {1: 71, 2: 75}  # the opcode RET0, by the version of the format
_LUA_RETURNS = {0x51: 30, 0x52: 31, 0x53: 38}  # the opcode RETURN
_IS_BIG_ENDIAN, _IS_STRIPPED = 1, 2  # LuaJIT's flags


class _Code:
    def __init__(self, data: bytes) -> None:
        self._file = io.BytesIO(data)
        self.byte_order: Literal["little", "big"] = "little"

    def take(self, count: int) -> bytes:
        if len(data := self._file.read(count)) != count:
            raise EOFError
        return data

    def number(self, size: int = 1) -> int:
        return int.from_bytes(self.take(size), self.byte_order)

    def varying_number(self) -> int:
        """Seven bits to a byte, the lowest first."""
        value = 0
        for shift in range(0, 35, 7):
            byte = self.number()
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise OverflowError


def _is_empty_for_luajit(code: _Code) -> bool:
    opcode, flags = _LUAJIT_RETURNS.get(code.number()), code.varying_number()
    if not flags & _IS_STRIPPED:
        code.take(code.varying_number())  # the source's name
    function = _Code(code.take(code.varying_number()))
    if opcode is None or code.number() != 0:  # more follows, so that was an inner function
        return False
    function.byte_order = "big" if flags & _IS_BIG_ENDIAN else "little"
    function.take(4)  # flags, and the counts of parameters, slots and upvalues
    *_constants, instructions = (function.varying_number() for _ in range(3))
    if not flags & _IS_STRIPPED and function.varying_number():  # debug information, and then the lines that it spans
        function.varying_number()
        function.varying_number()
    return instructions > 0 and function.number(4) & 0xFF == opcode


def _is_empty_for_lua(code: _Code) -> bool:
    version, _format = code.take(2)
    if version not in _LUA_RETURNS:
        return False
    if version == 0x53:
        code.take(6)
        int_size, length_size, _, integer_size, float_size = code.take(5)
        code.byte_order = "little" if code.take(integer_size).startswith(b"\x78") else "big"  # of 0x5678
        code.take(float_size + 1)
        length = code.number()
        code.take(max((code.number(length_size) if length == 0xFF else length) - 1, 0))  # the source's name
    else:
        is_little_endian, int_size, length_size, *_ = code.take(6)
        code.byte_order = "little" if is_little_endian else "big"
        code.take(code.number(length_size) if version == 0x51 else 6)  # the name, or the rest of the header
    code.take(2 * int_size + (4 if version == 0x51 else 3))  # its lines, and counts of parameters and the like
    instructions, first = code.number(int_size), code.number(4)
    return instructions > 0 and first & 0x3F == _LUA_RETURNS[version] and first >> 23 == 1  # 1 more than its values


def does_nothing(code: bytes) -> bool:
    """Whether this is the bytecode of a function that at once returns no value."""
    try:
        if code.startswith(b"\x1bLJ"):
            return _is_empty_for_luajit(_Code(code[3:]))
        return code.startswith(b"\x1bLua") and _is_empty_for_lua(_Code(code[4:]))
    except (EOFError, OverflowError):
        return False
