"""The numerical check that every gradient has to pass."""

import numpy as np
import pytest

import threpl.symbolic.tensor as T
from threpl import symbolic


def _check_gradient(build, *values):
    """Compares the first and second derivatives of `build(*variables)` with central differences."""
    rng = np.random.default_rng(0)
    values = [np.asarray(value, float) for value in values]
    variables = [T.TensorType("float64", [False] * value.ndim)() for value in values]
    results = build(*variables)
    results = results if isinstance(results, list) else [results]
    for _ in range(2):
        weights = [
            rng.normal(size=y.shape) / abs(y).max(initial=1) for y in symbolic.function(variables, results)(*values)
        ]
        cost = sum(T.sin(y * weight).sum() for y, weight in zip(results, weights))
        results = symbolic.grad(cost, variables, disconnected_inputs="ignore")
        evaluate = symbolic.function(variables, cost)
        for i, gradient in enumerate(symbolic.function(variables, results)(*values)):
            assert gradient.shape == values[i].shape
            for _ in range(2):
                step = rng.normal(size=gradient.shape) * 1e-6
                above, below = [evaluate(*values[:i], values[i] + s, *values[i + 1 :]) for s in (step, -step)]
                assert (gradient * step).sum() == pytest.approx((above - below) / 2, rel=1e-4, abs=1e-11)


@pytest.fixture
def check_gradient():
    return _check_gradient
