"""Where Theano keeps `until`."""

from threpl.symbolic.scanning import until

__all__ = ["until"]
