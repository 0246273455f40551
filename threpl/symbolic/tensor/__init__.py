"""Placeholders and the operations on them, under the names of `theano.tensor`."""

# ruff: noqa: I001

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from threpl.symbolic.gradient import Lop, Rop, grad, hessian, jacobian
from threpl.symbolic.graph import TensorType, constant
from threpl.symbolic.graph import Variable as TensorVariable
from threpl.symbolic.graph import as_variable as as_tensor_variable
from threpl.symbolic.ops.basic import cast, fill, ones_like, zeros_like
from threpl.symbolic.ops.elementwise import (
    abs, add, and_, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, ceil, clip, cos, cosh, eq, erf, erfc,
    exp, exp2, expm1, floor, ge, gt, int_div, inv, invert, isinf, isnan, le, log, log1p, log2, log10, lt, maximum,
    minimum, mod, mul, neg, neq, or_, pow, round, sgn, sigmoid, sin, sinh, softplus, sqr, sqrt, sub, switch, tan, tanh,
    true_div, trunc, xor,
)  # fmt: skip
from threpl.symbolic.ops.indexing import inc_subtensor, nonzero, repeat, set_subtensor, take
from threpl.symbolic.ops.products import batched_dot, diag, dot, matmul, outer, tensordot
from threpl.symbolic.ops.reductions import (
    all, any, argmax, argmin, argsort, cumsum, log_softmax, logsumexp, max, mean, min, prod, softmax, sort, std, sum,
    var,
)  # fmt: skip
from threpl.symbolic.ops.shapes import (
    alloc, arange, concatenate, expand_dims, eye, flatten, ones, reshape, shape, shape_padleft, shape_padright,
    squeeze, stack, swapaxes, tile, transpose, zeros,
)  # fmt: skip
from threpl.symbolic.tensor import extra_ops, nnet, placeholders, shared_randomstreams, xlogx

abs_, power, square, sign, reciprocal, where = abs, pow, sqr, sgn, inv, switch


def addbroadcast(x: Any, *axes: Any) -> TensorVariable:
    """`x` itself: here every dimension of size 1 broadcasts, without being declared to."""
    return as_tensor_variable(x)


unbroadcast = patternbroadcast = addbroadcast

_PLACEHOLDERS = placeholders.constructors()
globals().update(_PLACEHOLDERS)

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...


__all__ = [
    "Lop", "Rop", "TensorType", "TensorVariable", "abs", "abs_", "add", "addbroadcast", "all", "alloc", "and_", "any",
    "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax", "argmin", "argsort",
    "as_tensor_variable", "batched_dot", "cast", "ceil", "clip", "concatenate", "constant", "cos", "cosh", "cumsum",
    "diag", "dot", "eq", "erf", "erfc", "exp", "exp2", "expand_dims", "expm1", "extra_ops", "eye", "fill", "flatten",
    "floor", "ge", "grad", "gt", "hessian", "inc_subtensor", "int_div", "inv", "invert", "isinf", "isnan", "jacobian",
    "le", "log", "log1p", "log2", "log10", "log_softmax", "logsumexp", "lt", "matmul", "max", "maximum", "mean", "min",
    "minimum", "mod", "mul", "neg", "neq", "nnet", "nonzero", "ones", "ones_like", "or_", "outer", "patternbroadcast",
    "pow", "power", "prod", "reciprocal", "repeat", "reshape", "round", "set_subtensor", "sgn", "shape",
    "shape_padleft", "shape_padright", "shared_randomstreams", "sigmoid", "sign", "sin", "sinh", "softmax", "softplus",
    "sort", "sqr", "sqrt", "square", "squeeze", "stack", "std", "sub", "sum", "swapaxes", "switch", "take", "tan",
    "tanh", "tensordot", "tile", "transpose", "true_div", "trunc", "unbroadcast", "var", "where", "xlogx", "xor",
    "zeros", "zeros_like",
]  # fmt: skip
__all__.extend(_PLACEHOLDERS)
