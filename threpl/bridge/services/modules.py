"""What the bundled Lua packages need while they load."""

from __future__ import annotations

import os

from threpl.bridge.context import Context


def class_files(folder: str) -> str:
    """The names of a folder's capitalised Lua files, without the suffix, and separated by spaces."""
    return " ".join(name[:-4] for name in os.listdir(folder) if name[0].isupper() and name.endswith(".lua"))


def skip_draws(context: Context, count: int) -> None:
    """Moves a seeded stream on. One that nobody seeded is left alone, since a first draw is slow."""
    if context.generator.chosen:
        context.generator.outputs(count)
