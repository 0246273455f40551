"""Which of a model's layers take its input to its output, and whether they form a chain."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from threpl.formats.caffe.reading import Layer, Net

_TRAIN, _TEST = 0, 1
_SOURCES = ("Input", "Data")  # how their kinds end
_REPORTS = ("Accuracy", "Silence", "Loss", "HDF5Output")
_SOFTMAXES = ("Softmax", "SoftmaxWithLoss")
_INPUT = -1  # stands for a layer's place, where a value comes from none


class Step(NamedTuple):
    layer: Layer
    follows: bool  # whether it takes the output of the step before


def _meets(rule: Any, phase: int, state: Any) -> bool:
    return (
        (not rule.HasField("phase") or rule.phase == phase)
        and (not rule.HasField("min_level") or state.level >= rule.min_level)
        and (not rule.HasField("max_level") or state.level <= rule.max_level)
        and set(rule.stage) <= set(state.stage)
        and not set(rule.not_stage) & set(state.stage)
    )


def _runs(layer: Layer, phase: int, state: Any) -> bool:
    if layer.settings.include:
        return any(_meets(rule, phase, state) for rule in layer.settings.include)
    return not any(_meets(rule, phase, state) for rule in layer.settings.exclude)


def _for_testing(net: Net) -> list[Layer]:
    """A snapshot has only the layers that it was trained with. Those that the rest need stand for their twins."""
    state = net.settings.state
    is_snapshot = not any(_runs(layer, _TEST, state) and not _runs(layer, _TRAIN, state) for layer in net.layers)
    kept: list[Layer] = []
    wanted: set[bytes] = set()
    for layer in reversed(net.layers):
        made = set(layer.settings.top) - set(layer.settings.bottom)
        # nn's Dropout does nothing in evaluation, and this loss gives the network its Softmax.
        is_needed = bool(layer.blobs or made & wanted) or layer.kind in ("Dropout", "SoftmaxWithLoss")
        if _runs(layer, _TEST, state) or (is_snapshot and is_needed):
            kept.append(layer)
            wanted.update(layer.settings.bottom)
    return kept[::-1]


def _computing(layers: list[Layer]) -> Iterator[tuple[Layer, list[int]]]:
    """Those that compute something, each with the places, among them, of the layers that it reads."""
    makers: dict[bytes, int] = {}
    count = 0
    for layer in layers:
        sources = [makers.get(name, _INPUT) for name in layer.settings.bottom]
        if layer.kind == "Split":
            makers |= dict.fromkeys(layer.settings.top, sources[0] if sources else _INPUT)
        elif layer.kind.endswith(_SOURCES) or (layer.kind == "Python" and not sources):
            makers |= dict.fromkeys(layer.settings.top, _INPUT)
        elif layer.kind in _SOFTMAXES or not layer.kind.endswith(_REPORTS):
            yield layer, sources or [count - 1]
            makers |= dict.fromkeys(layer.settings.top, count)
            count += 1


def steps(net: Net) -> list[Step]:
    """A layer that neither leads to weights nor comes from any works on the labels, and is left out."""
    layers = list(_computing(_for_testing(net)))
    main: set[int] = set()
    for place, (layer, sources) in enumerate(layers):
        if layer.blobs or main.intersection(sources):
            main.add(place)
    for place in reversed(range(len(layers))):
        layer, sources = layers[place]
        if place in main and not main.intersection(sources) and sources[0] != _INPUT:
            main.add(sources[0])
    found: list[Step] = []
    last = _INPUT
    for place in sorted(main):
        layer, sources = layers[place]
        if (
            found
            and layer.kind in _SOFTMAXES
            and found[-1].layer.kind in _SOFTMAXES
            and sources[0] == layers[last][1][0]
        ):
            continue  # a loss beside the probabilities
        found.append(Step(layer, not found or sources[0] == last))
        last = place
    return found


def input_rank(net: Net) -> int:
    """With the batch. A model that does not say takes pictures."""
    declared = [shape for layer in net.layers if layer.kind == "Input" for shape in layer.settings.input_param.shape]
    return next((len(shape.dim) for shape in (*net.settings.input_shape, *declared) if shape.dim), 4)
