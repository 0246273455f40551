"""For `load_lua`: the passes of a layer whose class Lua lacks, by the rule that `--convert` has for it."""

from __future__ import annotations

import weakref
from typing import Any

import torch

from threpl.checkpoints.pytorch import running
from threpl.embedding.pytorch import sides
from threpl.embedding.pytorch.fields import Fields, Rebuilder, as_saved
from threpl.embedding.pytorch.sides import TorchSide, mapped, tensors_in, with_tensors


class Foreign:
    def __init__(self, layer: Fields, side: TorchSide) -> None:
        self._layer, self._side, self._name = weakref.ref(layer), side, layer._typename
        self._model: Any = None

    def _received(self, value: Any) -> Any:
        return self._side.request("same", value, copies=True)[0]

    def forward(self, x: Any) -> Any:
        """It builds the PyTorch module afresh, so that changes to the fields count."""
        layer, x = self._layer(), self._received(x)
        model = running.built(Rebuilder(as_saved)(layer), None).train(vars(layer).get("train") is True)
        self._model = model.to(tensors_in(x)[0].device).requires_grad_()
        self._input = mapped(lambda x: x.clone().requires_grad_(x.is_floating_point()), x)
        with torch.enable_grad():
            self._outputs = tensors_in(output := model(mapped(torch.clone, self._input)))
        return mapped(lambda x: sides.copy_for_lua(x, None), output)

    def _gradients(self, sources: list[Any], of_outputs: Any) -> list[Any]:
        return sides.gradients_of(self._outputs, tensors_in(self._received(of_outputs)), sources)

    def backward(self, of_outputs: Any) -> Any:
        if self._model is None:
            raise RuntimeError("call forward before backward")
        found = self._gradients(tensors_in(self._input), of_outputs)
        return with_tensors(self._input, (sides.copy_for_lua(x, None) for x in found))

    def accumulate(self, of_outputs: Any, scale: float, weights: Any, gradients: Any) -> None:
        """A rule does not say where each weight went, so they are found by their values."""
        rest, places = list(self._model.parameters()), []
        for weight in self._received(weights):
            place = next((i for i, x in enumerate(rest) if torch.equal(x.flatten(), weight.flatten())), None)
            if place is None:
                raise NotImplementedError(
                    f"load_lua has no gradients for the weights of {self._name}: train it with threpl.LuaModule"
                )
            places.append(rest.pop(place))
        for total, found in zip(self._received(gradients), self._gradients(places, of_outputs)):
            total.add_(found.reshape(total.shape), alpha=scale)
