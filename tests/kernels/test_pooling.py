"""Pooling against a loop over the windows, whole and in the smallest blocks."""

import itertools

import numpy as np
import pytest

from threpl.kernels import buffers, pooling


@pytest.mark.parametrize("block_bytes", [1, 3000, buffers.BLOCK_BYTES])
def test_random_geometries(block_bytes, monkeypatch):
    for module in buffers, pooling:
        monkeypatch.setattr(module, "BLOCK_BYTES", block_bytes)
    rng = np.random.default_rng(3)
    for _ in range(40):
        rank = int(rng.integers(1, 4))
        axes = [
            (k, int(rng.integers(1, 4)), int(rng.integers(k // 2 + 1)), 1) for k in rng.integers(1, 5, rank).tolist()
        ]
        x = rng.integers(-4, 5, (3, *rng.integers(4, 9, rank))).astype(float)  # with many ties
        counts = [(size + 2 * p - k) // s + 1 for size, (k, s, p, _) in zip(x.shape[1:], axes)]
        grad = rng.integers(-4, 5, (3, *counts)).astype(float)
        best, sums, routed, shared = np.zeros_like(grad), np.zeros_like(grad), np.zeros_like(x), np.zeros_like(x)
        for place in itertools.product(*map(range, grad.shape)):
            cells = (place[0], *[slice(max(i * s - p, 0), i * s - p + k) for i, (k, s, p, _) in zip(place[1:], axes)])
            best[place], sums[place] = x[cells].max(), x[cells].sum()
            routed[cells].flat[x[cells].argmax()] += grad[place]
            shared[cells] += grad[place]

        y, grad_x, indices, geometry = np.empty_like(grad), np.empty_like(x), grad.astype(np.int64), sum(axes, ())
        pooling.maximum(x, y, indices, *geometry)
        pooling.route("layer", grad_x, grad, indices, rank, True)
        np.testing.assert_array_equal(y, best)
        np.testing.assert_array_equal(grad_x, routed)
        pooling.total(x, y, False, False, *geometry)
        pooling.spread(grad_x, grad, False, False, *geometry)
        np.testing.assert_array_equal(y, sums)
        np.testing.assert_array_equal(grad_x, shared)


def test_a_window_of_more_than_256_cells():
    x, y, indices = np.zeros((1, 20, 20)), np.empty((1, 1, 1)), np.empty((1, 1, 1), np.int64)
    x[0, 0, 6] = x[0, 19, 0] = 2
    pooling.maximum(x, y, indices, 20, 1, 0, 1, 20, 1, 0, 1)
    assert (y.item(), indices.item()) == (2, 7)
