"""What the bundled Lua packages need to know about their own files."""

from __future__ import annotations

import os


def class_files(folder: str) -> str:
    """The names of a folder's capitalised Lua files, without the suffix, and separated by spaces."""
    return " ".join(name[:-4] for name in os.listdir(folder) if name[0].isupper() and name.endswith(".lua"))
