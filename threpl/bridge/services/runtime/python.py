"""Lua's way into users' Python code."""

import contextlib
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable

from threpl.bridge import interrupts
from threpl.bridge.bundled import LUA_ROOT
from threpl.bridge.crossing.link import Link, Peer, Reply
from threpl.bridge.crossing.operations import OPERATIONS, spread
from threpl.bridge.interpreter import Interpreter, LuaError
from threpl.bridge.quirks import LuaFunction
from threpl.bridge.services import Refusal
from threpl.core.errors import TensorError

IMPORTS_FOR_USER = True  # see bridge/interrupts.py
_LIBRARIES = (*[sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")], os.path.dirname(LUA_ROOT))


def _place(error: BaseException) -> str:
    """The innermost line of the user's own Python code, if any was running."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        path = frame.f_code.co_filename
        if path == "<python.exec>" or (os.path.isfile(path) and not path.startswith(_LIBRARIES)):
            return f" ({path}:{line})"
    return ""


def _message(error: BaseException) -> str:
    if isinstance(error, LuaError):
        return error.message
    if isinstance(error, TensorError):
        return error.render(0)
    if isinstance(error, KeyboardInterrupt):
        return interrupts.MESSAGE
    return f"{type(error).__name__}: {error}".removesuffix(": ") + _place(error)


def _attempt(link: Link, work: Callable[[], Reply]) -> Reply:
    try:
        return work()
    except BaseException as error:
        message = _message(error)
        link.last_failure = message, error
        raise Refusal(message) from None
    finally:
        stream = sys.__stdout__
        if stream is not None and stream is sys.stdout:  # or what Lua prints would overtake it
            with contextlib.suppress(OSError, ValueError):
                stream.flush()


def connect(session: Interpreter, fetch: LuaFunction) -> Link:
    return Link(session, session.values.from_lua(fetch))  # which ties it to Lua's main thread


def operate(link: Link, name: str) -> Reply:
    guest = link.guest
    return _attempt(link, lambda: guest.pack(OPERATIONS[name](guest, *guest.arguments()), by_value=name == "table"))


def call(function: Peer) -> Reply:
    side = function.side
    return _attempt(side.link, lambda: side.pack(spread(function.value(*side.arguments()))))
