"""threpl: Torch7's `th`, with Lua bound to a tensor core on NumPy.

The subpackages are internal, and may change between releases.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name in ("Session", "LuaError"):
        return getattr(import_module("threpl.embedding"), name)
    if name in ("load", "save", "List", "Dict", "Record"):
        return getattr(import_module("threpl.api.files"), name)
    if name == "Tensor":
        return import_module("threpl.api.tensor").Tensor
    raise AttributeError(f"module 'threpl' has no attribute {name!r}")
