"""Lua's `forward` and `backward` as a step of autograd. `lua/runtime/python/runs.lua` keeps the state between them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import torch

from threpl.embedding.pytorch.sides import copy_for_lua, empty_of, mapped, tensors_in, with_tensors

if TYPE_CHECKING:
    from threpl.embedding.pytorch.binding import Binding

_LOST = (
    "the Lua module no longer has the state of this forward pass. To go through it twice, give the first backward "
    "retain_graph=True. To start a new sequence before the last has had its backward, call forget() from Python"
)
_NO_GRADIENT = (
    "an input requires a gradient, but the Lua module's backward gives none of its size, as when a first layer's "
    "gradInput was set to nil. Give that layer an empty tensor as its gradInput, or detach() the input"
)
_NEEDS_RECURSOR = (
    "this container holds a layer that takes time steps, but cannot go back through several itself: "
    "wrap it in nn.Recursor, or call forget() after each forward"
)
# A private function, without which every backward pays for a copy of the state.
_retains_graph = getattr(torch._C._autograd, "_get_current_graph_task_keep_graph", lambda: True)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _gradients_for(given: Any, found: Any) -> Iterator[Any]:
    """For each tensor of an input, its part of gradInput, or None."""
    if isinstance(given, torch.Tensor):
        while isinstance(found, list) and found:  # a recurrent cell gives those of its states too
            found = found[0]
        yield found if isinstance(found, torch.Tensor) and found.numel() == given.numel() else None
    elif isinstance(given, list | dict):
        entries = dict(enumerate(found, 1)) if isinstance(found, list) else found if isinstance(found, dict) else {}
        for key, entry in enumerate(given, 1) if isinstance(given, list) else given.items():
            yield from _gradients_for(entry, entries.get(key))


class Step:
    """One `forward`. It keeps only the sizes and types of what went in and came out."""

    def __init__(self, run: Run, arguments: Sequence[Any]) -> None:
        binding = self.binding = run.binding
        self.run, self.position = run.handle, len(run.steps)
        given = mapped(lambda x: copy_for_lua(x, binding.dtype), arguments)
        output, *self.others = binding.side.ask("runs", "forward", run.handle, *given) or [None]
        self.is_loss = _is_number(output)
        like = empty_of(binding.dtype) if binding.dtype else next(iter(tensors_in(arguments)), torch.empty(0))
        self.others = mapped(binding.kept, self.others)
        self.output = mapped(lambda x: like.new_full((), x) if _is_number(x) else binding.kept(x), output)
        self._input = mapped(_outline, next((argument for argument in arguments if tensors_in(argument)), None))
        self._output = mapped(_outline, self.output)

    def backward(self, gradients: Sequence[Any], keeps_state: bool) -> list[Any]:
        """Gives views of the input's gradients. For Lua a loss ends the network, so its own is taken as 1."""
        binding, outputs = self.binding, tensors_in(self._output)
        given = []
        for gradient, output in zip(gradients or [None] * len(outputs), outputs):
            if not output.dim():
                given.append(1 if self.is_loss else 0 if gradient is None else gradient.item())
            else:
                given.append(binding.like_output(output, gradient))
        results = binding.side.ask("runs", "backward", self.run, with_tensors(self._output, given), keeps_state)
        return list(_gradients_for(self._input, results[0] if results else None))


def _outline(x: Any) -> Any:
    """A tensor of the same sizes, type and device, that takes no memory."""
    return x.new_empty(()).expand(x.shape) if isinstance(x, torch.Tensor) else x


class Run:
    """The steps that share one state. Only a module that takes time steps has more than one."""

    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.handle = binding.side.ask("runs", "start", binding.module, binding.parts, binding.takes_steps)[0]
        self.steps: list[Step] = []

    def is_open(self) -> bool:
        return self.binding.side.ask("runs", "isOpen", self.handle)[0]

    def forward(self, arguments: Sequence[Any]) -> Step:
        self.steps.append(Step(self, arguments))
        return self.steps[-1]

    def backward(self, step: Step, gradients: Sequence[Any], is_first: bool, keeps_state: bool) -> list[Any]:
        """The first step that autograd reaches may not be the last that was taken, and Lua can skip none."""
        if is_first:
            if len(self.steps) > 1 and self.binding.holds_steps:
                raise RuntimeError(_NEEDS_RECURSOR)
            if not self.binding.side.ask("runs", "rewind", self.handle)[0]:
                raise RuntimeError(_LOST)
            for unused in reversed(self.steps[step.position + 1 :]):
                unused.backward([], keeps_state)
        for weight in self.binding.weights:
            weight.clear_gradient()
        return step.backward(gradients, keeps_state)


@contextlib.contextmanager
def using(binding: Binding, values: Sequence[Any]) -> Iterator[None]:
    """Meanwhile Lua's weights have these values, which are usually the very same memory."""
    with contextlib.ExitStack() as stack:
        for weight, own, value in zip(binding.weights, binding.tensors, values):
            if weight.is_under(value):
                continue
            if value is own:  # its `data` was assigned
                weight.adopt(own)
            else:
                stack.enter_context(weight.holding(value))
        yield


class Pass(torch.autograd.Function):
    """Ties a step that has been taken to its inputs and weights. Each step gives the next a token, so that autograd
    visits all of a sequence, from the last to the first."""

    @staticmethod
    def forward(ctx: Any, run: Run, step: Step, _token: Any, *tensors: Any) -> tuple[Any, ...]:
        weights = run.binding.weights
        count = len(tensors) - len(weights)
        ctx.run, ctx.step, ctx.paths = run, step, [weight.path for weight in weights]
        ctx.inputs, ctx.values = [_outline(x) for x in tensors[:count]], tensors[count:]
        # So that autograd notices a weight that changes before the backward pass.
        ctx.save_for_backward(*(x for x, weight in zip(ctx.values, weights) if weight.is_parameter))
        ctx.set_materialize_grads(False)
        outputs, step.output, step.others = tensors_in(step.output), None, []
        ctx.mark_non_differentiable(*(x for x in outputs if not x.is_floating_point()))
        return torch.zeros(0), *outputs

    @staticmethod
    def backward(ctx: Any, token: Any, *gradients: Any) -> tuple[Any, ...]:
        if torch.is_grad_enabled():
            raise RuntimeError("a Lua module has no second derivatives, so its backward cannot take create_graph=True")
        _ = ctx.saved_tensors
        run, step, binding = ctx.run, ctx.step, ctx.run.binding
        needs_token, *needs = ctx.needs_input_grad[2:]
        with binding.side.turn():
            binding.refresh()
            if [weight.path for weight in binding.weights] != ctx.paths:
                raise RuntimeError("the Lua module has gained or lost weights since this forward pass")
            with using(binding, ctx.values):
                found = run.backward(step, gradients, token is None, _retains_graph())
            results = []
            for x, gradient, is_needed in zip(ctx.inputs, found, needs):
                if is_needed and gradient is None:
                    raise RuntimeError(_NO_GRADIENT)
                results.append(gradient.clone().reshape(x.shape).to(x.device, x.dtype) if is_needed else None)
            for weight, x, is_needed in zip(binding.weights, ctx.values, needs[len(ctx.inputs) :]):
                results.append(weight.gradient().to(x) if is_needed else None)
            if step.is_loss:
                scale = gradients[0]
                results = [
                    x if x is None else x.zero_() if scale is None else x.mul_(scale.to(x.device)) for x in results
                ]
        return None, None, torch.zeros(0) if needs_token else None, *results
