"""Where cuDNN keeps the parts of a recurrent layer in its one vector of weights."""

from typing import NamedTuple

from threpl.core.dtypes import Array

CLASSES = tuple(f"cudnn.{name}" for name in ("RNN", "RNNReLU", "RNNTanh", "LSTM", "BLSTM", "GRU", "BGRU"))
# An LSTM's gates are input, forget, candidate and output. A GRU's are reset, update and candidate.
GATES = {"CUDNN_RNN_RELU": 1, "CUDNN_RNN_TANH": 1, "CUDNN_LSTM": 4, "CUDNN_GRU": 3}


class Cell(NamedTuple):
    """One direction of one layer, with PyTorch's names and order."""

    weight_ih: Array
    weight_hh: Array
    bias_ih: Array
    bias_hh: Array


def size(mode: str, inputs: int, hidden: int, depth: int, directions: int) -> int:
    if mode not in GATES:
        raise ValueError(f"the mode must be one of {', '.join(GATES)}")
    columns = inputs + (depth - 1) * directions * hidden + depth * (hidden + 2)
    return directions * GATES[mode] * hidden * columns


def cells(weight: Array, mode: str, inputs: int, hidden: int, depth: int, directions: int) -> list[Cell]:
    """Views, by layer and then by direction. The matrices of all cells come first, and then all their biases.

    With no `inputs`, the first layer has no matrices for them.
    """
    if inputs < 0 or min(hidden, depth) < 1 or len(weight) != size(mode, inputs, hidden, depth, directions):
        raise ValueError(f"a weight of {len(weight)} elements does not fit the layer's sizes")
    rows, count, start, found = GATES[mode] * hidden, depth * directions, 0, []
    for i, biases in enumerate(weight[-2 * rows * count :].reshape(count, 2, rows)):
        columns = inputs if i < directions else directions * hidden
        middle = start + rows * columns
        end = middle + rows * hidden
        of_x, of_h = weight[start:middle].reshape(rows, columns), weight[middle:end].reshape(rows, hidden)
        found.append(Cell(of_x, of_h, biases[0], biases[1]))
        start = end
    return found
