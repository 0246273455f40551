"""Opening a prompt from a script."""

from __future__ import annotations

from threpl.bridge.context import Context
from threpl.bridge.services import Refusal


def repl(context: Context) -> None:
    if context.open_prompt is None:
        raise Refusal("this session has no terminal to open a prompt on")
    context.open_prompt()
