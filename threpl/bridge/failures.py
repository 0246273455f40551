"""Python's exceptions, as the errors that Lua code sees."""

from threpl.bridge import interrupts
from threpl.bridge.values import FAILED, encode
from threpl.core.errors import TensorError
from threpl.extras import MissingExtra

_TOO_BIG = ("array is too big", "Maximum allowed", "iterator is too large")  # as NumPy puts it


class Refusal(Exception):
    """An error for Lua code, in words that need no prefix."""


def failure(name: str, error: BaseException) -> tuple[int, bytes]:
    """The reply that makes Lua raise a string. No Python exception may reach Lua as an object."""
    if isinstance(error, Refusal | MissingExtra):
        return FAILED, encode(str(error))
    if isinstance(error, TensorError):
        message = error.render(1)
    elif isinstance(error, MemoryError) or (isinstance(error, ValueError) and str(error).startswith(_TOO_BIG)):
        message = "not enough memory"
    elif isinstance(error, OSError):
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    elif isinstance(error, ValueError) and "embedded null" in str(error):
        message = "a file name or a command cannot hold a zero byte"
    elif isinstance(error, OverflowError):
        message = "size overflows: a number is too large"
    elif isinstance(error, RecursionError):
        message = "stack overflow"
    elif isinstance(error, KeyboardInterrupt):
        return FAILED, encode(interrupts.MESSAGE)
    elif type(error).__name__ in ("LuaError", "LuaMemoryError"):
        return FAILED, encode(str(error).partition("\nstack traceback:")[0])
    else:
        message = f"internal error ({type(error).__name__}: {error})"
    return FAILED, encode(f"{name}: {message}" if name else message)
