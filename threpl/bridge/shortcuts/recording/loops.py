"""NumPy's operations on whole arrays, as calls to its inner loops. Where the order rounds, it is NumPy's own."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import gcd, prod
from typing import Any

import numpy as np

from threpl.bridge.shortcuts import native
from threpl.bridge.shortcuts.recording.tape import CAST, GATHER, LOOP, SCATTER, Place, Step, Tape, require, temporary
from threpl.core.dtypes import Array

Types = Sequence[np.dtype[Any]]
Axis = tuple[int, list[int]]  # its size, and the stride of each operand

_SHORT_ROW = 12  # a call to a loop costs as much as moving this many elements by a table
_FEW_ROWS = 4
_BUFFER = 8192  # NumPy converts this many elements at a time, and a sum of more rounds at each boundary


def _function(ufunc: np.ufunc, types: Types) -> tuple[int, int]:
    require(all(dtype.kind in "biuf" and dtype.char != "e" for dtype in types))
    letters = "".join([dtype.char for dtype in types])
    found = (native.untried_loop if ufunc.signature else native.loop)(ufunc, f"{letters[:-1]}->{letters[-1]}")
    require(found)
    assert found
    return found


def _axes(places: Sequence[Place], leader: int) -> list[Axis]:
    """From the outermost in the leader's memory to its innermost, merged where every operand allows."""
    axes = [(size, [x.strides[a] for x in places]) for a, size in enumerate(places[leader].shape) if size > 1]
    merged: list[Axis] = []
    for size, strides in sorted(axes, key=lambda axis: -abs(axis[1][leader])):
        if merged and merged[-1][1] == [size * stride for stride in strides]:
            size *= merged.pop()[0]
        merged.append((size, strides))
    return merged or [(1, [0] * len(places))]


def _best_last(axes: list[Axis], allowed: Sequence[Axis]) -> list[Axis]:
    """The innermost axis stays there unless it is short, since only packed rows are vectorised."""
    best = allowed[-1] if allowed[-1][0] >= _SHORT_ROW else max(reversed(allowed), key=lambda axis: axis[0])
    return [*[axis for axis in axes if axis is not best], best]


def _run(
    tape: Tape,
    function: tuple[int, int],
    places: Sequence[Place],
    axes: Sequence[Axis],
    core_sizes: Sequence[int] = (),
    core_strides: Sequence[int] = (),
) -> None:
    """The loop takes the last axis, and a step the one before it."""
    *outer, (rows, skips), (count, strides) = [(1, [0] * len(places)), *axes]
    for index in product(*[range(size) for size, _ in outer]):
        shifts = [sum([i * axis[1][k] for i, axis in zip(index, outer)]) for k in range(len(places))]
        moved = [x._replace(offset=x.offset + shift) for x, shift in zip(places, shifts)]
        tape.add(Step(LOOP, moved, [count, *core_sizes], [*strides, *core_strides], function, rows, skips))


def _is_choppy(axes: Sequence[Axis]) -> bool:
    rows = prod([size for size, _ in axes[:-1]])
    return rows > _FEW_ROWS and (axes[-1][0] < _SHORT_ROW or rows > 64 * axes[-2][0])


def _as_integers(x: Place) -> Place:
    """Elements that are only moved. One that is a whole row becomes a last axis."""
    word = np.dtype(f"i{x.dtype.itemsize if x.dtype.kind != 'V' else gcd(x.dtype.itemsize, 4)}")
    shape, strides = (*x.shape, x.dtype.itemsize // word.itemsize), (*x.strides, word.itemsize)
    return Place(x.region, x.offset, shape, strides, word)


def table_of(tape: Tape, offsets: Array, width: int) -> Place:
    require(not (offsets % width).any())
    return tape.constant((offsets // width).astype(np.int32))


def gather(tape: Tape, source: Place, table: Place, target: Place) -> None:
    """The packed `table` counts elements from the start of the source's region, and the target is packed."""
    tape.add(Step(GATHER, [source._replace(offset=0), target, table], [table.size, source.dtype.itemsize]))


def scatter(tape: Tape, source: Place, table: Place, target: Place, kind: int = SCATTER) -> None:
    """The reverse, in row-major order."""
    tape.add(Step(kind, [source, target._replace(offset=0), table], [table.size, source.dtype.itemsize]))


def _move(tape: Tape, source: Place, target: Place) -> None:
    """Between places of one shape and type that do not overlap."""
    source, target = _as_integers(source), _as_integers(target)
    axes = _axes([source, target], 1)
    axes = _best_last(axes, axes)
    width = source.dtype.itemsize
    if not _is_choppy(axes):
        _run(tape, _function(np.positive, [source.dtype] * 2), [source, target], axes)
    elif target.is_packed:
        gather(tape, source, table_of(tape, source.offsets(), width), target)
    else:
        scatter(tape, pack(tape, source), table_of(tape, target.offsets(), width), target)


def _copied(tape: Tape, x: Place) -> Place:
    copy = temporary(x.shape, x.dtype)
    _move(tape, x, copy)
    return copy


def pack(tape: Tape, x: Place) -> Place:
    return x if x.is_packed else _copied(tape, x)


def _cast(tape: Tape, source: Place, target: Place) -> None:
    """Into a packed target."""
    if target.dtype.kind == "b":
        zero = tape.constant(np.zeros((), source.dtype))
        elementwise(tape, np.not_equal, [source.dtype, source.dtype, target.dtype], [source, zero], target)
        return
    require({source.dtype.name, target.dtype.name} <= {*native.CONVERTED})
    types = [native.CONVERTED.index(x.dtype.name) + 1 for x in (source, target)]
    tape.add(Step(CAST, [pack(tape, source), target], [source.size, *types]))


def converted(tape: Tape, x: Place, dtype: np.dtype[Any]) -> Place:
    if x.dtype == dtype:
        return x
    result = temporary(x.shape, dtype)
    _cast(tape, x, result)
    return result


def _apart(tape: Tape, x: Place, target: Place) -> Place:
    """As in NumPy, an operand that partly overlaps the result is read from a copy."""
    return (
        _copied(tape, x) if x.may_overlap(target) and x.broadcast(target.shape) != target.broadcast(target.shape) else x
    )


def assign(tape: Tape, source: Place, target: Place) -> None:
    tape.note([source], target)
    if source == target:
        return
    if source.dtype != target.dtype and source.shape == target.shape and target.is_packed:
        _cast(tape, _copied(tape, source) if source.may_overlap(target) else source, target)
    else:
        _move(tape, _apart(tape, converted(tape, source, target.dtype), target).broadcast(target.shape), target)


def elementwise(tape: Tape, ufunc: np.ufunc, types: Types, inputs: Sequence[Place], target: Place) -> None:
    if ufunc is np.power:  # its loop may raise, and treats an exponent with no stride specially
        require(types[0].kind == "f" and target.shape and (inputs[1].size == 1 or inputs[1].shape == target.shape))
    tape.note(inputs, target)
    shape = target.shape
    sources = [_apart(tape, converted(tape, x, dtype), target).broadcast(shape) for x, dtype in zip(inputs, types)]
    result = target if target.dtype == types[-1] else temporary(shape, types[-1])
    axes = _axes([*sources, result], -1)
    axes = _best_last(axes, axes)
    if _is_choppy(axes) or ufunc is np.negative:  # whose loop misreads some strides
        sources = [x if x.is_single else pack(tape, x) for x in sources]
        result = result if result.is_packed else temporary(shape, types[-1])
        axes = _axes([*sources, result], -1)
    _run(tape, _function(ufunc, types), [*sources, result], axes)
    if result is not target:
        assign(tape, result, target)


def _check_order_is_known(axes: Sequence[Axis], is_converted: bool) -> None:
    """`axes` have the strides of a total and of its terms. NumPy's order is that of the terms in memory, unless the
    two disagree, or it joins rows in a buffer."""
    totals, terms = zip(*[strides for _, strides in axes])
    kept = [stride for stride in totals if stride]
    require(axes[0][0] == 1 or (min(terms) > 0 and len(set(terms)) == len(terms)))
    require(kept == sorted(kept, reverse=True) and min(totals) >= 0)
    if not totals[-1]:
        require(totals[-2:] != (0, 0) and not (is_converted and axes[-1][0] > _BUFFER))


def reduce(tape: Tape, ufunc: np.ufunc, x: Place, dims: Sequence[int], start: Place | None, target: Place) -> None:
    """`target` has the type to work in, and the dimensions of `x` but for `dims`."""
    require(not x.may_overlap(target))
    kept = [a for a in range(len(x.shape)) if a not in dims]
    require(start or ufunc in (np.maximum, np.minimum, np.fmax, np.fmin))  # these may see the first term twice
    x.region.is_read = True
    assign(tape, start or x.transposed(kept), target)
    strides = dict(zip(kept, target.strides))
    total = target._replace(shape=x.shape, strides=tuple([strides.get(a, 0) for a in range(len(x.shape))]))
    axes = _axes([total, x], 1)
    rounds = target.dtype.kind == "f" and ufunc in (np.add, np.multiply)
    if rounds:
        _check_order_is_known(axes, x.dtype != target.dtype)
    if x.dtype != target.dtype:
        walked = x._replace(shape=tuple([size for size, _ in axes]), strides=tuple([s[1] for _, s in axes]))
        x = converted(tape, walked, target.dtype)
        axes = [(size, [s[0], stride]) for (size, s), stride in zip(axes, x.strides)]
    if not rounds:
        axes = _best_last(axes, axes)
    elif axes[-1][1][0]:
        axes = _best_last(axes, [axis for axis in axes if axis[1][0]])
    axes = [(size, [first, second, first]) for size, (first, second) in axes]
    _run(tape, _function(ufunc, [target.dtype] * 3), [total, x, total], axes)


def accumulate(tape: Tape, ufunc: np.ufunc, x: Place, dim: int, target: Place) -> None:
    """Into a fresh target of the type to work in."""
    tape.note([x], target)
    x, others = converted(tape, x, target.dtype), [a for a in range(len(x.shape)) if a != dim]
    _move(tape, x.transposed(others), target.transposed(others))
    if x.shape[dim] == 1:
        return
    places = [target, *[y._replace(offset=y.offset + y.strides[dim]) for y in (x, target)]]
    along = x.shape[dim] - 1, [y.strides[dim] for y in places]
    *outer, inner = _axes([y.transposed(others) for y in places], -1)
    # Along a lane each sum waits for the one before, so many lanes go faster side by side.
    axes = [*outer, along, inner] if inner[0] >= min(_SHORT_ROW, along[0]) else [*outer, inner, along]
    _run(tape, _function(ufunc, [target.dtype] * 3), places, axes)


def _split(x: Place, rank: int) -> tuple[Place, list[int]]:
    """A stack of vectors or matrices, and the strides within one."""
    core = [stride if size > 1 else 0 for size, stride in zip(x.shape[-rank:], x.strides[-rank:])]
    return x.transposed(range(len(x.shape) - rank)), core


def multiply(tape: Tape, ufunc: np.ufunc, a: Place, b: Place, target: Place) -> None:
    """`matmul` or `vecdot`, whose loops call BLAS."""
    require(a.dtype == b.dtype == target.dtype and not (a.may_overlap(target) or b.may_overlap(target)))
    tape.note([a, b], target)
    sizes: Sequence[int] = a.shape[-1:]
    if ufunc is np.vecdot:
        parts = [_split(a, 1), _split(b, 1), (target, [])]
    else:
        require(len(a.shape) > 1)
        if len(b.shape) == 1:
            b, target = (x._replace(shape=(*x.shape, 1), strides=(*x.strides, 0)) for x in (b, target))
        sizes, parts = (*a.shape[-2:], b.shape[-1]), [_split(x, 2) for x in (a, b, target)]
    stacks = [stack.broadcast(parts[-1][0].shape) for stack, _ in parts]
    strides = [stride for _, core in parts for stride in core]
    _run(tape, _function(ufunc, [a.dtype] * 3), stacks, _axes(stacks, -1), sizes, strides)
