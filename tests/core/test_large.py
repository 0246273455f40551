"""The methods that only larger operands take, each against the plainest definition."""

import numpy as np
import pytest

from threpl.core import creation, indexing, reductions
from threpl.core.tensor import Tensor
from threpl.core.torch7 import results
from threpl.kernels import convolution, pooling
from threpl.kernels.convolution import framewise
from threpl.kernels.image import colour, geometry, scaling

LAYOUTS = np.ascontiguousarray, lambda x: np.ascontiguousarray(x.mT).mT  # planes first, and last


def drawn(shape, dtype="f", order="C"):
    return (np.random.default_rng(sum(shape)).random(shape) * 100).astype(dtype, order)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", "fdq")
@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize(
    ("shape", "dim"), [((900, 40), 0), ((900, 7), 0), ((20, 600), 0), ((700, 60), 1), ((40, 30, 34), 1), ((50,), 0)]
)
def test_slices_are_added_in_order(shape, dim, repeats, dtype, order):
    random, x = np.random.default_rng(1), drawn(shape, dtype, order)
    indices = random.integers(0, shape[dim], 3 * shape[dim]) if repeats else random.permutation(shape[dim])
    source, expected = drawn((*shape[:dim], len(indices), *shape[dim + 1 :]), dtype), x.copy()
    for place, index in enumerate(indices):
        np.moveaxis(expected, dim, 0)[index] += np.moveaxis(source, dim, 0)[place]
    indexing.add_slices(x, dim, indices, source)
    assert np.array_equal(x, expected)


@pytest.mark.parametrize("dim", range(3))
def test_the_last_of_a_repeated_index_is_scattered(dim):
    x, source = drawn((4, 5, 6)), drawn((4, 5, 6), order="F") + 100
    indices, expected = np.asfortranarray(np.random.default_rng(2).integers(0, 3, x.shape)), x.copy()
    for cell in np.ndindex(x.shape):
        expected[(*cell[:dim], indices[cell], *cell[dim + 1 :])] = source[cell]
    indexing.scatter(x, dim, indices, source)
    assert np.array_equal(x, expected)


@pytest.mark.parametrize("k", [-99, -5, -1, 0, 2, 7, 99])
@pytest.mark.parametrize("dtype", "Bfd")
def test_triangles(dtype, k):
    x = drawn((5, 7), dtype, "F")
    assert np.array_equal(creation.lower_triangle(x, k), np.tril(x, k))
    assert np.array_equal(creation.upper_triangle(x, k), np.triu(x, k))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("place", [0, 4096, 4097, 40_000, 89_999])
def test_equal_finds_a_difference_anywhere(place, order):
    x = drawn((300, 300))
    y = x.copy(order)
    assert reductions.are_equal(x, y)
    y.flat[place] += 1
    assert not reductions.are_equal(x, y)


def test_a_result_is_written_in_place_unless_it_is_an_operand():
    select, rows = results.stored_directly(indexing.select_slices), np.array([2, 0, 1])
    x, out = Tensor.adopt(drawn((3, 4))), Tensor.adopt(np.zeros((3, 4), "f"))
    expected = x.array[rows]
    assert select(out, x, 0, rows) is out
    assert np.array_equal(out.array, expected)
    assert np.array_equal(select(x, x, 0, rows).array, expected)


def test_pooling_does_not_depend_on_the_layout():
    outcomes = []
    for layout in LAYOUTS:
        x, y, indices = (
            layout(drawn((3, 5, 21)) // 30),
            layout(np.zeros((3, 5, 10), "f")),
            layout(np.zeros((3, 5, 10), "q")),
        )
        pooling.maximum(x, y, indices, 3, 2, 0, 1)
        pooling.route("layer", x, y, indices, 1, True)
        outcomes.append((x, y, indices))
    assert all(map(np.array_equal, *outcomes))


@pytest.mark.parametrize("bilinear", [False, True])
def test_a_picture_of_several_bands_is_turned_whole(bilinear):
    picture = drawn((2, 150, 150), "B")
    assert np.array_equal(geometry.rotate(picture, np.pi / 2, bilinear).array, np.rot90(picture, axes=(1, 2)))


def test_colours_of_several_bands_are_converted_whole():
    picture = drawn((4, 200, 200)) / 100
    for there, back in (("rgb2yuv", "yuv2rgb"), ("rgb2hsv", "hsv2rgb")):
        assert np.allclose(colour.convert(colour.convert(picture, there).array, back).array, picture, atol=1e-4)


def test_an_infinite_pixel_stays_infinite_when_shrunk():
    row = np.ones((1, 7), "f")
    row[0, 2] = np.inf
    with np.errstate(all="ignore"):
        assert scaling.scale(row, 1, 4, "bilinear").array.tolist() == [[1, np.inf, 1, 1]]


@pytest.mark.parametrize(("batch", "frames", "stride"), [(1, 9, 1), (3, 12, 2), (2, 14, 5)])
@pytest.mark.parametrize("most_rows", [2, 1024])
def test_convolution_does_not_depend_on_the_layout(monkeypatch, most_rows, batch, frames, stride):
    monkeypatch.setattr(framewise, "BLOCK_BYTES", 0)
    monkeypatch.setattr(framewise, "_FEWEST_ROWS", most_rows)
    outcomes, window = [], (3, stride, 0, 1)
    for layout in LAYOUTS:
        shapes = (batch, 4, frames), (batch, 5, (frames - 3) // stride + 1), (5, 4, 3)
        (x, y, weight), bias = [layout(drawn(shape, "d")) for shape in shapes], drawn((5,), "d")
        convolution.forward(x, y, weight, bias, 1, *window)
        convolution.accumulate(x, y, weight, bias, False, 0.5, 1, *window)
        convolution.transposed(x, y, weight, None, 1, *window)
        outcomes.append((x, y, weight, bias))
    assert all(map(np.allclose, *outcomes))


@pytest.mark.parametrize("dtype", "fB")
@pytest.mark.parametrize("dim", range(3))
def test_running_sums_across_many_lanes(dim, dtype):
    x = drawn((25, 26, 27), dtype)
    assert np.array_equal(reductions.cumulative_sum(x, dim), x.cumsum(dim, "d" if dtype == "f" else "q").astype(dtype))
