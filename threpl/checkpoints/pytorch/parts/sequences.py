"""Recurrent layers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from threpl.checkpoints.pytorch.parts.tables import Branches


def each_tensor(value: Any, change: Callable[[Tensor], Tensor]) -> Any:
    return change(value) if isinstance(value, Tensor) else [each_tensor(entry, change) for entry in value]


def first_tensor(value: Any) -> Tensor:
    return value if isinstance(value, Tensor) else first_tensor(value[0])


class Remembering(nn.Module):
    """A layer that `remembers` carries its state from call to call: always if that is True.

    With "train", "eval" or "both", it does so in those modes, and starts afresh when the mode changes.
    """

    remembers: bool | str

    def is_remembering(self) -> bool:
        return self.remembers in (True, "both", "train" if self.training else "eval")

    def train(self, mode: bool = True) -> Any:
        if mode != self.training and self.remembers is not True:
            self.reset_states()
        return super().train(mode)


class Recurrent(Remembering):
    """Gives only the outputs. It takes x, [h0, x] or [c0, h0, x]. If it `masks_zeros`, an x of zeros resets it."""

    def __init__(
        self,
        *sizes: int,
        remembers: bool | str = False,
        masks_zeros: bool = False,
        has_one_bias: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(*sizes, **settings)
        if has_one_bias:  # PyTorch's second one stays zero, or their sum would learn twice as fast
            self.bias_hh_l0.requires_grad_(False)
        self.remembers, self.masks_zeros = remembers, masks_zeros
        self.reset_states()

    def reset_states(self) -> None:
        self.states: list[Tensor] = []

    def run(self, x: Tensor, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        if not isinstance(self, nn.LSTM):
            y, h = super().forward(x, *states)
            return y, [h]
        if len(states) == 1:
            states = [states[0], states[0].new_zeros(*states[0].shape[:-1], self.hidden_size)]
        y, last = super().forward(x, tuple(states) or None)
        return y, list(last)

    def run_masked(self, x: Tensor, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        time, outputs = int(self.batch_first), []
        for step in x.split(1, time):
            is_zero = (step == 0).all(-1, keepdim=True)
            y, states = self.run(step, states)
            outputs.append(y.masked_fill(is_zero, 0))
            states = [state.masked_fill(is_zero.transpose(0, time), 0) for state in states]
        return torch.cat(outputs, time), states

    def forward(self, inputs: Any) -> Tensor:
        *given, x = inputs if type(inputs) in (list, tuple) else [inputs]
        states = [state.unsqueeze(0) for state in reversed(given)] + self.states[len(given) :]
        y, last = (self.run_masked if self.masks_zeros else self.run)(x, states)
        if self.is_remembering():
            self.states = [state.detach() for state in last]
        return y


class RNN(Recurrent, nn.RNN):
    pass


class LSTM(Recurrent, nn.LSTM):
    pass


class GRU(Recurrent, nn.GRU):
    pass


class SeqGRU(GRU):
    """Its reset gate acts on the state, where PyTorch's acts on the state's product with the weight."""

    def run(self, x: Tensor, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        time, sizes = int(self.batch_first), [2 * self.hidden_size, self.hidden_size]
        h = states[0][0] if states else x.new_zeros(x.size(1 - time), self.hidden_size)
        (for_gates, for_candidate), outputs = self.weight_hh_l0.split(sizes), []
        for sums in F.linear(x, self.weight_ih_l0, self.bias_ih_l0).unbind(time):
            gates, candidate = sums.split(sizes, -1)
            reset, update = (gates + F.linear(h, for_gates)).sigmoid().chunk(2, -1)
            h = torch.lerp((candidate + F.linear(reset * h, for_candidate)).tanh(), h, update)
            outputs.append(h)
        return torch.stack(outputs, time), [h.unsqueeze(0)]


class LSTMSequencer(LSTM):
    """Takes and gives a list of steps, or a tensor with time first."""

    def forward(self, steps: Any) -> Any:
        if isinstance(steps, Tensor):
            return super().forward(steps)
        return [y.clone() for y in super().forward(torch.stack(list(steps)))]


class LanguageModel(nn.Sequential):
    def reset_states(self) -> None:
        for layer in self:
            if isinstance(layer, Recurrent):
                layer.reset_states()


class LSTMCell(nn.LSTMCell):
    """From [x, h, c] to [h, c]. PyTorch's second bias stays zero, or their sum would learn twice as fast."""

    def __init__(self, *sizes: int) -> None:
        super().__init__(*sizes)
        self.bias_hh.requires_grad_(False)

    def forward(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        return list(super().forward(inputs[0], tuple(inputs[1:])))


class Stepper(Branches):
    """Each call is one step in time, until `reset_states`."""

    state: Any = None

    def reset_states(self) -> None:
        self.state = None


class Recurrence(Stepper):
    """Its module takes [x, h] and gives the next h. If it `has_cell`, it takes [x, h, c] and gives [h, c]."""

    def __init__(self, module: nn.Module, sizes: Any, sample_rank: int = 1, has_cell: bool = False) -> None:
        super().__init__(module)
        self.sizes, self.sample_rank, self.has_cell = sizes, sample_rank, has_cell
        self.register_buffer("like", torch.zeros(()), persistent=False)

    def zeros(self, batch: Sequence[int], sizes: Any) -> Any:
        return [self.zeros(batch, own) for own in sizes] if type(sizes) is list else self.like.new_zeros(*batch, *sizes)

    def forward(self, x: Any) -> Any:
        if self.state is None:
            sizes = first_tensor(x).shape
            self.state = self.zeros(sizes[: len(sizes) - self.sample_rank], [self.sizes] * (1 + self.has_cell))
        result = self[0]([x, *self.state])
        self.state = result if self.has_cell else [result]
        return self.state[0]


class FirstAndLater(Stepper):
    """One module takes the first x. The other takes each later one as [x, h], where h is the last output."""

    def forward(self, x: Any) -> Any:
        self.state = self[0](x) if self.state is None else self[1]([x, self.state])
        return self.state


class Sequencer(Remembering, Branches):
    """Gives its module one step at a time, from a list, or from a tensor with time first."""

    def __init__(self, module: nn.Module, remembers: bool | str = False) -> None:
        super().__init__(module)
        self.remembers = remembers

    def reset_states(self) -> None:
        for module in self[0].modules():
            if hasattr(module, "reset_states"):
                module.reset_states()

    def forward(self, steps: Any) -> Any:
        if not self.is_remembering():
            self.reset_states()
        outputs = [each_tensor(self[0](steps[i]), torch.clone) for i in range(len(steps))]
        for module in self.modules():
            if isinstance(module, Stepper) and module.state is not None:
                module.state = each_tensor(module.state, Tensor.detach)
        return torch.stack(outputs) if isinstance(steps, Tensor) else outputs


class Repeater(Sequencer):
    """Gives its module the same input at each step."""

    def __init__(self, module: nn.Module, steps: int) -> None:
        super().__init__(module)
        self.steps = steps

    def forward(self, x: Any) -> Any:
        return super().forward([x] * self.steps)


class BiSequencerLM(Branches):
    """Its last module merges, for each step, what the first made of the steps before and the second of those after."""

    def forward(self, steps: Sequence[Any]) -> Any:
        before, after = self[0](steps[:-1]), self[1](steps[1:])
        nothing_before, nothing_after = (each_tensor(side[0], torch.zeros_like) for side in (before, after))
        return self[2]([[nothing_before, *before], [*after, nothing_after]])


def zero_rows(value: Any) -> Tensor:
    """Which samples of a batch are all zeros, in the first of its tensors."""
    x = first_tensor(value)
    return (x.reshape(len(x), -1) == 0).all(1)


class MaskZero(Branches):
    """Gives zeros for each sample whose input is all zeros."""

    def __init__(self, module: nn.Module, sample_rank: int) -> None:
        super().__init__(module)
        self.sample_rank = sample_rank

    def forward(self, x: Any) -> Any:
        first = first_tensor(x)
        mask = zero_rows(first if first.dim() > self.sample_rank else first.unsqueeze(0))
        return each_tensor(self[0](x), lambda y: y.masked_fill(mask.reshape(-1, *[1] * (y.dim() - 1)), 0))


class TrimZero(MaskZero):
    """Its module never sees those samples."""

    def forward(self, x: Any) -> Any:
        if first_tensor(x).dim() <= self.sample_rank or (mask := zero_rows(x)).all():
            return super().forward(x)
        kept = (~mask).nonzero().squeeze(1)
        result = self[0](each_tensor(x, lambda part: part[kept]))
        return each_tensor(result, lambda y: y.new_zeros(len(mask), *y.shape[1:]).index_copy(0, kept, y))
