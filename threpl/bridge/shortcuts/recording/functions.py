"""NumPy's functions on recorded arrays, and their subscripts by arrays.

A function that only moves elements is run once more on their addresses, which gives the table to move them by.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from threpl.bridge.shortcuts.recording import loops
from threpl.bridge.shortcuts.recording.arrays import Recorded, is_recorded, plain
from threpl.bridge.shortcuts.recording.tape import SCATTER, SCATTER_ADD, TALLY, Place, require, temporary
from threpl.core.dtypes import Array

Key = tuple[Any, ...]


def _first_recorded(values: Sequence[Any]) -> Recorded:
    found = [x for x in values if type(x) is Recorded]
    require(found)
    return found[0]


def _view(function: Callable[..., Array], x: Recorded, *arguments: Any, **options: Any) -> Recorded:
    require(options.get("order", "C") == "C")
    return x.viewing(function(x.values, *arguments, **options))


def _filled(value: float | None, x: Recorded, *arguments: Any, **options: Any) -> Recorded:
    result = x.fresh(np.empty_like(x.values, *arguments, **options))
    if value is not None:
        result.fill(value)
    return result


def _gathered(x: Recorded, table: Place, values: Any) -> Recorded:
    result = x.fresh(values)
    target = result.place
    x.tape.note([x.place], target)
    gathered = target if target.is_packed else temporary(target.shape, target.dtype)
    loops.gather(x.tape, x.place, table, gathered)
    if gathered is not target:
        loops.assign(x.tape, gathered, target)
    return result


def _moved(function: Callable[..., Any], x: Recorded, *arguments: Any, **options: Any) -> Recorded:
    """Where the function gives a zero of its own, the table names a cell that is added for that."""
    values = function(plain(x), *arguments, **options)
    offsets = np.asarray(function(x.place.offsets() + 1, *arguments, **options)) - 1
    if offsets.min() < 0:
        padded = x.fresh(np.empty(x.size + 1, x.dtype))
        padded[:1], padded[1:].reshape(x.shape)[...] = 0, x
        numbers = np.arange(1, x.size + 1).reshape(x.shape)
        x, offsets = padded, np.asarray(function(numbers, *arguments, **options)) * x.itemsize
    return _gathered(x, loops.table_of(x.tape, offsets, x.itemsize), values)


def _without_repeats(x: Array) -> Array:
    """The least that broadcasts to `x`."""
    for axis in range(x.ndim):
        first = x.take([0], axis)
        x = first if (x == first).all() else x
    return x


def _table(x: Recorded, key: Key) -> Place:
    """The cells of its region that `x[key]` names. A replay checks the indices that it only then knows."""
    require(all(type(part) is Recorded and part.dtype.kind in "iu" for part in key if is_recorded(part)))
    known = tuple([np.zeros(part.shape, np.intp) if is_recorded(part) else part for part in key])
    offsets = np.asarray(x.place.offsets()[known])
    if not any(map(is_recorded, key)):
        return loops.table_of(x.tape, offsets, x.itemsize)
    require(not any(part is None or np.asarray(plain(part)).dtype == np.bool_ for part in key))
    table: Any = _without_repeats(offsets // x.itemsize).astype(np.int32)
    for number, indices in enumerate(key):
        if is_recorded(indices):
            axis = number + (x.ndim - len(key) if any(part is ... for part in key[:number]) else 0)
            require(indices.astype(np.int64, copy=False).view(np.uint64).max() < x.shape[axis])
            shifts = (indices.astype(np.int32, "C") * (x.strides[axis] // x.itemsize)).reshape(-1)
            # Which of the indices each cell of the result goes by.
            ramp = np.arange(indices.size).reshape([-1 if a == axis else 1 for a in range(x.ndim)])
            probe = np.broadcast_to(ramp, (*x.shape[:axis], indices.size, *x.shape[axis + 1 :]))
            which = probe[(*known[:number], ramp.reshape(indices.shape), *known[number + 1 :])]
            which = _without_repeats(which)
            is_in_order = np.array_equal(which.ravel(), ramp.ravel())
            table = table + (shifts.reshape(which.shape) if is_in_order else shifts.take(which))
    return loops.pack(x.tape, table.place.broadcast(offsets.shape))


def _pick(x: Recorded, key: Key) -> Recorded:
    return _gathered(x, _table(x, key), x.values[tuple(map(plain, key))])


def _scatter(x: Recorded, key: Key, value: Any, kind: int) -> None:
    table, source = _table(x, key), x.place_of(value, x.dtype)
    require(not source.may_overlap(x.place))
    x.tape.note([source, x.place], x.place)
    source = loops.converted(x.tape, source, x.dtype).broadcast(table.shape)
    loops.scatter(x.tape, loops.pack(x.tape, source), table, x.place, kind)


def _put(x: Recorded, key: Key, value: Any) -> None:
    """A cell that is named twice keeps its later value."""
    if len(key) == 1 and type(mask := key[0]) is Recorded and mask.dtype.kind == "b":
        require(mask.shape == x.shape and not np.ndim(plain(value)))
        _choose(x, mask, value)
        return
    _scatter(x, key, value, SCATTER)
    x.values[tuple(map(plain, key))] = plain(value)


def _at(ufunc: np.ufunc, x: Recorded, key: Any, terms: Any) -> None:
    require(ufunc is np.add and type(x) is Recorded and x.dtype.char in "fdFD" and terms.dtype == x.dtype)
    key = key if type(key) is tuple else (key,)
    if x.dtype.kind == "c":  # pairs of reals
        x, terms = (pairs[..., None].view(pairs.dtype.char.lower()) for pairs in (x, terms))
    _scatter(x, key, terms, SCATTER_ADD)
    np.add.at(x.values, tuple(map(plain, key)), plain(terms))


def _count_bins(bins: Any, weights: Recorded, length: int) -> Recorded:
    totals = weights.fresh(np.zeros(length))
    totals.fill(0)
    terms = (
        weights if weights.dtype.char in "fd" else weights.astype(np.float32 if weights.itemsize < 4 else np.float64)
    )
    require(not np.isnan(terms.max()))
    loops.scatter(totals.tape, loops.pack(totals.tape, terms.place), _table(totals, (bins,)), totals.place, TALLY)
    totals.values[...] = np.bincount(plain(bins), weights.values, length)
    return totals


def _take(x: Recorded, indices: Any, axis: int | None = None, out: Any = None, mode: Any = "raise") -> Recorded:
    require(type(x) is Recorded and (out is None or type(out) is Recorded))
    if is_recorded(indices):
        x, axis = (x.ravel(), 0) if axis is None else (x, axis % x.ndim)
        values = np.take(x.values, plain(indices), axis, mode=mode)
        result = _gathered(x, _table(x, (*[slice(None)] * axis, indices)), values)
    else:
        result = _moved(np.take, x, indices, axis, mode=mode)
    if out is not None:
        out[...] = result
    return result if out is None else out


def _along(x: Any, indices: Any, axis: int) -> Key:
    """The subscript that takes one element from each lane for each index."""
    lanes = np.indices(x.shape, sparse=True)
    return tuple([indices if a == axis % x.ndim else lane for a, lane in enumerate(lanes)])


def _take_along(x: Any, indices: Any, axis: int) -> Recorded:
    x = x if is_recorded(x) else np.asarray(x, like=indices)
    return _pick(x, _along(x, indices, axis))


def _norm(x: Recorded, order: float | None = None, axis: int | None = None, keepdims: bool = False) -> Any:
    require(order in (None, 2) and type(axis) is int and x.dtype.kind == "f")
    return np.sqrt((x * x).sum(axis, keepdims=keepdims))


def _repeat(x: Recorded, repeats: Any, axis: int | None = None) -> Recorded:
    if type(repeats) is not int or axis is None:
        return _moved(np.repeat, x, repeats, axis)
    result, axis = x.fresh(x.values.repeat(repeats, axis)), axis % x.ndim
    result.reshape(*x.shape[: axis + 1], repeats, *x.shape[axis + 1 :])[...] = np.expand_dims(x, axis + 1)
    return result


def _concatenate(parts: Sequence[Any], axis: int = 0) -> Recorded:
    result, start = _first_recorded(parts).fresh(np.concatenate(list(map(plain, parts)), axis)), 0
    for part in parts:
        result.swapaxes(0, axis)[start : start + part.shape[axis]] = part.swapaxes(0, axis)
        start += part.shape[axis]
    return result


def _stack(parts: Sequence[Any], axis: int = 0) -> Recorded:
    return _concatenate([np.expand_dims(part, axis) for part in parts], axis)


def _split(x: Recorded, count: int, axis: int = 0) -> list[Recorded]:
    return list(map(x.viewing, np.split(x.values, count, axis)))


def _choose(target: Recorded, condition: Any, chosen: Any) -> None:
    """`target[condition] = chosen[condition]`, by their bits, since NumPy publishes no loop for it."""
    word = np.dtype(f"i{target.itemsize}")
    changes: Any = np.empty_like(target)
    changes[...] = chosen
    changes, bits = changes.view(word), target.view(word)
    changes ^= bits
    changes *= condition.astype(bool, copy=False).astype(word)
    bits ^= changes


def _where(condition: Any, chosen: Any, otherwise: Any) -> Recorded:
    operands = condition, chosen, otherwise
    result = _first_recorded(operands).fresh(np.where(*map(plain, operands)))
    result[...] = otherwise
    _choose(result, condition, chosen)
    return result


def _select(conditions: Sequence[Any], choices: Sequence[Any], default: Any = 0) -> Recorded:
    values = np.select(list(map(plain, conditions)), list(map(plain, choices)), plain(default))
    result = _first_recorded([*conditions, *choices, default]).fresh(values)
    result[...] = default
    for condition, chosen in zip(conditions[::-1], choices[::-1]):
        _choose(result, condition, chosen)
    return result


def _copy_to(target: Recorded, source: Any, casting: Any = "same_kind", where: Any = True) -> None:
    require(type(target) is Recorded)
    np.copyto(np.empty_like(target.values), plain(source), casting, plain(where))  # for its errors
    if where is True:
        target[...] = source
    else:
        _choose(target, where, source)


def _may_share_memory(a: Any, b: Any) -> bool:
    """Operands that do are never replayed, unless neither is written."""
    return bool(np.may_share_memory(plain(a), plain(b)))


def _method(name: str, x: Recorded, *arguments: Any, **options: Any) -> Any:
    require(type(x) is Recorded)
    return getattr(x, name)(*arguments, **options)


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    "pick": _pick,
    "put": _put,
    "at": _at,
    np.bincount: _count_bins,
    np.ascontiguousarray: lambda x: x if x.flags.c_contiguous else x.copy(),
    np.stack: _stack,
    np.split: _split,
    np.select: _select,
    np.take: _take,
    np.take_along_axis: _take_along,
    np.put_along_axis: lambda x, indices, values, axis: _put(x, _along(x, indices, axis), values),
    np.linalg.norm: _norm,
    np.repeat: _repeat,
    np.concatenate: _concatenate,
    np.where: _where,
    np.copyto: _copy_to,
    np.size: lambda x: x.size,
    np.may_share_memory: _may_share_memory,
    np.array_equal: lambda a, b: a.shape == b.shape and bool((a == b).all()),
    np.empty_like: partial(_filled, None),
    np.zeros_like: partial(_filled, 0),
    np.ones_like: partial(_filled, 1),
    np.full_like: lambda x, value, *arguments, **options: _filled(value, x, *arguments, **options),
    **{f: partial(_view, f) for f in (np.moveaxis, np.flip, np.expand_dims, np.broadcast_to, np.swapaxes, np.squeeze)},
    **{f: partial(_view, f) for f in (np.atleast_1d, sliding_window_view)},
    **{f: partial(_moved, f) for f in (np.tril, np.triu, np.diag, np.roll, np.tile)},
    **{f: partial(_method, f.__name__) for f in (np.sum, np.prod, np.max, np.min, np.all, np.any, np.clip)},
}
