"""threpl: Torch7's `th`, with Lua bound to a tensor core on NumPy.

The subpackages are internal, and may change between releases.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
