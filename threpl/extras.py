"""Optional libraries, and the command that installs each."""

import importlib
import sys
from types import ModuleType

from threpl import system

_INSTALLED_TOGETHER = ("matplotlib", "uniplot"), ("onnx", "onnxscript", "onnxruntime")
_ON_PYPI = {"google": "protobuf"}


class MissingExtra(ImportError):
    pass


def need(name: str) -> ModuleType:
    """Import a module of an optional library, or say which one command installs it."""
    library = name.partition(".")[0]
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != library:
            raise
    # The `pip` on PATH may belong to another Python than the one that runs threpl.
    wanted = next((group for group in _INSTALLED_TOGETHER if library in group), (_ON_PYPI.get(library, library),))
    command = system.command_line([sys.executable, "-m", "pip", "install", *wanted])
    raise MissingExtra(f"{_ON_PYPI.get(library, library)} is not installed. To get it, run: {command}", name=library)
