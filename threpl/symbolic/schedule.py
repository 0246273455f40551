"""A graph as a flat list of the steps that its outputs need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from threpl.symbolic.graph import Node, Variable, listed, walk
from threpl.symbolic.loops import LOOP, Body
from threpl.symbolic.rewriting import simplify


class Step(NamedTuple):
    node: Node
    inputs: Sequence[Variable]
    outputs: Sequence[Variable]
    loop: LoopSchedule | None = None


class Schedule:
    """`leaves` are the variables that the steps read and do not compute."""

    def __init__(self, outputs: Sequence[Variable], optimise: bool = True) -> None:
        self.outputs = simplify(outputs) if optimise else list(outputs)
        self.steps: list[Step] = []
        used = dict.fromkeys(self.outputs)
        for node in reversed(walk(self.outputs)):
            if outputs := [y for y in node.outputs if y in used]:
                loop = LoopSchedule(node, outputs, optimise) if node.op is LOOP else None
                self.steps.append(Step(node, list(loop.inputs.values()) if loop else node.inputs, outputs, loop))
                used.update(dict.fromkeys(self.steps[-1].inputs))
        self.steps.reverse()
        self.leaves = [x for x in used if not x.owner]


class LoopSchedule:
    """A loop, cut down to the states and inputs that some of its results need."""

    def __init__(self, node: Node, results: Sequence[Variable], optimise: bool) -> None:
        body: Body = node.settings["body"]
        self.body, self.wanted = body, body.results([y in results for y in node.outputs])
        states, outputs = body.needed(self.wanted, *listed(body.until))
        self.step = Schedule(
            [body.nexts[i] for i in states] + [body.outputs[i] for i in outputs] + listed(body.until), optimise
        )
        self.nexts = dict(zip(states, self.step.outputs))
        self.outputs = dict(zip(outputs, self.step.outputs[len(states) :]))
        self.until = None if body.until is None else self.step.outputs[-1]
        self.limit = node.inputs[0].type()
        read = {self.limit, *self.step.leaves, *[body.states[i] for i in states]}
        inside = [self.limit, *body.rows, *body.states, *body.invariants]
        #: From what stands for an input inside the loop, to that input.
        self.inputs: dict[Variable, Variable] = {x: outside for x, outside in zip(inside, node.inputs) if x in read}
