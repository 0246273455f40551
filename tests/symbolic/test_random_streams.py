"""Random variables: their distributions, and when they are drawn again."""

import numpy as np
import pytest

import threpl.symbolic.tensor as T
from threpl.symbolic import function, grad, scan, shared
from threpl.symbolic.sandbox.rng_mrg import MRG_RandomStreams
from threpl.symbolic.tensor.shared_randomstreams import RandomStreams

pytestmark = pytest.mark.python


@pytest.mark.parametrize(
    ("draw", "mean", "deviation"),
    [
        (lambda rng: rng.uniform((4000,), 1, 4), 2.5, 0.75**0.5),
        (lambda rng: rng.normal(avg=T.ones(4000), std=2), 1, 2),
        (lambda rng: rng.binomial((4000,), 4, 0.5), 2, 1),
        (lambda rng: rng.multinomial((4000,), 1, [0.2, 0.8])[:, 1], 0.8, 0.4),
    ],
)
def test_distributions(draw, mean, deviation):
    sample = draw(RandomStreams(1)).eval()
    assert (sample.shape, sample.mean(), sample.std()) == (
        (4000,),
        *[pytest.approx(v, rel=0.08) for v in (mean, deviation)],
    )


def test_a_variable_is_drawn_once_for_each_call():
    rng = MRG_RandomStreams(5)
    a, b = rng.uniform(), rng.uniform()
    f = function([], [a, a - a, b])
    first, second = f(), f()
    assert first[1] == 0
    assert len({float(y) for y in (first[0], first[2], second[0], second[2])}) == 4
    rng.seed(5)
    frozen = function([], a, no_default_updates=True)
    assert frozen() == frozen() == first[0]


@pytest.mark.parametrize("passes_updates", [True, False])
def test_every_step_of_every_call_draws_anew(passes_updates):
    rng = RandomStreams(1)
    draws, updates = scan(lambda: scan(lambda: rng.uniform(()), n_steps=2), n_steps=3)
    f = function([], draws, updates=updates if passes_updates else None)
    assert len(np.unique([f(), f()])) == 12


def test_a_draw_among_the_non_sequences_is_the_same_at_each_step():
    draws, _ = scan(lambda noise: noise, non_sequences=RandomStreams(1).normal(), n_steps=3)
    assert len(np.unique(draws.eval())) == 1


def test_the_gradient_of_a_loop_sees_the_same_draws():
    rng, start = RandomStreams(1), shared(np.ones(5))
    states, updates = scan(lambda h: h * rng.normal(h.shape), outputs_info=start, n_steps=4)
    np.testing.assert_allclose(*function([], [states[-1], grad(states[-1].sum(), start)], updates=updates)())
