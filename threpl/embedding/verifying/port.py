"""PyTorch's side of `--verify`."""

from __future__ import annotations

import inspect
import os
import sys
import traceback
from collections.abc import Sequence
from functools import partial
from types import ModuleType
from typing import Any

import torch

from threpl.embedding.pytorch.sides import cloned, gradients_of, mapped, tensors_in
from threpl.embedding.verifying.traces import Call, Trace, Values


def failure(error: BaseException, path: str) -> str:
    """An error of the port's, with the last of its own lines."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    place = f"{path}:{lines[-1]}: " if lines else ""
    return f"{place}{type(error).__name__}: {error}"


def _loaded(path: str, name: str) -> Any:
    with open(path, "rb") as file:
        source = file.read()
    # Not imported, since Python's cache may miss an edit that was made within the same second.
    module = sys.modules["port"] = ModuleType("port")
    module.__file__ = os.path.abspath(path)
    sys.path.insert(0, os.path.dirname(module.__file__))
    try:
        exec(compile(source, path, "exec"), vars(module))
        load = vars(module).get("load")
        model = load and (load(name) if name and name in vars(module).get("MODELS", ()) else load())
    except (Exception, SystemExit) as error:
        raise ValueError(failure(error, path)) from None
    if not isinstance(model, torch.nn.Module):
        raise ValueError(f"{path} needs a function load() that gives a torch.nn.Module with its weights")
    return model


def _leaf(x: Any) -> Any:
    return x.detach().clone().requires_grad_(x.is_floating_point()) if isinstance(x, torch.Tensor) else x


def _emptied(x: Any) -> Any:
    return x.new_empty(0) if isinstance(x, torch.Tensor) else x


class Port:
    """In evaluation mode."""

    def __init__(self, path: str, name: str) -> None:
        self.model, self.trace = _loaded(path, name).eval(), Trace()

    def _enter(self, path: str, module: Any, arguments: Any, keywords: Any) -> None:
        call = self.trace.enter(path, type(module).__name__, [tensors_in(arguments), tensors_in(keywords)])
        call.again = module, mapped(_emptied, [arguments, keywords])

    def _spread(self, arguments: Sequence[Any]) -> Sequence[Any]:
        """A port may take the entries of Lua's table as arguments of their own."""
        own = inspect.signature(self.model.forward).parameters.values()
        needed = sum(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in own)
        return arguments[0] if len(arguments) == 1 < needed and isinstance(arguments[0], list) else arguments

    def forward(self, arguments: Sequence[Any], dtype: Any) -> None:
        self.model.to("cpu", dtype)
        hooks = []
        for path, module in self.model.named_modules():
            if not isinstance(module, torch.jit.ScriptModule):  # which takes no hooks
                hooks.append(module.register_forward_pre_hook(partial(self._enter, path), with_kwargs=True))
                hooks.append(module.register_forward_hook(lambda _module, _input, output: self.trace.leave(output)))
        arguments = mapped(_leaf, arguments)
        self._inputs = tensors_in(arguments[0])
        try:
            output = self.model(*self._spread(cloned(arguments)))
        finally:
            for hook in hooks:
                hook.remove()
        if not hooks:
            self.trace.enter("", type(self.model).__name__, arguments)
            self.trace.leave(output)
        self._outputs = tensors_in(output)

    def backward(self, of_outputs: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
        """The gradients of the input's tensors, and of the parameters by name."""
        parameters = dict(self.model.named_parameters())
        found = gradients_of(self._outputs, of_outputs, [*self._inputs, *parameters.values()])
        return found[: len(self._inputs)], dict(zip(parameters, found[len(self._inputs) :]))

    def alone(self, call: Call, of_outputs: Values) -> tuple[Values, Values]:
        """One call again, by itself: its output, and the gradient of its input."""
        (module, outline), rest = call.again, iter(call.inputs)

        def restored(x: Any) -> Any:
            if not isinstance(x, torch.Tensor):
                return x
            value = next(rest)
            return _leaf(value.elements.flat.reshape(value.sizes).to(x.dtype))

        arguments, keywords = given = mapped(restored, outline)
        outputs = tensors_in(module(*cloned(arguments), **cloned(keywords)))
        found = gradients_of(outputs, [value.elements.flat for value in of_outputs], tensors_in(given))
        return self.trace.values(outputs), self.trace.values(found)
