"""Who else sees the memory of a value that flows through a Lua model.

A layer that works in place changes what others read, and a module that runs twice writes over its first output.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from threpl.formats.t7.values import Record


@dataclass(frozen=True)
class Memory:
    """Of a tensor, or of a table whose entries are not told apart."""

    forks: Counter[Hashable] = field(default_factory=Counter)  # where it was handed to several, by how often it is here
    makers: frozenset[Record] = frozenset()  # the modules that would overwrite it if they ran again
    repeats: int = 0  # how many slices are the same cells, if it is all that an nn.Replicate gave


Sharing: TypeAlias = "Memory | tuple[Sharing, ...]"
OWN = Memory()


def _leaves(sharing: Sharing) -> Iterator[Memory]:
    if isinstance(sharing, Memory):
        yield sharing
    else:
        for entry in sharing:
            yield from _leaves(entry)


def _each(sharing: Sharing, change: Callable[[Memory], Memory]) -> Sharing:
    return change(sharing) if isinstance(sharing, Memory) else tuple(_each(entry, change) for entry in sharing)


def merged(sharing: Sharing) -> Memory:
    """For a view of a value, or for any part of it."""
    leaves = list(_leaves(sharing))
    return Memory(sum((x.forks for x in leaves), Counter()), frozenset().union(*(x.makers for x in leaves)))


def is_shared(sharing: Sharing) -> bool:
    return any(memory.forks for memory in _leaves(sharing))


def entry_of(sharing: Sharing, index: int) -> Sharing:
    return sharing[index] if isinstance(sharing, tuple) and -len(sharing) <= index < len(sharing) else merged(sharing)


def made_by(sharing: Sharing, module: Record) -> Sharing:
    return _each(sharing, lambda memory: replace(memory, makers=memory.makers | {module}))


def forked(sharing: Sharing, place: Hashable) -> Sharing:
    return _each(sharing, lambda memory: replace(memory, forks=memory.forks + Counter([place])))


def rejoined(sharing: Sharing, place: Hashable) -> Sharing:
    """For what comes out of a fork's branches. If only one of them passed the memory on, it is no longer shared."""
    if merged(sharing).forks[place] != 1:
        return sharing
    return _each(sharing, lambda memory: replace(memory, forks=memory.forks - Counter([place])))
