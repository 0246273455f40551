"""scan against plain loops, and its gradient against finite differences."""

import random
import tracemalloc

import numpy as np
import pytest

import threpl.symbolic.tensor as T
from threpl import symbolic
from threpl.symbolic import function, grad, scan, shared, until

pytestmark = pytest.mark.python

RNG = np.random.default_rng(0)
X, W, H = RNG.normal(size=(5, 3)), RNG.normal(size=(3, 3)) / 2, RNG.normal(size=3)
ZERO = np.float64(0)


def values(*outputs):
    return [y.tolist() for y in function([], list(outputs))()]


def test_the_step_is_called_once_with_rows_then_states_then_the_rest():
    calls = []

    def step(a, b, total, scale):
        calls.append(a)
        return a - b, total + a * scale

    (differences, totals), updates = scan(step, [np.arange(4.0), np.ones(9)], [None, ZERO], 10)
    assert values(differences, totals) == [[-1, 0, 1, 2], [0, 10, 30, 60]]
    assert (len(calls), updates) == (1, {})


def test_folds():
    digits = T.constant([1.0, 2, 3])
    folds = [fold(lambda d, n: n * 10 + d, digits, ZERO)[0] for fold in (symbolic.foldl, symbolic.foldr)]
    assert values(*folds, symbolic.map(lambda d, n: d * n, digits, 2)[0]) == [123, 321, [2, 4, 6]]
    assert values(*symbolic.reduce(lambda d, n: [-d, n + d], digits, [None, ZERO])[0]) == [-3, 6]
    assert values(symbolic.reduce(lambda d, n: n + d, digits[:0], ZERO + 7)[0]) == [7]


def test_until_keeps_the_step_that_meets_it():
    halves, _ = scan(lambda n: (n / 2, until(n / 2 < 3)), outputs_info=ZERO + 40, n_steps=10**12)
    assert values(halves) == [[20, 10, 5, 2.5]]


def test_until_on_a_state_reads_its_value_before_the_step():
    (_, seen), _ = scan(lambda flag, n: (n > 1, n + 1, until(flag)), outputs_info=[np.False_, ZERO], n_steps=9)
    assert values(seen) == [[1, 2, 3, 4]]


def test_a_narrower_result_is_widened_to_its_state():
    ones, _ = scan(lambda _: T.constant(1), outputs_info=ZERO, n_steps=2)
    assert ones.eval().dtype == ones.dtype == "float64"


def test_updates_are_seen_by_later_steps_but_not_through_non_sequences():
    count = shared(1)
    (inside, outside), updates = scan(
        lambda n: ([count * 2, n], {count: count + 1}), non_sequences=count * 2, n_steps=3
    )
    assert values(inside, outside) == [[2, 4, 6], [2, 2, 2]]
    assert count.get_value() == 1
    function([], updates=updates)()
    assert count.get_value() == 4


def test_an_inner_loop_passes_its_updates_out():
    count = shared(0)
    _, updates = scan(lambda n: scan(lambda: [(count, count + 1)], n_steps=n)[1], T.arange(5))
    assert values(updates[count]) == [10]


def test_a_whole_descent_inside_one_loop():
    w = shared(0.0)
    _, updates = scan(lambda: {w: w - 0.25 * grad((w - 8) ** 2, w)}, n_steps=3)
    assert values(updates[w]) == [7]


def test_the_step_may_differentiate_an_outer_graph():
    x = T.dvector()
    rows, _ = scan(lambda i, y, x: grad(y[i], x), T.arange(2), non_sequences=[x**2, x])
    assert rows.eval({x: [3, 4]}).tolist() == [[6, 0], [0, 8]]


def test_only_the_last_state_is_stored_if_only_it_is_used():
    states, _ = scan(lambda h: h + 1, outputs_info=T.zeros(1000), n_steps=2000)
    last = function([], states[-1])
    tracemalloc.start()
    assert last()[0] == 2000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


def looped(step, sequences, taps, initials, backwards, limit):
    """What scan means, for one state and any number of sequences, as a Python loop."""
    rows = []
    for sequence, offsets in sequences:
        times = range(-min(0, *offsets), len(sequence) - max(0, *offsets))
        rows.append([[sequence[t + offset] for offset in offsets] for t in (times[::-1] if backwards else times)])
    history = list(initials)
    for _, *now in zip(range(limit), *rows):
        history.append(step(np, *[row for group in now for row in group], *[history[tap] for tap in taps]))
        if history[-1].sum() > 2.2:
            break
    return np.array(history[len(initials) :])


@pytest.mark.parametrize("seed", range(25))
def test_random_loops(seed, check_gradient):
    choose, rng = random.Random(seed), np.random.default_rng(seed)
    offsets = [choose.choice([[0], [-1, 0], [2, -1], [1], [-2]]) for _ in range(choose.randint(0, 2))]
    taps, backwards = choose.choice([[-1], [-2], [-1, -3], [-2, -1]]), choose.random() < 0.5
    n_steps = 4 if not offsets or choose.random() < 0.3 else None
    data = [rng.normal(size=(choose.randint(7, 9), 3)) for _ in offsets]
    initials = rng.normal(size=(-min(taps), 3))

    def step(t, w, *parts):
        return t.tanh(t.dot(parts[-1], w) + sum(part * (i + 1) / 4 for i, part in enumerate(parts)))

    def build(w, initials, *data):
        def symbolic_step(*parts):
            h = step(T, w, *parts)
            return h, until(h.sum() > 2.2)

        sequences = [{"input": x, "taps": these} for x, these in zip(data, offsets)]
        state = {"initial": initials[0] if taps == [-1] else initials, "taps": taps}
        return scan(symbolic_step, sequences, state, n_steps=n_steps, go_backwards=backwards)[0]

    expected = looped(
        lambda t, *parts: step(t, W, *parts), zip(data, offsets), taps, initials, backwards, n_steps or 99
    )
    np.testing.assert_allclose(build(*map(T.constant, [W, initials, *data])).eval(), expected, strict=True)
    check_gradient(build, W, initials, *data)


def coupled(x, w, h):
    def step(row, a, b):
        return [T.tanh(T.dot(w, b) + row), a, (a * b).sum()]

    return scan(step, x, [h, h * 2, None])[0][1:]


def nested(x, w, h):
    def outer(row, state):
        return scan(lambda column, inner: T.sin(inner * column + row), w, state)[0][-1]

    return scan(outer, x, h)[0]


def through_updates(x, w, h):
    memory = shared(H)
    outputs, updates = scan(lambda row: (memory * h, {memory: T.tanh(T.dot(memory, w) + row)}), x)
    return [outputs, updates[memory]]


def looked_up(x, w, h):
    return scan(lambda i, n, state: (n + 1, T.tanh(x[i] * state + x[n] + w[0])), T.constant([4, 0, 4]), [0, h])[0][1]


def looked_up_along_other_dimensions(x, w, h):
    cube = x[:, :, None] * w
    return scan(
        lambda i, j: cube[:, i].sum(0) * cube[j, :, i] + cube[-1, i, :] * x[j, i], [T.arange(3), T.arange(1, 5)]
    )[0]


def batched(x, w, h):
    return scan(lambda state: T.tanh(T.dot(state, w) + h), outputs_info=x, n_steps=3)[0]


def growing_prefixes(x, w, h):
    return scan(lambda t: T.dot(x[: t + 1], w).sum(0) * h, T.arange(4))[0]


def passed_through(x, w, h):
    return scan(lambda row, a, b: [row, h, w, a], x, [h, h, None, None])[0]


def no_steps(x, w, h):
    return symbolic.reduce(lambda row, i, state: T.dot(state, w) * row + x[i], [x[:0], T.arange(3)], h)[0]


@pytest.mark.parametrize(
    "build",
    [
        coupled,
        nested,
        through_updates,
        looked_up,
        looked_up_along_other_dimensions,
        batched,
        growing_prefixes,
        passed_through,
        no_steps,
    ],
)
def test_gradient(build, check_gradient):
    check_gradient(build, X, W, H)


@pytest.mark.parametrize(("steps", "taken"), [(1, 5), (2, 5), (4, 5), (5, 5), (9, 5), (2, 3), (3, 2)])
def test_truncation_is_the_gradient_of_the_last_steps_alone(steps, taken):
    x, w, start = shared(X), shared(W), shared(X[:3] / 2)

    def step(row, older, newer):
        return T.tanh(row + T.dot(newer, w) + older / 2)

    def counted_step(count, *parts):
        return step(*parts), until(count >= taken)

    states, _ = scan(counted_step, [T.arange(1, 9), x], {"initial": start, "taps": [-3, -1]}, truncate_gradient=steps)
    history = [start[i] for i in range(3)]
    for t in range(taken):
        state = step(x[t], history[-3], history[-1])
        history.append(state if t >= taken - steps else symbolic.gradient.zero_grad(state))
    found, expected = [values(*grad((y**2).sum(), [x, w, start])) for y in (states, T.stack(history[3:]))]
    for a, b in zip(found, expected):
        np.testing.assert_allclose(a, b)


def test_the_backward_step_never_handles_the_whole_of_what_it_indexes():
    x, w = T.dmatrix(), T.dmatrix()
    states, _ = scan(lambda t, h: T.tanh(T.dot(h, w) + x[t, :]), T.arange(x.shape[0]), x[0])
    listing = symbolic.printing.debugprint(function([x, w], grad(states.sum(), [x, w])), file="str")
    computed = [line for line in listing.splitlines() if line.startswith("    %") and "at first" not in line]
    assert computed
    assert not [line for line in computed if "matrix" in line]


def test_a_state_that_the_cost_ignores_cannot_spoil_its_gradient():
    w = shared(0.0)
    (used, _), _ = scan(lambda a, b: [a + w, b / w], outputs_info=[ZERO, ZERO], n_steps=3)
    assert values(grad(used[-1], w)) == [3]
