"""Elementwise arithmetic, comparisons and operators."""

from collections.abc import Sequence

import numpy as np

from threpl.bridge.signatures import FLOATING, FUNCTION, METAMETHOD, METHOD, ON_DEVICE, Form, Operation, operation
from threpl.core import elementwise, products, reductions
from threpl.core.dtypes import DOUBLE, FLOAT, INT, LONG, DType
from threpl.core.elementwise import Kernel
from threpl.core.shortcuts import Shortcut
from threpl.core.torch7 import pointwise, results


def _replay(routine: str, kernel: Kernel) -> Shortcut:
    def result_first(out: object, *operands: object) -> None:
        kernel(*operands, out)

    return Shortcut(routine, kernel=result_first)


def _form(signature: str, kernel: Kernel) -> Form:
    return Form(signature, pointwise.operation(kernel), shortcut=_replay("memory.maps.resizing", kernel))


def _in_place(operands: str, kernel: Kernel) -> Form:
    """`torch.f([res,] x, ...)`, `x:f(...)` and `res:f(x, ...)`."""
    return _form(f"res:into, x:self, {operands}", kernel)


def _on_numbers(operands: str, kernel: Kernel) -> Form:
    shortcut = Shortcut("memory.maps.numbers", kernel=lambda x, *others: kernel(x, *others, x))
    return Form(f"_:dtype, x:real, {operands}", pointwise.on_numbers(kernel), (FUNCTION,), shortcut)


def _unary(name: str, summary: str, kernel: Kernel, types: Sequence[DType] = FLOATING) -> Operation:
    return operation(name, summary, _in_place("", kernel), _on_numbers("", kernel), types=types)


def _binary(by_number: str, by_tensor: str, summary: str, kernel: Kernel, y: str = "Tensor") -> list[Operation]:
    """A pair such as `mul` and `cmul`."""
    return [
        operation(by_number, summary.format("a number"), _in_place("y:real", kernel)),
        operation(by_tensor, summary.format("the matching element of y"), _in_place(f"y:{y}", kernel)),
    ]


def _extreme(name: str, word: str, kernel: Kernel) -> Operation:
    forms = [_in_place(operand, kernel) for operand in ("y:Tensor", "y:real")]
    return operation(name, f"The {word} of each element and a number, or the matching element of y.", *forms)


def _comparison(name: str, words: str, ufunc: np.ufunc) -> Operation:
    signatures = [f"res:{res}, x:operand, y:{y}" for y in ("real", "operand") for res in ("outByte", "target")]
    forms = [_form(signature, elementwise.comparison(ufunc)) for signature in signatures]
    return operation(name, f"A ByteTensor with 1 where x {words} the number, or the matching element of y.", *forms)


def _operator(name: str, symbol: str, kernel: Kernel, *operands: str, extra: Sequence[Form] = ()) -> Operation:
    forms = [_form(f"_res:out, {signature}", kernel) for signature in operands]
    return operation(name, "", *forms, *extra, styles=[METHOD], syntax=METAMETHOD, symbol=symbol)


_WITH_NUMBER = "x:Tensor, y:real"
_EITHER_SIDE = (_WITH_NUMBER, "x:real, y:Tensor")
_TWO_TENSORS = "x:Tensor, y:Tensor"

OPERATIONS = [
    operation(
        "add",
        "Adds a number, or a multiple of a tensor.",
        _in_place("value:real", np.add),
        _in_place("scale:real=1, y:Tensor", elementwise.add_scaled),
    ),
    operation(
        "csub",
        "Subtracts a number, or a multiple of a tensor.",
        _in_place("value:real", np.subtract),
        _in_place("scale:real=1, y:Tensor", elementwise.subtract_scaled),
    ),
    operation(
        "addcmul",
        "Adds scale * y * z, elementwise.",
        _in_place("scale:real=1, y:Tensor, z:Tensor", elementwise.add_product),
    ),
    operation(
        "addcdiv",
        "Adds scale * y / z, elementwise.",
        _in_place("scale:real=1, y:Tensor, z:Tensor", elementwise.add_quotient),
    ),
    *_binary("mul", "cmul", "Multiplies each element by {}.", np.multiply, "operand"),
    *_binary("div", "cdiv", "Divides each element by {}. Integers truncate toward zero.", elementwise.divide),
    *_binary("fmod", "cfmod", "The remainder of division by {}, with the sign of x.", elementwise.fmod),
    *_binary("mod", "cmod", "The remainder of division by {}, with the sign of x.", elementwise.fmod),
    *_binary("remainder", "cremainder", "The remainder of division by {}, with its sign.", elementwise.remainder),
    *_binary("lshift", "clshift", "Shifts bits left by {}, or multiplies by that power of 2.", elementwise.shift_left),
    *_binary("rshift", "crshift", "Shifts bits right by {}, or divides by that power of 2.", elementwise.shift_right),
    *_binary("bitand", "cbitand", "Bitwise and with {}.", elementwise.bitwise(np.bitwise_and)),
    *_binary("bitor", "cbitor", "Bitwise or with {}.", elementwise.bitwise(np.bitwise_or)),
    *_binary("bitxor", "cbitxor", "Bitwise exclusive or with {}.", elementwise.bitwise(np.bitwise_xor)),
    operation("cpow", "Raises each element to the matching element of y.", _in_place("y:Tensor", elementwise.power)),
    operation(
        "pow",
        "Raises each element to a power, or a number to each element.",
        _in_place("exponent:real", elementwise.power_of_number),
        _form("res:into, base:real, x:self", elementwise.power),
        _on_numbers("exponent:real", elementwise.power),
        types=FLOATING,
    ),
    _extreme("cmax", "larger", elementwise.maximum),
    _extreme("cmin", "smaller", elementwise.minimum),
    operation(
        "clamp",
        "Limits each element to a range.",
        _in_place("low:real, high:real", elementwise.clamp),
    ),
    operation(
        "sign",
        "1, -1 or 0, by the sign of each element.",
        _in_place("", elementwise.sign),
    ),
    operation("neg", "Changes the sign of each element.", _in_place("", elementwise.negate), types=FLOATING),
    operation("cinv", "1 / x for each element.", _in_place("", np.reciprocal), types=FLOATING),
    operation(
        "atan2",
        "The angle whose tangent is x / y, in the right quadrant.",
        _in_place("y:Tensor", np.arctan2),
        _on_numbers("y:real", np.arctan2),
        types=FLOATING,
    ),
    operation(
        "lerp",
        "x + weight * (y - x).",
        _in_place("y:Tensor, weight:real", elementwise.lerp),
        _on_numbers("y:real, weight:real", elementwise.lerp),
        types=FLOATING,
    ),
    _unary("abs", "The absolute value of each element.", np.absolute, types=(INT, LONG, FLOAT, DOUBLE, *ON_DEVICE)),
    _unary("sqrt", "The square root of each element.", np.sqrt),
    _unary("rsqrt", "1 / sqrt(x) for each element.", elementwise.rsqrt),
    _unary("exp", "e to the power of each element.", np.exp),
    _unary("log", "The natural logarithm of each element.", np.log),
    _unary("log1p", "log(1 + x), accurate for small x.", np.log1p),
    _unary("sigmoid", "1 / (1 + exp(-x)) for each element.", elementwise.sigmoid),
    _unary("sin", "The sine of each element.", np.sin),
    _unary("cos", "The cosine of each element.", np.cos),
    _unary("tan", "The tangent of each element.", np.tan),
    _unary("asin", "The arc sine of each element.", np.arcsin),
    _unary("acos", "The arc cosine of each element.", np.arccos),
    _unary("atan", "The arc tangent of each element.", np.arctan),
    _unary("sinh", "The hyperbolic sine of each element.", np.sinh),
    _unary("cosh", "The hyperbolic cosine of each element.", np.cosh),
    _unary("tanh", "The hyperbolic tangent of each element.", elementwise.tanh),
    _unary("floor", "Rounds each element down.", np.floor),
    _unary("ceil", "Rounds each element up.", np.ceil),
    _unary("round", "Rounds to the nearest whole number, halves away from zero.", elementwise.round_half_away),
    _unary("trunc", "Rounds each element toward zero.", np.trunc),
    _unary("frac", "The fractional part of each element, with its sign.", elementwise.fraction),
    _comparison("lt", "is less than", np.less),
    _comparison("le", "is at most", np.less_equal),
    _comparison("gt", "is greater than", np.greater),
    _comparison("ge", "is at least", np.greater_equal),
    _comparison("eq", "equals", np.equal),
    _comparison("ne", "differs from", np.not_equal),
    operation(
        "equal",
        "Whether two tensors have the same shape and the same elements.",
        Form(_TWO_TENSORS, results.value(reductions.are_equal)),
    ),
    _operator("__add__", "+", np.add, *_EITHER_SIDE, _TWO_TENSORS),
    _operator("__sub__", "-", np.subtract, *_EITHER_SIDE, _TWO_TENSORS),
    _operator(
        "__mul__",
        "*",
        np.multiply,
        *_EITHER_SIDE,
        extra=[Form(_TWO_TENSORS, results.multiplying(products.by_rank), shortcut=Shortcut("memory.algebra.multiply"))],
    ),
    _operator("__div__", "/", elementwise.divide, _WITH_NUMBER),
    _operator("__mod__", "%", elementwise.remainder, _WITH_NUMBER),
    _operator("__unm__", "-", elementwise.negate, "x:Tensor, ..."),
]
