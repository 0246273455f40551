"""`RandomStreams`, under the name that code written for a GPU imports."""

from threpl.symbolic.tensor.shared_randomstreams import RandomStreams as MRG_RandomStreams

__all__ = ["MRG_RandomStreams"]
