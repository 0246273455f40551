"""The lines that `--inspect` prints."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

from threpl.checkpoints import layers, tree, wiring
from threpl.checkpoints.layers import Role
from threpl.checkpoints.tree import Entry
from threpl.checkpoints.wording import array_text, counted, short, size_text
from threpl.core.storage import Storage
from threpl.core.tensor import Tensor
from threpl.formats.arrays.stored import Stored
from threpl.formats.caffe import listing, reading
from threpl.formats.t7.values import Dict, List, Record, SavedFunction

_DEEPEST = 40
_LONG = 40  # entries, beyond which a table is cut short
_SAMPLE = 6  # the entries shown of such a table
_MOST_NAMED = 2000  # unless they are tensors, layers or tables with names


def _brief(value: Any) -> str | None:
    """A value that fits on a line, or None."""
    if type(value) in (str, bytes):
        return repr(value[:60]) + "..." * (len(value) > 60)
    if type(value) is float:
        return f"{value:.6g}"
    if value is None or type(value) in (bool, int):
        return "nil" if value is None else str(value).lower()
    if type(value) is Storage and 0 < len(value) <= _SAMPLE:
        value = List(value.data.tolist())
    if type(value) is List and len(value) <= _SAMPLE and tree.is_numbers(value):
        return f"[{', '.join(str(_brief(item)) for item in value)}]"
    return None


def _layer_text(layer: Record) -> str:
    """With its settings, which are what it takes to build the same layer elsewhere."""
    inner = layers.normalised(layer)
    fields = (inner or layer).fields
    names = sorted(name for name in fields if type(name) is str and name[:1] != "_" and name not in ("train", "output"))
    settings = [f"{short(name)}={text}" for name in names if (text := _brief(fields[name])) is not None]
    text = short((inner or layer).class_name) + (f"({', '.join(settings[:_LONG])})" if settings else "")
    return f"{short(layer.class_name)} of {text}" if inner else text


def _value_text(value: Any) -> str:
    if type(value) is Tensor:
        return array_text(value.dtype.numpy.name, value.sizes)
    if type(value) is Storage:
        return f"{value.dtype.numpy.name} storage of {_brief(value) or format(len(value), ',')}"
    if type(value) is Record:
        return _layer_text(value) if layers.is_layer(value) else short(value.class_name)
    if type(value) is SavedFunction:
        return "function"
    if (text := _brief(value)) is not None:
        return text
    if tree.is_numbers(value):
        return f"list of {len(value):,} numbers"
    return f"{'list' if type(value) is List else 'table'} of {len(value):,}" if value else "empty table"


def _line(entry: Entry) -> str:
    text = _value_text(entry.value)
    if entry.first:
        text += f"  (shared with {short(entry.first.path()) or 'the top level'})"
    elif entry.parameters and entry.children:
        text += f"  ({counted(entry.parameters, 'parameter')})"
    return "  " * entry.depth + (f"{short(entry.key)}: " if entry.key else "") + text


def _is_shown_in_layer(entry: Entry) -> bool:
    """Its settings are on its own line, and its scratch space is of no interest."""
    if entry.role is Role.SCRATCH or type(entry.value) is Storage:
        return False
    if type(entry.value) is Tensor:
        return entry.value.count > 0
    return layers.is_layer(entry.value) or bool(entry.children) or type(entry.value) is SavedFunction


def _shown_children(entry: Entry) -> tuple[list[Entry], int]:
    """Those to print, and how many others there are."""
    children = entry.children
    if layers.is_layer(entry.value):
        shown = children = list(filter(_is_shown_in_layer, children))
    elif len(children) <= _LONG:
        shown = children
    else:
        named = [child for child in children[_SAMPLE:] if not child.key.isdigit() and _brief(child.value) is None]
        shown = children[:_SAMPLE] + (named[:_MOST_NAMED] if type(entry.value) in (Dict, Record) else [])
    shown = shown if entry.depth < _DEEPEST else []
    return shown, len(children) - len(shown)


def _feeds(entry: Entry) -> list[str]:
    """For a graph, whose modules are its first children."""
    if entry.first or not layers.is_layer(entry.value) or "forwardnodes" not in entry.value:
        return []
    try:
        return wiring.described(entry.value, [short(key) for key, _ in layers.sublayers(entry.value)])
    except ValueError:
        return []


def _lines(entry: Entry, feed: str = "") -> Iterator[str]:
    yield _line(entry) + f"  <- {feed}" * bool(feed)
    (shown, others), feeds = _shown_children(entry), _feeds(entry)
    by_child = dict(zip(entry.children, feeds[:-1]))
    for child in shown:
        yield from _lines(child, by_child.get(child, ""))
    if feeds:
        yield "  " * (entry.depth + 1) + f"output  <- {feeds[-1]}"
    if others:
        yield "  " * (entry.depth + 1) + f"... {others:,} more"


def _totals(entries: list[Entry]) -> str:
    distinct = [entry for entry in entries if not entry.first and entry.role is not Role.SCRATCH]
    data = [entry.value.count for entry in distinct if entry.role is Role.DATA and type(entry.value) is Tensor]
    parts = []
    if count := sum(layers.is_layer(entry.value) for entry in distinct):
        parts.append(f"{counted(entries[0].parameters, 'parameter')} in {counted(count, 'layer')}")
    if data:
        parts.append(f"{counted(sum(data), 'element')} in {counted(len(data), 'other tensor' if count else 'tensor')}")
    return f"Total: {', and '.join(parts) or 'no tensors'}"


def of_objects(root: Any) -> Iterator[str]:
    entries = tree.build(root)
    yield from _lines(entries[0])
    yield _totals(entries)


def of_arrays(arrays: Sequence[Stored]) -> Iterator[str]:
    for array in arrays:
        text = array_text(array.type_name, array.sizes) if array.type_name else array.problem
        yield (f"{short(array.name)}: " if array.name else "") + text
    counts = [prod(array.sizes) for array in arrays if array.type_name]
    yield f"Total: {counted(sum(counts), 'element')} in {counted(len(counts), 'array')}"


def of_caffe(found: Sequence[reading.Layer]) -> Iterator[str]:
    total = 0
    for layer in found:
        feeds = ", ".join(name.decode(errors="surrogateescape") for name in layer.settings.bottom)
        yield f"{short(listing.name_of(layer))}: {short(layer.kind)}" + f"  <- {short(feeds, 1000)}" * bool(feeds)
        for array in listing.list_arrays(layer):
            total += prod(array.sizes)
            yield f"  {array.name.rpartition('.')[2]}: {array_text(array.type_name, array.sizes)}"
    yield f"Total: {counted(total, 'parameter')} in {counted(len(found), 'layer')}"


def heading(path: str, kind: str, size: int) -> str:
    return f"{short(path, 1000)}: {kind}" + (f", {size_text(size)}" if size else "")
