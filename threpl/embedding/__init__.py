"""Lua inside a Python program."""

import os
from typing import Any

from threpl import extras
from threpl.bridge.crossing.proxies import LuaObject
from threpl.bridge.interpreter import LuaError
from threpl.embedding.session import Session

__all__ = ["LuaError", "LuaObject", "Session", "load_lua"]


def load_lua(path: str | os.PathLike[str], **_options: Any) -> Any:
    """Stands in for `torch.utils.serialization.load_lua`. Its options, such as `long_size`, are not needed."""
    extras.need("torch")
    from threpl.embedding.pytorch import legacy

    return legacy.load(path)
