"""The passes of cuDNN's recurrent layers, from `kernels/recurrent.py` and the layout in `formats/layers`."""

import numpy as np

from threpl.bridge.services import Refusal
from threpl.core.dtypes import Array
from threpl.formats.layers import recurrent as layout
from threpl.kernels.recurrent import Sweep


def size(mode: str, inputs: int, hidden: int, depth: int, directions: int) -> int:
    if mode not in layout.GATES:
        raise Refusal(f"cudnn.RNN: the mode must be one of {', '.join(layout.GATES)}")
    return layout.size(mode, inputs, hidden, depth, directions)


def places(mode: str, inputs: int, hidden: int, depth: int, directions: int) -> list[list[list[int]]]:
    """For each cell, the first and the last position of each matrix, and then of each bias."""
    cells = layout.cells(
        np.arange(size(mode, inputs, hidden, depth, directions)), mode, inputs, hidden, depth, directions
    )
    gates = [[gate for part in cell for gate in np.split(part, layout.GATES[mode])] for cell in cells]
    return [[[int(gate.flat[0]) + 1, int(gate.flat[-1]) + 1] for gate in cell] for cell in gates]


def _cells(mode: str, weight: Array, x: Array, y: Array, h: Array) -> list[list[layout.Cell]]:
    directions = y.shape[1] // h.shape[2]
    try:
        cells = layout.cells(weight, mode, x.shape[1], h.shape[2], len(h) // directions, directions)
    except ValueError as error:
        raise Refusal(f"cudnn.RNN: {error}") from None
    return [cells[i : i + directions] for i in range(0, len(cells), directions)]


def _run(
    mode: str, weight: Array, x: Array, counts: Array, noise: Array | None, y: Array, h: Array, c: Array
) -> list[list[Sweep]]:
    layers: list[list[Sweep]] = []
    for depth, cells in enumerate(_cells(mode, weight, x, y, h)):
        x = x * noise[depth - 1] if depth and noise is not None else x
        own = enumerate(cells, first := depth * len(cells))
        layers.append([Sweep(mode, cell, x, counts.tolist(), h[i], c[i], i > first) for i, cell in own])
        x = np.hstack([sweep.output for sweep in layers[-1]])
    y[...] = x
    return layers


def forward(
    mode: str, weight: Array, x: Array, counts: Array, noise: Array | None, y: Array, h: Array, c: Array
) -> None:
    """`h` and `c` go from the first states to the last. `noise` scales the output of each layer but the last."""
    _run(mode, weight, x, counts, noise, y, h, c)


def backward(
    mode: str, weight: Array, x: Array, counts: Array, noise: Array | None, dy: Array, h: Array, c: Array,
    dx: Array, dh: Array, dc: Array, gradient: Array,
) -> None:  # fmt: skip
    """`dh` and `dc` go from the last states' gradients to the first's."""
    layers = _run(mode, weight, x, counts, noise, np.empty_like(dy), h.copy(), c.copy())
    for depth, cells in reversed(list(enumerate(_cells(mode, gradient, x, dy, h)))):
        own = enumerate(zip(layers[depth], np.split(dy, len(cells), 1), cells), depth * len(cells))
        dy = np.sum([sweep.back(part, dh[i], dc[i], cell) for i, (sweep, part, cell) in own], 0)
        dy = dy * noise[depth - 1] if depth and noise is not None else dy
    dx[...] = dy
