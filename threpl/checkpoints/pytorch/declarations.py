"""What threpl's own layers declare about themselves, as `nn/support/declarations.lua` describes it.

Their files are read as text, and no Lua runs.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import threpl

_LAYERS = Path(threpl.__file__).parent / "lua/torch7/nn"
_ENTRY = re.compile(r"\b(settings|pytorch) = '([^']*)'")


class Declaration(NamedTuple):
    name: str
    pytorch: str
    numbers: tuple[str, ...]
    may_work_in_place: bool


def declarations() -> Iterator[Declaration]:
    """Those that name a counterpart in PyTorch."""
    for path in sorted(_LAYERS.glob("[A-Z]*.lua")):
        entries = dict(_ENTRY.findall(path.read_text(encoding="utf-8")))
        if "pytorch" in entries:
            names = [setting.partition("=")[0] for setting in entries.get("settings", "").split()]
            numbers = tuple(name for name in names if name != "inplace")
            yield Declaration(path.stem, entries["pytorch"], numbers, "inplace" in names)
