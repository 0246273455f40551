"""Every method of convolution, against a sum over the kernel's taps."""

import itertools
import tracemalloc

import numpy as np
import pytest

from threpl.kernels import convolution, windows
from threpl.kernels.convolution import folding, lookup, unfolding, winograd


def reference(x, weight, grad, axes):
    """The output and the gradients of the input and the weight. Each axis is (taps, stride, pad, dilation)."""
    padded = np.pad(x, [(0, 0), (0, 0), *[(pad, pad) for _, _, pad, _ in axes]])
    y, grad_padded, grad_weight = np.zeros_like(grad), np.zeros_like(padded), np.zeros_like(weight)
    others = [0, *range(2, x.ndim)]
    for tap in itertools.product(*map(range, weight.shape[2:])):
        cells = (..., *[slice(t * d, t * d + (n - 1) * s + 1, s) for t, (_, s, _, d), n in zip(tap, axes, y.shape[2:])])
        y += np.einsum("nc...,oc->no...", padded[cells], weight[(..., *tap)])
        grad_padded[cells] += np.einsum("no...,oc->nc...", grad, weight[(..., *tap)])
        grad_weight[(..., *tap)] = np.tensordot(grad, padded[cells], (others, others))
    inside = (..., *[slice(pad, pad + size) for (_, _, pad, _), size in zip(axes, x.shape[2:])])
    return y, grad_padded[inside], grad_weight


def compare(shape, outputs, axes, dtype=np.float64, order="C"):
    rng = np.random.default_rng(1)
    counts = [(size + 2 * p - (k - 1) * d - 1) // s + 1 for size, (k, s, p, d) in zip(shape[2:], axes)]

    def draw(*sizes):
        # Small whole numbers make every method exact, in both precisions.
        return rng.integers(-3, 4, sizes).astype(dtype, order)

    x, grad, bias = draw(*shape), draw(shape[0], outputs, *counts), draw(outputs)
    weight, geometry = draw(outputs, shape[1], *[axis[0] for axis in axes]), sum(axes, ())
    y, grad_x = np.full_like(grad, np.nan), np.full_like(x, np.nan)
    grad_weight, grad_bias, full_bias = weight.copy(order), bias.copy(), draw(shape[1])
    with np.errstate(all="ignore"):
        convolution.forward(x, y, weight, bias, 1, *geometry)
        convolution.transposed(grad_x, grad, weight, full_bias, 1, *geometry)
        convolution.accumulate(x, grad, grad_weight, grad_bias, False, 0.5, 1, *geometry)
    expected, column = reference(x, weight, grad, axes), (-1, *[1] * len(axes))
    np.testing.assert_array_equal(y, expected[0] + bias.reshape(column))
    np.testing.assert_array_equal(grad_x, expected[1] + full_bias.reshape(column))
    np.testing.assert_array_equal(grad_weight, weight + 0.5 * expected[2])
    np.testing.assert_array_equal(grad_bias, bias + 0.5 * grad.sum((0, *range(2, grad.ndim))))


@pytest.fixture(params=["whole", "in blocks"])
def blocking(request, monkeypatch):
    if request.param == "in blocks":
        for module in folding, unfolding, winograd:
            monkeypatch.setattr(module, "BLOCK_BYTES", 1)
        monkeypatch.setattr(lookup, "_MOST_CELLS", 0)
    unfolding._plan.cache_clear()
    yield
    unfolding._plan.cache_clear()


SAME = (3, 1, 1, 1)
SHAPES = {
    "swept": ((3, 4, 30, 40), 5, [SAME, (5, 1, 2, 1)]),
    "swept with a stride": ((2, 3, 61, 70), 4, [(5, 2, 1, 1), (3, 2, 0, 2)]),
    "one tall image": ((1, 2, 90, 70), 3, [(2, 1, 0, 1), SAME]),
    "one small image": ((1, 3, 9, 8), 4, [(3, 2, 1, 1), (2, 1, 2, 2)]),
    "one small image with long rows": ((1, 3, 9, 20), 4, [(3, 2, 0, 2), (2, 1, 0, 3)]),
    "one image with one output": ((1, 3, 38, 38), 1, [(7, 1, 0, 1)] * 2),
    "dilated": ((1, 3, 50, 45), 4, [(3, 1, 2, 2), (3, 1, 4, 3)]),
    "tiny planes": ((70, 3, 4, 4), 5, [SAME, SAME]),
    "few outputs": ((2, 40, 33, 50), 2, [SAME, (3, 1, 2, 2)]),
    "few outputs with a stride": ((5, 8, 40, 30), 3, [(3, 2, 1, 1), SAME]),
    "few inputs": ((1, 2, 40, 70), 12, [SAME, SAME]),
    "1x1": ((2, 6, 40, 40), 3, [(1, 1, 0, 1)] * 2),
    "1x1 with a stride": ((2, 6, 9, 8), 7, [(1, 2, 0, 1)] * 2),
    "more padding than kernel": ((2, 2, 40, 70), 2, [(2, 1, 30, 1), (1, 1, 2, 1)]),
    "kernel as large as the input": ((9, 3, 5, 4), 6, [(5, 1, 0, 1), (4, 1, 0, 1)]),
    "winograd": ((1, 64, 37, 33), 70, [SAME, SAME]),
    "winograd without padding": ((5, 70, 17, 18), 64, [(3, 1, 0, 1)] * 2),
    "temporal": ((3, 4, 1500), 5, [(4, 1, 0, 1)]),
    "volumetric": ((2, 3, 14, 8, 9), 4, [SAME, (2, 1, 0, 1), (3, 2, 1, 1)]),
    "volumetric with few outputs": ((1, 6, 14, 20, 20), 2, [SAME] * 3),
}


@pytest.mark.parametrize("name", SHAPES)
def test_each_method(name, blocking):
    compare(*SHAPES[name])


@pytest.mark.parametrize("name", SHAPES)
def test_single_precision_with_other_strides(name):
    compare(*SHAPES[name], np.float32, "F")


def test_random_geometries(blocking):
    rng = np.random.default_rng(2)
    for _ in range(100):
        rank = int(rng.integers(1, 4))
        axes = [tuple(rng.integers([1, 1, 0, 1], [4, 3, 3, 3]).tolist()) for _ in range(rank)]
        shape = (*rng.integers(1, 7, 2).tolist(), *rng.integers(5, 5 + 48 // rank**2, rank).tolist())
        compare(shape, int(rng.integers(1, 7)), axes)


def test_an_infinity_reaches_only_its_own_windows():
    x, y = np.ones((1, 64, 16, 16)), np.empty((1, 64, 16, 16))
    assert winograd.suits(x, y, windows.parse(SAME * 2))
    x[0, 0, 5, 5] = np.inf
    with np.errstate(all="ignore"):
        convolution.forward(x, y, np.ones((64, 64, 3, 3)), None, 1, *SAME * 2)
    assert np.isposinf(y[0, :, 4:7, 4:7]).all() and np.isfinite(y).sum() == y.size - 64 * 9


def test_a_large_image_is_never_unfolded_whole():
    x, y, weight = (np.ones(shape, np.float32) for shape in [(3, 512, 512), (4, 512, 512), (4, 3, 9, 9)])
    geometry = (9, 1, 4, 1) * 2
    tracemalloc.start()
    convolution.forward(x, y, weight, None, 1, *geometry)
    convolution.transposed(x, y, weight, None, 1, *geometry)
    convolution.accumulate(x, y, weight, None, False, 1.0, 1, *geometry)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 81 * x.nbytes / 16
