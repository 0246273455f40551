"""Torch7's rules, as a thin layer over the core.

There are no 0-d tensors and no zero-length axes, only the one empty shape. Nothing broadcasts:
operands pair up by element count. A result is passed in, resized, and returned.
"""
