"""Overrides for cudnn's recurrent layers. PyTorch's fused kernels have no backward but through its autograd."""

import warnings
from typing import Any

import torch

from threpl.core.tensor import Tensor
from threpl.gpu import recurrent
from threpl.gpu.pytorch.arrays import DeviceArray, settle
from threpl.gpu.pytorch.overrides import override

_KERNELS = {
    "CUDNN_LSTM": torch.lstm,
    "CUDNN_GRU": torch.gru,
    "CUDNN_RNN_TANH": torch.rnn_tanh,
    "CUDNN_RNN_RELU": torch.rnn_relu,
}
# After getParameters, the weight lies among others. PyTorch then copies it, which costs little.
warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")


def _whole(cell: list[Any]) -> list[Any]:
    of_x, of_h = cell[:2]
    if of_x.numel():
        return cell
    identity = of_h.new_ones(of_h.shape[1]).diag()
    return [identity.repeat(len(of_h) // len(identity), 1), *cell[1:]]


def _sweep(mode: str, layers: list[Any], x: Any, counts: Tensor, states: list[Any], trains: bool) -> list[Any]:
    """The output and the last states of some layers, with no dropout between them."""
    weights = [part for layer in layers for cell in layer for part in _whole(cell)]
    first = states if mode == "CUDNN_LSTM" else states[0]
    settings = weights, True, len(layers), 0.0, trains, len(layers[0]) == 2
    steps = counts.array
    if steps[0] != steps[-1]:
        return list(_KERNELS[mode](x, torch.from_numpy(steps), first, *settings))
    y, *last = _KERNELS[mode](x.view(len(steps), -1, x.shape[1]), first, *settings, False)
    return [y.reshape(len(x), -1), *last]


class _Pass:
    """A forward pass. Its tensors are `data`, so that autograd does not mind later writes to their storages."""

    def __init__(
        self,
        mode: str,
        skips: bool,
        weight: Any,
        x: Any,
        counts: Tensor,
        noise: Any,
        y: Any,
        h: Any,
        c: Any,
        trains: bool,
    ) -> None:
        def leaf(array: Any) -> Any:
            return array.t.data.requires_grad_(trains)

        views = recurrent.layers_of(mode, skips, DeviceArray(weight.t.data), x, y, h)  # type: ignore[arg-type]
        layers = [[[leaf(part) for part in cell] for cell in layer] for layer in views]
        cells = [cell for layer in layers for cell in layer]
        in_order = [part for half in (slice(2), slice(2, 4)) for cell in cells for part in cell[half]]
        states = [leaf(state.copy()) for state in ((h, c) if mode == "CUDNN_LSTM" else (h,))]
        self.sources = [leaf(x), *states, *[part for part in in_order if part.numel()]]
        with torch.set_grad_enabled(trains):
            if noise is None:
                self.results = _sweep(mode, layers, self.sources[0], counts, states, trains)
                return
            output, lasts = self.sources[0], []
            for depth, layer in enumerate(layers):
                own = [state[depth * len(layer) : (depth + 1) * len(layer)] for state in states]
                output = output * noise.t.data[depth - 1] if depth else output
                output, *last = _sweep(mode, [layer], output, counts, own, trains)
                lasts.append(last)
            self.results = [output, *[torch.cat(parts) for parts in zip(*lasts)]]


@override(recurrent.forward)
def _forward(
    mode: str, skips: bool, weight: Any, x: Any, counts: Tensor, noise: Any, y: Any, h: Any, c: Any, is_training: bool
) -> _Pass | None:
    record = _Pass(mode, skips, weight, x, counts, noise, y, h, c, is_training)
    for out, result in zip((y, h, c), record.results):
        out.t.copy_(result.detach())
    return record if is_training else None


@override(recurrent.backward)
def _backward(
    mode: str, skips: bool, weight: Any, x: Any, counts: Tensor, noise: Any, dy: Any, h: Any, c: Any,
    dx: Any, dh: Any, dc: Any, gradient: Any, record: _Pass | None,
) -> None:  # fmt: skip
    if record is None or not record.results:
        record = _Pass(mode, skips, weight, x, counts, noise, dy, h, c, True)
    results, record.results = record.results, []  # a record serves once
    found = torch.autograd.grad(results, record.sources, [given.t for given in (dy, dh, dc)[: len(results)]])
    settle(gradient, torch.cat([part.reshape(-1) for part in found[len(results) :]]))
    for out, result in zip((dx, dh, dc), found[: len(results)]):
        settle(out, result)
