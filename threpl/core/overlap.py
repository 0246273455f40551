"""Elementwise operations on memory that overlaps.

C visits elements one by one, so each sees the writes before it; NumPy buffers instead. This module
gives C's answer while still working on many elements at a time.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from threpl.core import elementwise
from threpl.core.dtypes import Array
from threpl.core.elementwise import Kernel
from threpl.core.memory import on_host
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor

# Kernels that amount to `ufunc(x, term(the other operands))`, which NumPy can run in order by itself.
_FOLDS: dict[Kernel, tuple[np.ufunc, Callable[..., Any]]] = {
    np.add: (np.add, lambda y: y),
    np.subtract: (np.subtract, lambda y: y),
    np.multiply: (np.multiply, lambda y: y),
    elementwise.add_scaled: (np.add, lambda scale, y: y * scale),
    elementwise.subtract_scaled: (np.subtract, lambda scale, y: y * scale),
    elementwise.add_product: (np.add, lambda scale, y, z: y * scale * z),
}


def repeats_cells(x: Tensor) -> bool:
    """Whether two elements of `x` may be one cell, as after `expand` or `unfold`."""
    if x.repeats is None:
        x.repeats = False
        reach = 0
        for stride, size in sorted(zip(x.strides, x.sizes)):
            if size > 1:
                x.repeats |= stride <= reach
                reach += stride * (size - 1)
    return x.repeats


def interferes(out: Tensor, x: Tensor) -> bool:
    """Whether writing one element of `out` may change a different element of `x`."""
    if x.storage is not out.storage or x.offset >= out.extent or out.offset >= x.extent:
        return False
    if x.offset == out.offset and (x.same_view(out) or (x.is_contiguous() and out.is_contiguous())):
        return False
    try:
        return np.shares_memory(out.array, x.array, max_work=1000)  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        return True


def _last_writer(writes: Array, reads: Array) -> Array:
    """For each step, the latest earlier step that wrote the cell it reads, or -1."""
    count = len(writes)
    steps = np.arange(count)
    events = np.sort(writes * count + steps)
    found = events.searchsorted(reads * count + steps) - 1
    cell, step = np.divmod(events[found], count)
    return np.where((found >= 0) & (cell == reads), step, -1)


def _runs(depends_on: Array) -> Iterator[slice]:
    """The longest runs of steps in which none depends on another."""
    latest = np.maximum.accumulate(depends_on)
    start = 0
    while start < len(latest):
        stop = int(latest.searchsorted(start))
        yield slice(start, stop)
        start = stop


def _visits(writes: Array) -> list[Array]:
    """The steps that visit a cell for the first time, then those that do for the second, and so on."""
    order = writes.argsort(kind="stable")
    cells = writes[order]
    visit = np.arange(len(cells)) - cells.searchsorted(cells)
    return np.split(order[visit.argsort(kind="stable")], np.bincount(visit).cumsum()[:-1])


def _copy_in_order(data: Array, writes: Array, reads: Array) -> None:
    """Trace each value back, by doubling, to the step that read it from untouched memory."""
    source = _last_writer(writes, reads)
    source = np.where(source < 0, np.arange(len(source)), source)
    while not np.array_equal(further := source[source], source):
        source = further
    data[writes] = data[reads[source]]


def _run_on_host(kernel: Kernel, operands: Sequence[Any], out: Tensor) -> None:
    """A GPU visits elements in no order, so the part of the storage that is in use makes a trip."""
    tangled = [x for x in (*operands, out) if isinstance(x, Tensor) and x.storage is out.storage]
    start = min(x.offset for x in tangled)
    part = out.storage.data[start : max(x.extent for x in tangled)]

    def run(cells: Array) -> None:
        storage = Storage(cells)

        def mirror(x: Tensor) -> Tensor:
            if x.storage is out.storage:
                return Tensor(storage, x.offset - start, x.sizes, x.strides)
            return Tensor.adopt(on_host(x.array))

        run_in_order(kernel, [mirror(x) if isinstance(x, Tensor) else x for x in operands], mirror(out))

    assert out.dtype.memory.backend
    out.dtype.memory.backend.by_host(run, "overlapping operands")(part)


def run_in_order(kernel: Kernel, operands: Sequence[Any], out: Tensor) -> None:
    """Run `kernel` as if element by element. Operands are numbers, or tensors as large as `out`."""
    kernel = getattr(kernel, "__wrapped__", kernel)  # a device's own kernel wraps the host's
    if out.dtype.memory.backend:
        return _run_on_host(kernel, operands, out)
    data, writes = out.storage.data, out.cells()
    arrays = [x.array if isinstance(x, Tensor) else x for x in (*operands, out)][:-1]
    reads = {i: x.cells() for i, x in enumerate(operands) if isinstance(x, Tensor) and x.storage is out.storage}
    values = [x.reshape(-1) if isinstance(x, np.ndarray) and i not in reads else x for i, x in enumerate(arrays)]
    own_cell = [i for i, cells in reads.items() if np.array_equal(cells, writes)]

    if kernel is elementwise.copy and reads:
        return _copy_in_order(data, writes, reads[0])
    if kernel in _FOLDS and own_cell == list(reads) == [0]:
        ufunc, term = _FOLDS[kernel]
        return ufunc.at(data, writes, np.asarray(term(*values[1:]), data.dtype))
    if _is_running_total(kernel, operands, reads, writes, out):
        chain = np.concatenate([reads[len(operands) - 1][:1], writes])
        data[chain] = _FOLDS[kernel][0].accumulate(data[chain], dtype=data.dtype)
        return None

    batches: Any
    if not reads:
        batches = [slice(None)]  # NumPy assigns in order, so the last write to a cell stands
    elif own_cell == list(reads):
        batches = _visits(writes)
    else:
        batches = _runs(np.maximum.reduce([_last_writer(writes, cells) for cells in reads.values()]))
    for batch in batches:
        cells = writes[batch]
        result = np.empty(len(cells), data.dtype)
        inputs = [
            data[reads[i][batch]] if i in reads else x[batch] if isinstance(x, np.ndarray) else x
            for i, x in enumerate(values)
        ]
        kernel(*inputs, result)
        data[cells] = result
    return None


def _is_running_total(
    kernel: Kernel, operands: Sequence[Any], reads: dict[int, Array], writes: Array, out: Tensor
) -> bool:
    """Whether each element is combined with the one before it: the one common long chain."""
    last = len(operands) - 1
    return (
        (kernel is np.multiply or (kernel is elementwise.add_scaled and operands[1] == 1))
        and list(reads) == [0, last]
        and not repeats_cells(out)
        and np.array_equal(reads[0], writes)
        and np.array_equal(reads[last][1:], writes[:-1])
    )
