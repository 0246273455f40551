"""The one looping operation, on which `scan` is built. Its gradient is another loop, run from the end.

A loop reads a row of each *sequence* at every step, and carries *states* from step to step. Whatever the step
computes without either is an *invariant*, and is lifted out of the loop when it is made.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from threpl.symbolic.backpropagation import backpropagate
from threpl.symbolic.graph import Constant, Node, Op, Variable, ancestors, is_number, substitute, tensor_type, walk
from threpl.symbolic.ops.basic import FILL, zeros_like
from threpl.symbolic.ops.elementwise import add, minimum, switch
from threpl.symbolic.ops.indexing import HOLE, INCREASE, Key, inc_subtensor, set_subtensor
from threpl.symbolic.ops.products import OUTER, dot
from threpl.symbolic.ops.shapes import entries, reshape, shape
from threpl.symbolic.types import is_float

Item = TypeVar("Item")


class State(NamedTuple):
    current: Variable  # stands for the state inside the step
    initial: Variable
    next: Variable
    role: str = "a state"  # how messages refer to it


@dataclass(frozen=True)
class Inputs(Generic[Item]):
    """Something for each input of a loop."""

    limit: Item
    sequences: Sequence[Item]
    initials: Sequence[Item]
    invariants: Sequence[Item]


@dataclass(frozen=True)
class Results(Generic[Item]):
    """Something for each result of a loop. A trace is a state's initial value, then its value after each step."""

    count: Item
    finals: Sequence[Item]
    traces: Sequence[Item]
    stacks: Sequence[Item]


@dataclass(frozen=True, eq=False)
class Body:
    """One step, as a graph on placeholders of its own."""

    rows: list[Variable]
    states: list[Variable]
    invariants: list[Variable]
    nexts: list[Variable]
    outputs: list[Variable]
    until: Variable | None
    roles: list[str]
    truncate: int | None

    def inputs(self, flat: Sequence[Item]) -> Inputs[Item]:
        a, b = 1 + len(self.rows), 1 + len(self.rows) + len(self.states)
        return Inputs(flat[0], flat[1:a], flat[a:b], flat[b:])

    def results(self, flat: Sequence[Item]) -> Results[Item]:
        a, b = 1 + len(self.states), 1 + 2 * len(self.states)
        return Results(flat[0], flat[1:a], flat[a:b], flat[b:])

    def needed(self, wanted: Results[bool], *also: Variable) -> tuple[list[int], list[int]]:
        """Which states and outputs these results, and some variables of the step, depend on."""
        outputs = [i for i, stack in enumerate(wanted.stacks) if stack]
        live = {i for i, pair in enumerate(zip(wanted.finals, wanted.traces)) if any(pair)}
        pending = [self.outputs[i] for i in outputs] + [self.nexts[i] for i in live] + [*also]
        reached: dict[Variable, None] = {}
        while pending:
            reached |= ancestors(pending, reached)
            found = {i for i, state in enumerate(self.states) if state in reached} - live
            pending = [self.nexts[i] for i in found]
            live |= found
        return sorted(live), outputs


def loop(
    limit: Variable,
    sequences: Mapping[Variable, Variable],
    states: Sequence[State],
    outputs: Sequence[Variable],
    until: Variable | None = None,
    *,
    fixed: Iterable[Variable] = (),
    truncate: int | None = None,
) -> Results[Variable]:
    """Runs a step at most `limit` times. `sequences` maps what stands for a row to a sequence that is long enough.

    A `fixed` variable is invariant even if it is computed from what stands for a state.
    """
    results = [state.next for state in states] + [*outputs] + ([until] if until is not None else [])
    private = {x: x.type(x.name) for x in [*sequences, *[state.current for state in states]]}
    varying, read = set(private), list(results)
    for node in walk(results, {*private, *fixed}):
        if not varying.isdisjoint(node.inputs):
            varying.update(node.outputs)
            read += node.inputs
    lifted = {x: x.type(x.name) for x in read if x not in varying and not isinstance(x, Constant)}
    inner = substitute(results, private | lifted)
    body = Body(
        [private[row] for row in sequences],
        [private[state.current] for state in states],
        list(lifted.values()),
        inner[: len(states)],
        inner[len(states) : len(states) + len(outputs)],
        None if until is None else inner[-1],
        [state.role for state in states],
        truncate,
    )
    types = [tensor_type("int64", 0)] + [tensor_type(x.dtype, x.ndim) for x in body.states]
    types += [tensor_type(x.dtype, x.ndim + 1) for x in body.states + body.outputs]
    inputs = [limit, *sequences.values(), *[state.initial for state in states], *lifted]
    return body.results(Node(LOOP, inputs, types, {"body": body}).outputs)


def _terms(total: Variable) -> list[Variable]:
    """The terms of a gradient that has been added up. They all have its shape."""
    terms, pending, seen = [], [total], set()
    while pending:
        x = pending.pop()
        if (node := x.made_by(add)) and x not in seen:
            seen.add(x)
            pending += node.inputs
        else:
            terms.append(x)
    return terms


def _factors(term: Variable) -> Sequence[Variable]:
    """The small parts of a term that is an outer product or a single row. Those are summed after the loop, at once."""
    if node := term.made_by(OUTER):
        return node.inputs
    if (node := term.made_by(INCREASE)) and node.settings["key"] == Key((HOLE,)):
        start, row, index = node.inputs
        blank = start.made_by(FILL)
        if blank and is_number(blank.inputs[0], 0) and index.ndim == 0 and index.dtype != "bool":
            return row, index
    return ()


def _rows_like(stack: Variable, count: Variable, sizes: Iterable[Variable]) -> Variable:
    """A loop of no steps cannot tell the size of its rows."""
    return reshape(stack, [count, *sizes])


def _gradient(node: Node, arriving: Results[Variable | None]) -> list[Variable | None]:
    body: Body = node.settings["body"]
    given, results = body.inputs(node.inputs), body.results(node.outputs)
    taken = results.count
    count = taken if body.truncate is None else minimum(taken, body.truncate)
    sequences: dict[Variable, Variable] = {}

    def from_the_end(sequence: Variable, row: Variable | None = None) -> Variable:
        row = tensor_type(sequence.dtype, sequence.ndim - 1)() if row is None else row
        sequences[row] = sequence[:taken][::-1]
        return row

    flat = [arriving.count, *arriving.finals, *arriving.traces, *arriving.stacks]
    live = [i for i in body.needed(body.results([g is not None for g in flat]))[0] if is_float(body.states[i].dtype)]
    carried = {i: body.states[i].type() for i in live}
    seeds = [(y, from_the_end(g)) for y, g in zip(body.outputs, arriving.stacks) if g is not None]
    for i in live:
        g = arriving.traces[i]
        seeds.append((body.nexts[i], carried[i] if g is None else carried[i] + from_the_end(g[1:])))
    wrt = [x for x in body.rows + body.states + body.invariants if is_float(x.dtype)]
    inner = backpropagate(seeds, wrt)

    # The backward step reads what the forward step did, and the states that it gave, which need not be recomputed.
    outer = dict(zip(body.invariants, given.invariants))
    for row, sequence in zip(body.rows, given.sequences):
        from_the_end(sequence, row)
    for state, result, trace in zip(body.states, body.nexts, results.traces):
        from_the_end(trace, state)
        if result.owner:
            outer[result] = from_the_end(trace[1:])

    states = []
    for i in live:
        start = zeros_like(given.initials[i]) if (last := arriving.finals[i]) is None else last
        states.append(State(carried[i], start, inner.get(body.states[i], zeros_like(carried[i]))))
    outputs = [inner[row] for row in body.rows if row in inner]
    later: dict[Variable, list[Variable]] = {}
    for x in body.invariants:
        if x in inner:
            total = running = x.type()
            later[x] = []
            for term in _terms(inner[x]):
                if factors := _factors(term):
                    later[x].append(term)
                    outputs += factors
                else:
                    total = total + term
            states.append(State(running, zeros_like(outer[x]), total))
    step = substitute([state.next for state in states] + outputs, outer)
    states = [state._replace(next=next) for state, next in zip(states, step)]
    backward = loop(count, sequences, states, step[len(states) :])

    finals, stacks = iter(backward.finals), iter(backward.stacks)
    found: dict[Variable, Variable] = {}
    for i in live:
        g, direct = next(finals), arriving.traces[i]
        g = g if body.truncate is None else switch(count < taken, 0, g)
        found[body.states[i]] = g if direct is None else g + direct[0]
    for row, sequence in zip(body.rows, given.sequences):
        if row in inner:
            rows = _rows_like(next(stacks), count, entries(shape(sequence))[1:])
            found[row] = set_subtensor(zeros_like(sequence)[taken - count : taken], rows[::-1])
    for x, terms in later.items():
        g, sizes = next(finals), entries(shape(outer[x]))
        for term in terms:
            first, second = next(stacks), next(stacks)
            if term.made_by(OUTER):
                g = g + dot(_rows_like(first, count, sizes[:1]).T, _rows_like(second, count, sizes[1:]))
            else:
                g = inc_subtensor(g[second], _rows_like(first, count, sizes[1:]))
        found[x] = g
    return [None, *map(found.get, body.rows + body.states + body.invariants)]


class Loop(Op):
    """A loop has no one kernel: `program.py` writes one for the results that are used."""

    def __init__(self) -> None:
        self.name, self.fresh = "scan", False
        Op.named[self.name] = self

    def pull_back(self, node: Node, gradients: Sequence[Variable | None]) -> Sequence[Variable | None]:
        return _gradient(node, node.settings["body"].results(gradients))

    def show(self, node: Node, operands: Sequence[str], base: int) -> str:
        return f"scan({', '.join(operands)})"


LOOP = Loop()
