"""Which module of a port stands for which layer of Lua.

A port that was edited by hand may have any names and any nesting, so layers are paired by what passes through them. A
layer agrees if a module gives its output, or is given it. If not, its counterpart is a module that got its input.
"""

from __future__ import annotations

import functools
from collections import defaultdict

from threpl.embedding.verifying.traces import Call, Elements, Judge, Trace, sizes


def _has_same_sizes(lua: Call, port: Call) -> bool:
    return sizes(lua.outputs) == sizes(port.outputs)


def _passes_on(call: Call) -> bool:
    """Its output proves nothing, since whatever came before gave that too."""
    return {value.elements for value in call.outputs} <= {value.elements for value in call.inputs}


class Pairing:
    def __init__(self, lua: Trace, port: Trace, judge: Judge) -> None:
        self.lua, self.port, self._judge = lua.calls, port.calls, judge
        self.agreeing: dict[Call, Call] = {}
        self.differing: dict[Call, Call] = {}
        self._met: set[Call] = set()  # those that agree, also where the port has a function in the place of a module
        self._taken: set[Call] = set()
        self._explained: set[Call] = set()  # the modules whose output is that of some layer
        self._readers: dict[Elements, list[Call]] = defaultdict(list)
        self._order = {call: i for i, call in enumerate(self.lua)}
        given = {value.elements: value for other in self.port for value in other.inputs}.values()
        for call in self.lua:
            if found := [other for other in self.port if judge.agree(call.outputs, other.outputs)]:
                self._explained.update(found)
                self.agreeing[call] = self._best(call, found)
            if found or all(any(judge.agree([own], [value]) for value in given) for own in call.outputs):
                self._met.add(call)
            for value in call.inputs:
                self._readers[value.elements].append(call)
        for call in self.lua:
            self._find_counterpart(call)

    def _best(self, call: Call, choices: list[Call]) -> Call:
        def likeness(other: Call) -> tuple[bool, ...]:
            return (
                self._judge.agree(call.inputs, other.inputs),
                other not in self._taken,
                call.path == other.path,
                call.is_leaf == other.is_leaf,
                _has_same_sizes(call, other),
            )

        self._taken.add(best := max(choices, key=likeness))
        return best

    def _find_counterpart(self, call: Call) -> None:
        if call in self._met and not _passes_on(call):
            return
        found = [
            other
            for other in self.port
            if other not in self._explained
            and (other.path or not call.path)
            and self._judge.agree(call.inputs, other.inputs)
            and (other.path == call.path or (call not in self._met and call.is_leaf == other.is_leaf))
        ]
        if found:
            self.differing[call] = self._best(call, found)

    @functools.cached_property
    def _healed(self) -> set[Call]:
        """The layers whose outputs went only into what agrees again, as where a port lays its data out another way."""
        healed: set[Call] = set()
        for call in reversed(self.lua):
            readers = (reader for value in call.outputs for reader in self._readers[value.elements])
            later = [reader for reader in readers if self._order[reader] > self._order[call]]
            is_inside = call.parent in healed or (call.parent in self._met and call.parent not in self.differing)
            if is_inside or (later and all(c in healed or (c in self._met and not _passes_on(c)) for c in later)):
                healed.add(call)
        return healed

    def first_difference(self) -> Call | None:
        """The first layer whose counterpart gives something else, which nothing later puts right."""
        return next((call for call in self.lua if call in self.differing and call not in self._healed), None)

    def hidden_difference(self) -> Call | None:
        """The first that differs from a module that is surely meant to be it, whatever comes of that."""
        for call, other in self.differing.items():
            is_alike = call.path == other.path and call.is_leaf and other.is_leaf and _has_same_sizes(call, other)
            if is_alike and call not in self._met:
                return call
        return None

    def before(self, end: Call | None) -> list[Call]:
        return self.lua[: self._order[end]] if end else self.lua

    def unpaired(self, end: Call | None) -> list[Call]:
        return [call for call in self.before(end) if call not in self._met and not _passes_on(call)]

    def first_lost(self, end: Call | None) -> Call | None:
        """The first unpaired layer after which the two sides did not meet again."""
        return next((call for call in self.unpaired(end) if call not in self._healed), None)
