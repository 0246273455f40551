"""Converting the modules inside a layer, and following which of them see the same tensors."""

from collections import Counter
from typing import Any

from threpl.checkpoints import layers, wiring
from threpl.checkpoints.pytorch.calls import INDENT, Call, Code, class_body
from threpl.checkpoints.pytorch.names import Names, snake
from threpl.checkpoints.pytorch.saved import Saved
from threpl.checkpoints.pytorch.sharing import OWN, Sharing, entry_of, forked, merged, rejoined


def chain(layer: Saved, function: str = "nn.Sequential") -> Call:
    steps, sharing = [], layer.sharing
    for i, module in enumerate(layer.entries()):
        steps.append(layer.converted(module, i, sharing))
        sharing = steps[-1].sharing
    return Call(function, *steps).giving(sharing)


def inner(layer: Saved) -> Call:
    """For a layer that only watches or places its first module."""
    return layer.converted(layer.entries()[0], "", layer.sharing)


def around(layer: Saved, function: str, **options: Any) -> Call:
    """For a layer that gives its first module a view of its input, and gives a view of that module's output."""
    call = layer.converted(layer.entries()[0], 0, merged(layer.sharing))
    return Call(function, call, **options).giving(merged(call.sharing))


def branches(layer: Saved, function: str, **options: Any) -> Call:
    """Each module gets the whole input."""
    modules, fork, calls = layer.entries(), layer.fork(), list[Call]()
    for i, module in enumerate(modules):
        held = (*(call.sharing for call in calls), *[layer.sharing] * (i < len(modules) - 1))
        is_seen = i < len(modules) - 1 or fork in merged(held).forks
        calls.append(layer.converted(module, i, forked(layer.sharing, fork) if is_seen else layer.sharing, held))
    sharing = rejoined(tuple(call.sharing for call in calls), fork) if function == "ConcatTable" else OWN
    return Call(function, *calls, **options, copies=layer.copies_at(fork, layer.sharing) or None).giving(sharing)


def side_by_side(layer: Saved, function: str, modules: list[Any], **options: Any) -> Call:
    """Each module gets a part of the input."""
    parts, calls = [entry_of(layer.sharing, i) for i in range(len(modules))], list[Call]()
    for i, module in enumerate(modules):
        calls.append(layer.converted(module, i, parts[i], [*(call.sharing for call in calls), *parts[i + 1 :]]))
    return Call(function, *calls, **options).giving(OWN if function == "Parallel" else tuple(c.sharing for c in calls))


def mapped(layer: Saved) -> Call:
    """Clones that share their weights become one module, which may be given any entry."""
    modules = [layer["module"]] if layer.flag("shared", True) else layer.entries()
    calls = [layer.converted(module, i, merged(layer.sharing)) for i, module in enumerate(modules)]
    return Call("MapTable", *calls).giving(merged(tuple(call.sharing for call in calls)))


def _stem(call: Call) -> str:
    first = call.arguments[0] if call.arguments else None
    return snake(first if type(first) is Code and call.function in ("Apply", "Combine", "Reduce") else call.function)


def graph(layer: Saved) -> Call:
    """A class of its own, whose `forward` has a line for each node."""
    nodes, first, last = wiring.of(layer.record)
    names = Names()
    named = {i: names.like(node.name, "node") for i, node in enumerate(nodes) if node.name and node.module is not None}
    uses = Counter(source for node in nodes if node.entry is None for source in node.sources)
    last_readers = {source: i for i, node in enumerate(nodes) for source in node.sources} | {last: len(nodes)}
    wholes = [[first], *([i] for i, node in enumerate(nodes) if node == wiring.Node([first], None, None, node.name))]
    parts = [i for i, node in enumerate(nodes) if node.sources in wholes and node.entry is not None]
    is_unpacked = len(parts) > 1 and sorted(nodes[i].entry or 0 for i in parts) == list(range(len(parts)))
    parameter = "inputs" if parts else "x"
    values: list[str] = []
    waiting: dict[int, Sharing] = {}  # of the nodes that a later one reads
    children, lines, keys = [], [], (key for key, _ in layers.sublayers(layer.record))
    for i, node in enumerate(nodes):
        value = ", ".join(values[source] for source in node.sources)
        sharing: Sharing = tuple(waiting[source] for source in node.sources)
        for source in set(node.sources):
            if last_readers[source] == i:
                del waiting[source]
        if i == first:
            value, sharing = parameter, layer.sharing
        else:
            value, sharing = (value, entry_of(sharing, 0)) if len(node.sources) == 1 else (f"[{value}]", sharing)
        is_fresh = False
        if node.module is not None:
            call = layer.converted(node.module, next(keys), sharing, waiting.values())
            sharing, is_fresh = call.sharing, call.function.startswith(("nn.Conv", "nn.Linear", "BatchNorm"))
            if call.function != "nn.Identity":
                children.append((name := named.get(i) or names.numbered(_stem(call)), call))
                lines.append(f"{name} = self.{name}({value})")
                value = name
        elif node.entry is not None:
            value = f"x{node.entry + 1}" if is_unpacked and i in parts else f"{value}[{node.entry}]"
            sharing = entry_of(sharing, node.entry)
        if not is_fresh and layer.copies_at(layer.fork(i), sharing):
            lines.append(f"{(name := names.numbered('copy'))} = copied({value})  # since a layer below works in place")
            value = name
        values.append(value)
        if i in last_readers:
            waiting[i] = forked(sharing, layer.fork(i)) if uses[i] > 1 else sharing
    if is_unpacked:
        lines.insert(0, f"{', '.join(f'x{i + 1}' for i in range(len(parts)))} = inputs")
    margin = INDENT * 2
    built = ["super().__init__()", *(f"self.{name} = {call.text(margin, len(name) + 8)}" for name, call in children)]
    methods = {"__init__(self)": built, f"forward(self, {parameter})": [*lines, f"return {values[last]}"]}
    call = Call(layer.translator.define("Graph", class_body("nn.Module", methods)))
    call.children, call.sharing = children, waiting[last]
    for fork in merged(call.sharing).forks.keys() - merged(layer.sharing).forks.keys():
        if fork in map(layer.fork, uses):
            call.sharing = rejoined(call.sharing, fork)
    return call
