"""The functions of `threpl.symbolic` as Lua knows them: counting from 1, with numbers that have no type."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from threpl import symbolic
from threpl.bridge.services import Refusal
from threpl.core.dtypes import BY_NAME, Array
from threpl.symbolic import tensor
from threpl.symbolic.compiling import Function, evaluate
from threpl.symbolic.errors import GraphIndexError
from threpl.symbolic.graph import Op, SharedVariable, Variable, as_variable, listed
from threpl.symbolic.listing import formula, listing
from threpl.symbolic.ops.basic import axis_of, checked, whole_scalar
from threpl.symbolic.ops.elementwise import Elementwise
from threpl.symbolic.ops.reductions import norm
from threpl.symbolic.ops.shapes import dimshuffle
from threpl.symbolic.scanning import Scan
from threpl.symbolic.tensor import extra_ops, nnet
from threpl.symbolic.tensor.shared_randomstreams import RandomStreams
from threpl.symbolic.types import config, is_float

_DIMENSIONS = {"axis", "axes", "pattern", "first", "second"}  # the parameters that name dimensions
_NO_ZERO = "index 0 is out of range: indices count from 1"


def _shift(indices: Array) -> Array:
    if not indices.all():
        raise GraphIndexError(_NO_ZERO)
    return indices - (indices > 0)


def _range_end(first: Array, last: Array, size: Array) -> Array:
    if max(abs(int(first)), abs(int(last))) > size:
        raise GraphIndexError("the range from {} to {} is outside a dimension of size {}", first, last, size)
    return last + size + 1 if last < 0 else last.astype("int64")


_FROM_ONE = Op("from_one", _shift, fresh=True)
_RANGE_END = Op("range_end", _range_end)


def _from_one(index: Any) -> Any:
    """Negative indices count from the end in both languages, and masks do not count."""
    if type(index) is int:
        return int(_shift(np.array(index)))
    if isinstance(index, np.ndarray) and index.dtype == "uint8":
        return index.astype(bool)
    x = as_variable(index)
    return x if x.dtype == "bool" or is_float(x.dtype) else _FROM_ONE.apply([x], x.dtype, x.ndim)


def _dimensions(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_dimensions, value))
    if value == 0 and type(value) is int:
        raise Refusal("dimension 0 is out of range: dimensions count from 1")
    return value - (value > 0) if type(value) is int else value


def _element_type(name: Any) -> Any:
    """Torch's 'float' and 'int' are narrower than NumPy's, and its 'byte' has no sign."""
    word = name.removeprefix("torch.").removesuffix("Tensor").capitalize() if isinstance(name, str) else ""
    return BY_NAME[word].numpy.name if word in BY_NAME else name


def _span(bounds: list[Any], size: Variable) -> slice:
    """A range includes its end and, as in Torch, must lie within its dimension."""
    if len(bounds) > 2:
        raise Refusal("a range is {}, {index} or {first, last}")
    if not bounds:
        return slice(None)
    first, last = [whole_scalar(bound, "each end of a range") for bound in (bounds[0], bounds[-1])]
    return slice(_from_one(bounds[0]), _RANGE_END.apply([first, last, size], "int64", 0))


def _index(x: Variable, key: Any) -> Variable:
    entries = key if isinstance(key, list) else [key]
    if len(entries) > x.ndim:
        return x[(0,) * len(entries)]  # for its complaint
    return x[tuple(_span(e, x.shape[i]) if isinstance(e, list) else _from_one(e) for i, e in enumerate(entries))]


def _real(value: Any) -> Any:
    """A number, or a table of them, has the default type."""
    if isinstance(value, list) and not any(isinstance(item, Variable) for item in value):
        return tensor.constant(value, dtype="floatX").data
    return np.array(value, config.floatX) if type(value) in (int, float) else value


def _arithmetic(function: Callable[..., Variable], skip: int = 0) -> Callable[..., Variable]:
    """As in Torch, a number takes the type of the tensors that it is used with, if that can hold it."""

    def form(*operands: Any) -> Variable:
        dtypes = {as_variable(x).dtype for x in operands[skip:] if type(x) not in (int, float)} - {"bool"}
        floats = sorted(filter(is_float, dtypes))

        def typed(x: Any) -> Any:
            if type(x) is float or (type(x) is int and (floats or not dtypes)):
                return np.array(x, floats[-1] if floats else config.floatX)
            return x

        return function(*operands[:skip], *map(typed, operands[skip:]))

    return form


def _counting_from_one(function: Callable[..., Variable]) -> Callable[..., Variable]:
    return functools.wraps(function)(lambda *arguments, **options: function(*arguments, **options) + 1)


def _shared(value: Any, name: str | None = None, *, borrow: bool = False, dtype: str | None = None) -> Variable:
    return symbolic.shared(
        _real(value) if dtype is None else tensor.constant(value, dtype=dtype).data, name, borrow=borrow
    )


def _constant(value: Any, name: str | None = None, *, dtype: str | None = None) -> Variable:
    return tensor.constant(value if dtype else _real(value), name, dtype=dtype)


def _range(start: Any, stop: Any, step: Any = 1, dtype: str | None = None) -> Variable:
    span = checked(tensor.cast(stop, "float64") - start, tensor.neq(step, 0), "the step of a range cannot be 0")
    y = tensor.arange(tensor.cast(tensor.floor(span / step) + 1, "int64")) * step + start
    return tensor.cast(y, dtype or ("floatX" if is_float(y.dtype) else "int64"))


def _size(x: Any, axis: int | None = None) -> Variable:
    return tensor.shape(x) if axis is None else tensor.shape(x)[axis_of(axis, as_variable(x).ndim)]


def _crossentropy(probabilities: Any, targets: Any) -> Variable:
    are_classes = as_variable(targets).ndim < as_variable(probabilities).ndim
    return nnet.categorical_crossentropy(probabilities, _from_one(as_variable(targets)) if are_classes else targets)


def _state(entry: Any) -> Any:
    if isinstance(entry, dict) and "initial" in entry:
        return entry | {"initial": _real(entry["initial"])}
    return None if entry is False else _real(entry)


def _begin_scan(
    sequences: Any = None,
    outputs_info: Any = None,
    non_sequences: Any = None,
    n_steps: Any = None,
    truncate_gradient: int = -1,
    go_backwards: bool = False,
    strict: bool = False,
) -> tuple[Scan, list[Variable]]:
    states, fixed = [_state(entry) for entry in listed(outputs_info)], [_real(x) for x in listed(non_sequences)]
    begun = Scan(sequences, states, fixed, n_steps, truncate_gradient, go_backwards, strict)
    return begun, begun.arguments


def _finish_scan(begun: Scan, last_only: bool, *returned: Any) -> tuple[Any, ...]:
    parts = returned[0] if len(returned) == 1 and isinstance(returned[0], list) else returned
    outputs, updates = begun.finish([_real(x) if type(x) in (int, float) else x for x in parts], last_only)
    return outputs if len(outputs) > 1 else outputs[0] if outputs else None, updates


def _check_step(begun: Scan, count: int, takes_more: bool) -> None:
    if count > len(begun.arguments) or (count < len(begun.arguments) and not takes_more):
        raise begun.wrong_arguments(count)


def _function(
    inputs: Any = (),
    outputs: Any = None,
    *,
    updates: Any = None,
    givens: Any = None,
    allow_input_downcast: bool = False,
) -> Function:
    entries = [symbolic.In(**entry) if isinstance(entry, dict) else entry for entry in listed(inputs)]
    return symbolic.function(
        entries, outputs, updates=updates, givens=givens, allow_input_downcast=allow_input_downcast
    )


def _call(function: Function, /, *values: Any, **named: Any) -> Any:
    results = function(*values, **named)
    return tuple(results) if isinstance(results, list) else results


def _of_shared(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def form(x: Any, *arguments: Any, **options: Any) -> Any:
        if not isinstance(x, SharedVariable):
            raise Refusal(f"only a shared variable has {method.__name__}: use eval, or compile a function")
        return method(x, *arguments, **options)

    return form


def _field(x: Variable, name: str) -> Any:
    return getattr(x, name)


def _of_sizes(function: Callable[..., Variable]) -> Callable[..., Variable]:
    """Sizes come one by one, as in Torch, or in a table."""

    def form(*sizes: Any, dtype: str | None = None) -> Variable:
        if sizes and isinstance(sizes[-1], str):
            sizes, dtype = sizes[:-1], _element_type(sizes[-1])
        return function(sizes[0] if len(sizes) == 1 else sizes, dtype)

    return form


_PUBLIC = {name: getattr(module, name) for module in (nnet, tensor) for name in module.__all__}
FORMS: dict[str, Callable[..., Any]] = {
    **{name: _arithmetic(form) if isinstance(form, Elementwise) else form for name, form in _PUBLIC.items()},
    **{name: _counting_from_one(_PUBLIC[name]) for name in ("argmax", "argmin", "argsort")},
    **{name: getattr(RandomStreams, name) for name in ("binomial", "multinomial", "normal", "seed", "uniform")},
    "RandomStreams": RandomStreams,
    "alloc": lambda value, *sizes: tensor.alloc(_real(value), *sizes),
    "categorical_crossentropy": _crossentropy,
    "clip": _arithmetic(tensor.clip),
    "constant": _constant,
    "dimshuffle": dimshuffle,
    "eval": evaluate,
    "function_": _function,
    "get_value": _of_shared(SharedVariable.get_value),
    "grad_clip": symbolic.gradient.grad_clip,
    "ifelse": symbolic.ifelse.ifelse,
    "norm": norm,
    "ones": _of_sizes(tensor.ones),
    "pp": lambda x: formula(as_variable(x), 1),
    "range": _range,
    "reshape": lambda x, *sizes: tensor.reshape(x, sizes[0] if len(sizes) == 1 else sizes),
    "set_value": _of_shared(SharedVariable.set_value),
    "shared": _shared,
    "size": _size,
    "switch": _arithmetic(tensor.switch, skip=1),
    "take": lambda x, indices, axis=None: tensor.take(x, _from_one(indices), axis),
    "to_one_hot": lambda classes, count, dtype=None: extra_ops.to_one_hot(_from_one(classes), count, dtype),
    "transpose": tensor.swapaxes,
    "t": tensor.transpose,
    "tensordot": lambda a, b, over=2: tensor.tensordot(a, b, _dimensions(over) if isinstance(over, list) else over),
    "until_": symbolic.until,
    "zero_grad": symbolic.gradient.zero_grad,
    "zeros": _of_sizes(tensor.zeros),
    # For the package's own use.
    "begin_scan": _begin_scan,
    "call": _call,
    "check_step": _check_step,
    "field": _field,
    "finish_scan": _finish_scan,
    "index": _index,
    "listing": lambda subject: listing(subject, 1),
    "rename": lambda x, name: setattr(x, "name", name and str(name)),
}

_signature = functools.cache(inspect.signature)


def apply(name: str, arguments: list[Any], options: dict[str, Any]) -> Any:
    try:
        bound = _signature(FORMS[name]).bind(*arguments, **options)
    except TypeError as error:
        raise Refusal(f"bad arguments to '{name.removeprefix('begin_')}' ({error})") from None
    for parameter in _DIMENSIONS & bound.arguments.keys():
        bound.arguments[parameter] = _dimensions(bound.arguments[parameter])
    if "dtype" in bound.arguments:
        bound.arguments["dtype"] = _element_type(bound.arguments["dtype"])
    return FORMS[name](*bound.args, **bound.kwargs)
