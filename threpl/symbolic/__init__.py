"""Symbolic graphs, shared variables, `scan` and `grad`, spelt as in Theano.

from threpl import symbolic as theano
import threpl.symbolic.tensor as T
"""

from threpl.symbolic import gradient, ifelse, methods, printing, scan_module, tensor
from threpl.symbolic.compiling import In, Out, Param, function
from threpl.symbolic.errors import MissingInputError
from threpl.symbolic.gradient import grad
from threpl.symbolic.graph import shared
from threpl.symbolic.ops.products import dot
from threpl.symbolic.printing import pp
from threpl.symbolic.scanning import foldl, foldr, map, reduce, scan, until
from threpl.symbolic.types import config
from threpl.symbolic.updates import OrderedUpdates

__all__ = [
    "In", "MissingInputError", "OrderedUpdates", "Out", "Param", "config", "dot", "foldl", "foldr", "function", "grad",
    "gradient", "ifelse", "map", "pp", "printing", "reduce", "scan", "scan_module", "shared", "tensor", "until",
]  # fmt: skip

methods.attach()
