#!/usr/bin/env python3
"""Time a recurrent network in threpl.symbolic against a plain NumPy loop.

Each time is the best of several runs, in processor time. Exits 1 when a result differs or a target is missed.
"""

from __future__ import annotations

import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import threpl.symbolic.tensor as T
from threpl import symbolic

STEPS, DEPTH, ROUNDS = 1000, 10_000, 15
SIZES = (4, 32, 256)


def best(*jobs: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    """The jobs take turns, so that a busy spell slows them alike."""
    times = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for i, job in enumerate(jobs):
            start = time.process_time()
            job()
            times[i] = min(times[i], time.process_time() - start)
    return times


def peak_bytes(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def build(w: Any, u: Any) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The network's states, and the gradients of a loss on them."""
    weights, inputs = [symbolic.shared(w), symbolic.shared(u)], T.dmatrix()
    states, _ = symbolic.scan(
        lambda x, h: T.tanh(T.dot(x, weights[1]) + T.dot(h, weights[0])),
        sequences=inputs,
        outputs_info=T.zeros(len(w)),
    )
    gradients = symbolic.grad((states**2).sum(), weights)
    return symbolic.function([inputs], states), symbolic.function([inputs], gradients)


def by_hand(w: Any, u: Any, inputs: Any) -> Any:
    h, states = np.zeros(len(w)), np.empty((len(inputs), len(w)))
    for t, x in enumerate(inputs):
        states[t] = h = np.tanh(np.dot(x, u) + np.dot(h, w))
    return states


def report(name: str, value: float, unit: str, limit: float | None = None) -> bool:
    met = limit is None or value <= limit
    print(f"{name:52}{value:9.2f} {unit:3}" + (f"  at most {limit}" if limit else "") + "  MISSED" * (not met))
    return met


def network(size: int) -> list[bool]:
    rng = np.random.default_rng(0)
    w, u = rng.normal(size=(2, size, size)) * 0.5 / size**0.5
    short, long = rng.normal(size=(STEPS, size)), rng.normal(size=(8 * STEPS, size))
    forward, backward = build(w, u)
    if not np.allclose(forward(short), by_hand(w, u, short)):
        sys.exit("the symbolic network and the NumPy loop disagree")
    print(f"{STEPS} steps, {size} units")
    (building,) = best(partial(build, w, u))
    ours, plain, gradient = best(partial(forward, short), partial(by_hand, w, u, short), partial(backward, short))
    brief, lengthy = best(partial(backward, short), partial(backward, long), rounds=3)
    growth = peak_bytes(partial(backward, long)) / peak_bytes(partial(backward, short))
    return [
        report("  build the function and the gradient", building * 1e3, "ms", 200),
        report("  forward", ours * 1e3, "ms"),
        report("  forward, over the NumPy loop", ours / plain, "x", 1.5),
        report("  forward and gradient", gradient * 1e3, "ms"),
        report("  its time for 8 times the steps", lengthy / brief, "x", 12),
        report("  its memory for 8 times the steps", growth, "x", 9),
    ]


def deep_graph() -> None:
    x = y = T.dscalar()
    for _ in range(DEPTH):
        y = T.sin(y)
    symbolic.function([x], [y, symbolic.grad(y, x)])(1.0)


def main() -> int:
    with threadpool_limits(1):
        met = [ok for size in SIZES for ok in network(size)]
        report(f"build, differentiate and run {DEPTH} operations deep", best(deep_graph, rounds=1)[0], "s")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
