"""The ufuncs and NumPy functions that the core and the light kernels call, as PyTorch's."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import as_strided

from threpl.core.dtypes import Sizes
from threpl.gpu.pytorch.arrays import ANSWERS, TO_TORCH, DeviceArray, narrowed, operand
from threpl.gpu.pytorch.overrides import Unusual, override
from threpl.gpu.pytorch.shortage import retrying

_SAME_NAME = """add subtract multiply divide floor_divide fmod remainder reciprocal negative sign square sqrt exp exp2
    expm1 log log1p logaddexp sin cos tan arcsin arccos arctan arctan2 sinh cosh tanh floor ceil trunc copysign maximum
    minimum fmax fmin less less_equal greater greater_equal not_equal bitwise_and bitwise_or bitwise_xor matmul"""
_UFUNCS: dict[np.ufunc, Callable[..., Any]] = {
    **{getattr(np, name): getattr(torch, name) for name in _SAME_NAME.split()},
    np.absolute: torch.abs,
    np.power: torch.pow,
    np.equal: torch.eq,
    np.invert: torch.bitwise_not,
    np.right_shift: torch.bitwise_right_shift,
    np.vecdot: torch.linalg.vecdot,
}
# These take a Python number as their second operand. Any other becomes a tensor.
_TAKE_NUMBERS = frozenset(_UFUNCS) - {np.maximum, np.minimum, np.fmax, np.fmin, np.arctan2, np.logaddexp}
_NOT_ELEMENTWISE = (np.matmul, np.vecdot)
_REDUCTIONS: dict[np.ufunc, Callable[..., Any]] = {np.add: torch.sum, np.maximum: torch.amax, np.minimum: torch.amin}
_RUNNING: dict[np.ufunc, Callable[..., Any]] = {np.add: torch.cumsum, np.multiply: torch.cumprod}


def _answers(*names: object) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        ANSWERS.update(dict.fromkeys(names, retrying(function)))
        return function

    return register


def _tensor(value: Any, like: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value
    return like.new_full((), value, dtype=torch.result_type(like, value))


def _delivered(result: Any, out: Any) -> DeviceArray:
    if out is None:
        return DeviceArray(result)
    target = out[0] if type(out) is tuple else out
    target.t.copy_(result)
    return target


@_answers("__call__")
def _call(ufunc: np.ufunc, *inputs: Any, out: Any = None, dtype: Any = None) -> DeviceArray:
    operands = [operand(x) for x in inputs]
    if dtype is not None:
        operands = [x.to(narrowed(dtype, x.dtype)) if isinstance(x, torch.Tensor) else x for x in operands]
    if not isinstance(operands[0], torch.Tensor):
        if ufunc is np.add or ufunc is np.multiply:
            operands.reverse()
        else:
            operands[0] = _tensor(operands[0], operands[1])
    elif ufunc not in _TAKE_NUMBERS:
        operands[1] = _tensor(operands[1], operands[0])
    if out and ufunc not in _NOT_ELEMENTWISE:
        target = out[0]
        # PyTorch would resize a result that is larger than its operands.
        if getattr(inputs[0], "shape", None) == target.shape or getattr(inputs[-1], "shape", None) == target.shape:
            _UFUNCS[ufunc](*operands, out=operand(target))
            return target
    return _delivered(_UFUNCS[ufunc](*operands), out)


def _direct(ufunc: np.ufunc) -> Callable[..., None]:
    """For the operation table, whose operands have one shape and type. NumPy's dispatch takes as long as a launch."""
    kernel = _UFUNCS[ufunc]

    def run(x: Any, y: Any, out: Any) -> None:
        if type(x) is not DeviceArray:
            raise Unusual
        kernel(x.t, y.t if type(y) is DeviceArray else y, out=out.t)

    return run


for _ufunc in np.add, np.subtract, np.multiply:
    override(_ufunc)(_direct(_ufunc))


@_answers("reduce")
def _reduce(
    ufunc: np.ufunc, x: Any, axis: Any = 0, dtype: Any = None, out: Any = None, keepdims: bool = False, initial: Any = 0
) -> DeviceArray:
    if not x.size:
        return DeviceArray(x.t.new_full((), initial if ufunc.identity is None else ufunc.identity))
    options = {} if dtype is None else {"dtype": narrowed(dtype, x.t.dtype)}
    if ufunc is np.multiply:
        return _delivered(x.t.prod(**options) if axis is None else x.t.prod(axis, keepdims, **options), out)
    return _delivered(_REDUCTIONS[ufunc](x.t, () if axis is None else axis, keepdims, **options), out)


@_answers("accumulate")
def _accumulate(ufunc: np.ufunc, x: Any, axis: int = 0) -> DeviceArray:
    return DeviceArray(_RUNNING[ufunc](x.t, axis))


@_answers("outer")
def _outer(ufunc: np.ufunc, x: Any, y: Any) -> DeviceArray:
    return DeviceArray(_UFUNCS[ufunc](x.t[:, None], y.t))


@_answers("at")
def _add_at(_ufunc: np.ufunc, x: Any, where: tuple[Any, ...], values: Any) -> None:
    """For indices along one axis."""
    x.t.index_add_(len(where) - 1, where[-1].t, _apart(values, x))


def _apart(values: Any, target: Any) -> Any:
    return values.t.clone() if _may_share_memory(values, target) else values.t


@_answers(np.empty_like)
def _empty_like(x: Any, dtype: Any = None, order: str = "C", subok: bool = True, shape: Any = None) -> DeviceArray:
    wanted = x.t.dtype if dtype is None else TO_TORCH[np.dtype(dtype)]
    return DeviceArray(x.t.new_empty(x.shape if shape is None else shape, dtype=wanted))


@_answers(np.full_like)
def _full_like(x: Any, value: float) -> DeviceArray:
    return DeviceArray(x.t.new_full(x.shape, value))


@_answers(np.where)
def _where(condition: Any, chosen: Any, otherwise: Any) -> DeviceArray:
    chosen, otherwise = operand(chosen), operand(otherwise)
    like = next((x for x in (chosen, otherwise) if isinstance(x, torch.Tensor)), condition.t)
    return DeviceArray(torch.where(condition.t, _tensor(chosen, like), _tensor(otherwise, like)))


@_answers(np.select)
def _select(conditions: Sequence[Any], choices: Sequence[Any], default: Any) -> Any:
    for condition, choice in reversed(list(zip(conditions, choices))):
        default = _where(condition, choice, default)
    return default


@_answers(np.copyto)
def _copy_to(out: Any, value: float, where: Any) -> None:
    out.t.masked_fill_(where.t, value)


@_answers(np.clip)
def _clip(x: Any, low: float, high: float, out: Any) -> DeviceArray:
    if out is None:
        return DeviceArray(x.t.clamp(low, high))
    torch.clamp(x.t, low, high, out=out.t)
    return out


@_answers(np.take)
def _take(x: Any, indices: Any, axis: int | None) -> DeviceArray:
    """Of a vector of indices, or of a list of a few."""
    t = x.t.reshape(-1) if axis is None else x.t
    if isinstance(indices, list):
        return DeviceArray(torch.stack([t.select(axis or 0, i) for i in indices], axis or 0))
    return DeviceArray(t.index_select(axis or 0, indices.t))


@_answers(np.put_along_axis)
def _put_along_axis(x: Any, indices: Any, values: Any, axis: int) -> None:
    x.t.scatter_(axis, indices.t, _apart(values, x) if type(values) is DeviceArray else values)


@_answers(np.einsum)
def _einsum(formula: str, *arrays: Any, out: Any = None) -> DeviceArray:
    return _delivered(torch.einsum(formula, *[x.t for x in arrays]), out)


@_answers(np.linalg.norm)
def _norm(x: Any, p: float = 2, axis: int | None = None, keepdims: bool = False) -> DeviceArray:
    return DeviceArray(torch.linalg.vector_norm(x.t, p, axis, keepdims))


@_answers(np.may_share_memory)
def _may_share_memory(x: Any, y: Any) -> bool:
    return x.memory is y.memory


@functools.lru_cache(1024)
def _overlap(gap: int, *views: tuple[Sizes, Sizes]) -> bool:
    """NumPy decides it from addresses, and reads no element."""
    start = as_strided(np.empty(1, np.uint8), (abs(gap) + 1,), (1,))
    x, y = (as_strided(start[offset:], *view) for offset, view in zip((max(-gap, 0), max(gap, 0)), views))
    return np.shares_memory(x, y, max_work=1000)  # type: ignore[arg-type]


@_answers(np.shares_memory)
def _shares_memory(x: Any, y: Any, max_work: int) -> bool:
    """Of two views of one storage."""
    return _overlap(y.t.storage_offset() - x.t.storage_offset(), (x.shape, x.t.stride()), (y.shape, y.t.stride()))


_DIRECT: dict[object, Callable[..., Any]] = {
    np.all: lambda x: x.all(),
    np.argmax: lambda x, axis: DeviceArray(x.t.argmax(axis)),
    np.array_equal: lambda x, y: torch.equal(x.t, y.t),
    np.concatenate: lambda arrays, axis=0: DeviceArray(torch.cat([x.t for x in arrays], axis)),
    np.count_nonzero: lambda x: int(x.t.count_nonzero()),
    np.diag: lambda x, k: DeviceArray(x.t.diag(k)),
    np.flatnonzero: lambda x: DeviceArray(x.t.reshape(-1).nonzero()[:, 0]),
    np.moveaxis: lambda x, source, target: DeviceArray(x.t.movedim(source, target)),
    np.split: lambda x, count, axis=0: [DeviceArray(part) for part in x.t.chunk(count, axis)],
    np.take_along_axis: lambda x, indices, axis: DeviceArray(x.t.gather(axis, indices.t)),
    np.tril: lambda x, k: DeviceArray(x.t.tril(k)),
    np.triu: lambda x, k: DeviceArray(x.t.triu(k)),
    np.vdot: lambda x, y: DeviceArray(x.t.reshape(-1).dot(y.t.reshape(-1))),
}
for _function, _answer in _DIRECT.items():
    _answers(_function)(_answer)
