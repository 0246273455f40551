"""Looking for Ctrl-C from Lua."""

from __future__ import annotations

import ctypes
import signal
from collections.abc import Callable

from threpl.bridge.context import Context
from threpl.bridge.tokens import code_tokens

_POLL = " if __threpl_poll then __threpl_poll() end;"


def with_polls(source: bytes) -> bytes:
    """Source that polls in every loop and on entering every function. No line moves."""
    text = source.decode("latin-1")
    tokens = code_tokens(text)
    places, in_header = [], False
    for token, following in zip(tokens, tokens[1:]):
        if token.text in ("do", "repeat") or (in_header and token.text == ")"):
            places.append(following.end if following.text == ";" else token.end)
        elif token.text == "goto" and following.kind == "name":
            places.append(token.start)
        in_header = token.text == "function" or (in_header and token.text != ")")
    pieces = [text[start:stop] for start, stop in zip([0, *places], [*places, None])]
    return _POLL.join(pieces).encode("latin-1")


def flag_address(context: Context) -> int:
    return ctypes.addressof(context.interrupts.flag)


def checker(context: Context) -> Callable[[], bool]:
    return lambda: context.interrupts.raised


def pass_on() -> None:
    """C's `system` hides a Ctrl-C from us while the command runs."""
    signal.raise_signal(signal.SIGINT)
