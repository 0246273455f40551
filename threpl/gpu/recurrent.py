"""The passes of cuDNN's recurrent layers, from `kernels/recurrent.py` and the layout in `formats/layers`.

A layer that `skips` its input's matrices, as with CUDNN_SKIP_INPUT, adds the input to each gate of its first cells.
"""

from typing import Any

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.errors import TensorError
from threpl.core.tensor import Tensor
from threpl.formats.layers import recurrent as layout
from threpl.kernels.recurrent import Sweep


def size(mode: str, inputs: int, hidden: int, depth: int, directions: int) -> int:
    if mode not in layout.GATES:
        raise TensorError("cudnn.RNN: the mode must be one of {}", ", ".join(layout.GATES))
    return layout.size(mode, inputs, hidden, depth, directions)


def places(mode: str, inputs: int, hidden: int, depth: int, directions: int, biases: bool) -> list[list[list[int]]]:
    """For each cell, the first and the last position of each gate's matrix, or of each bias."""
    positions = np.arange(1, size(mode, inputs, hidden, depth, directions) + 1)
    found = []
    for cell in layout.cells(positions, mode, inputs, hidden, depth, directions):
        parts = [part for part in (cell[2:] if biases else cell[:2]) if part.size]
        gates = [gate for part in parts for gate in np.split(part, layout.GATES[mode])]
        found.append([[int(gate.flat[0]), int(gate.flat[-1])] for gate in gates])
    return found


def layers_of(mode: str, skips: bool, weight: Array, x: Array, y: Array, h: Array) -> list[list[layout.Cell]]:
    """Views of the weight, by layer and then by direction."""
    directions = y.shape[1] // h.shape[2]
    try:
        cells = layout.cells(weight, mode, 0 if skips else x.shape[1], h.shape[2], len(h) // directions, directions)
    except ValueError as error:
        raise TensorError("cudnn.RNN: {}", error) from None
    return [cells[i : i + directions] for i in range(0, len(cells), directions)]


def _whole(cell: layout.Cell) -> layout.Cell:
    if cell.weight_ih.size:
        return cell
    rows, hidden = cell.weight_hh.shape
    return cell._replace(weight_ih=np.tile(np.eye(hidden, dtype=cell.weight_hh.dtype), (rows // hidden, 1)))


def _run(
    mode: str, skips: bool, weight: Array, x: Array, counts: Tensor, noise: Array | None, y: Array, h: Array, c: Array
) -> list[list[Sweep]]:
    layers: list[list[Sweep]] = []
    steps = counts.array.tolist()
    for depth, cells in enumerate(layers_of(mode, skips, weight, x, y, h)):
        x = x * noise[depth - 1] if depth and noise is not None else x
        own = enumerate(cells, first := depth * len(cells))
        layers.append([Sweep(mode, _whole(cell), x, steps, h[i], c[i], i > first) for i, cell in own])
        x = np.hstack([sweep.output for sweep in layers[-1]])
    y[...] = x
    return layers


def forward(
    mode: str, skips: bool, weight: Array, x: Array, counts: Tensor, noise: Array | None, y: Array, h: Array, c: Array,
    _is_training: bool,
) -> Any:  # fmt: skip
    """`h` and `c` go from the first states to the last. `noise` scales the output of each layer but the last.

    A device may give a record of the pass, which spares `backward` from running it again.
    """
    _run(mode, skips, weight, x, counts, noise, y, h, c)


def backward(
    mode: str, skips: bool, weight: Array, x: Array, counts: Tensor, noise: Array | None, dy: Array, h: Array, c: Array,
    dx: Array, dh: Array, dc: Array, gradient: Array, _record: object,
) -> None:  # fmt: skip
    """`dh` and `dc` go from the last states' gradients to the first's."""
    layers = _run(mode, skips, weight, x, counts, noise, np.empty_like(dy), h.copy(), c.copy())
    for depth, cells in reversed(list(enumerate(layers_of(mode, skips, gradient, x, dy, h)))):
        own = enumerate(zip(layers[depth], np.split(dy, len(cells), 1), cells), depth * len(cells))
        dy = np.sum([sweep.back(part, dh[i], dc[i], _whole(cell)) for i, (sweep, part, cell) in own], 0)
        dy = dy * noise[depth - 1] if depth and noise is not None else dy
    dx[...] = dy
