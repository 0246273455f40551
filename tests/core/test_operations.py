"""Behaviour that the conformance cases do not pin down. A row is an expression and its value."""

import numpy as np
import pytest

from threpl.core import elementwise, sampling, sorting
from threpl.core.dtypes import BOOL, DOUBLE
from threpl.core.generator import Generator
from threpl.core.tensor import Tensor

ROWS = [
    ("torch.Tensor(2, 2)", "2x2[0 0 0 0]"),
    ("torch.Tensor{1, 2}:storage():resize(1):resize(3)[3]", "0"),
    ("torch.transpose(torch.range(1, 6):view(1, 2, 3), 2, 3)", "1x3x2[1 4 2 5 3 6]"),
    ("torch.narrow(torch.range(1, 4), 1, 2, 2), torch.t(torch.ones(1, 2))", "2[2 3] 2x1[1 1]"),
    ("torch.range(1, 3):select(2, 3)", "3"),
    ("torch.Tensor(2):copy(torch.Tensor{{1, 5}, {7, 2}}:max(1))", "2[7 5]"),
    ("torch.Tensor{-0.0}:cinv(), torch.ones(1):mul(-0.0):cinv()", "1[-inf] 1[-inf]"),
    ("torch.Tensor{'0x10', '2'}:add('1e1')", "2[26 12]"),
    ("torch.rand(1, 'torch.FloatTensor'):type()", "torch.FloatTensor"),
    ("torch.ones(2, 1, 2, 1, 2, 1):narrow(5, 2, 1):sum(), torch.ones(1, 1, 1, 1, 2)[1][1]:dim()", "4 3"),
    (
        "torch.ByteTensor{3}:fill(-1), torch.IntTensor{0}:fill(3e9), torch.LongTensor{0}:fill(2^40)",
        "1[255] 1[-2147483648] 1[1099511627776]",
    ),
    ("torch.IntTensor{-7, 7}:div(2), torch.IntTensor{-8}:rshift(1)", "2[-3 3] 1[2147483644]"),
    ("torch.Tensor{0.5, -2.5, 0.49999999999999994}:round()", "3[1 -3 0]"),
    ("torch.Tensor{1}:remainder(0.1), torch.Tensor{0 / 0}:sign()", "1[0] 1[0]"),
    ("torch.Tensor{1e9 + 1, 1e9 + 2, 1e9 + 3}:var(1)", "1[1]"),
    ("torch.Tensor{3, -4}:norm(math.huge)", "4"),
    ("torch.Tensor(40):random(-3, -3):max()", "-3"),
    ("torch.Tensor{1, 2}:maskedFill(torch.ByteTensor{0, 1}, 9)", "2[1 9]"),
    ("torch.Tensor():view(-1):dim(), torch.Tensor():clone():storage()", "0 nil"),
    ("torch.HalfTensor(2):fill(0.1):float():gt(0.0999):all()", "true"),
    ("torch.conv2(torch.IntTensor{{1, 2, 3}}, torch.IntTensor{{1, 10}}, 'F')", "1x4[1 12 23 30]"),
    ("torch.sqrt(16), torch.round(-0.5), torch.lerp(1, 3, 0.5), torch.pow(2, 10)", "4 -1 2 1024"),
]


@pytest.mark.parametrize(("expression", "expected"), ROWS)
def test_value(lua, expression, expected):
    assert lua.show(expression) == expected


def test_a_result_may_be_its_own_operand(lua):
    lua.run("x = torch.range(1, 6):view(2, 3)")
    assert lua.show("x:cat(x, x, 1):sum(x, 2)") == "4x1[6 15 6 15]"


def test_a_refused_operation_leaves_its_result_alone(lua):
    lua.run("r = torch.Tensor{1, 2}")
    lua.error("r:add(torch.ones(3), torch.ones(4))")
    lua.error("r:reshape(torch.ones(3), 2, 2)")
    assert lua.show("r") == "2[1 2]"


def test_growing_a_storage_keeps_every_view_on_it(lua):
    lua.run("x = torch.Tensor{1, 2} y = x:narrow(1, 2, 1) x:resize(5000) y[1] = 9 z = torch.Tensor():set(x) z:add(1)")
    assert lua.show("x[2], y, x[5000]") == "10 1[10] 1"


def test_tanh_of_many_doubles_keeps_its_accuracy():
    x = np.concatenate([np.geomspace(1e-300, 800, 2000), np.linspace(0, 25, 2000), [np.inf, np.nan]])
    x = np.concatenate([x, -x])
    out = np.empty_like(x)
    elementwise.tanh(x, out)
    np.testing.assert_allclose(out, np.tanh(x), rtol=1e-15)
    assert np.nanmax(np.abs(out)) == 1


@pytest.mark.parametrize("threads", [1, 2])
def test_large_operations_in_blocks_match_their_rows(lua, threads):
    """A row is too small for blocks and threads."""
    lua.run(f"""
        torch.setnumthreads({threads})
        local x, y = torch.randn(700, 500), torch.randn(500, 700):t()
        local sum, sorted, places, spread = torch.addcmul(x, 2, x, y), x:sort(2), select(2, x:max(2)), x:std(1)
        local flipped = torch.conv2(x, torch.Tensor{{{{0, 0}}, {{0, 2}}}})
        for i = 1, 500, 37 do
          assert(sum[i]:equal(torch.addcmul(x[i], 2, x[i], y[i])) and y:clone()[i]:equal(y[i]))
          assert(sorted[i]:equal((x[i]:sort())) and x[i][places[i][1]] == x[i]:max())
          assert(math.abs(spread[1][i] - x:select(2, i):std()) < 1e-12)
          assert(flipped[i]:equal(x[i]:sub(1, -2) * 2))
        end
        assert(math.abs(x:var() - (x - x:mean()):pow(2):sum() / (x:nElement() - 1)) < 1e-12)
        assert(not pcall(torch.cdiv, x:int(), x:int()))""")


def test_the_core_has_numpy_shapes():
    assert Tensor.zeros(DOUBLE, (2, 0, 3)).array.shape == (2, 0, 3)
    assert Tensor.adopt(np.arange(3.0)).select(0, 2).array.shape == ()
    assert Tensor.zeros(BOOL, (2,)).array.dtype == bool


@pytest.mark.parametrize("n", [1, 2, 3, 10, 257, 3000])
def test_permutation_is_the_result_of_the_swaps(n):
    generator = Generator()
    generator.manual_seed(n)
    expected = list(range(n))
    for i, r in enumerate(np.random.RandomState(n).randint(0, 2**32, n - 1, np.uint32).tolist()):
        j = i + r % (n - i)
        expected[i], expected[j] = expected[j], expected[i]
    assert sampling.permutation(generator, n).tolist() == expected


def test_scalar_and_tensor_draws_share_one_stream(lua):
    lua.run("""
        torch.manualSeed(3)
        local whole = torch.randn(70001)
        torch.manualSeed(3)
        local parts = {torch.Tensor{torch.normal()}, torch.randn(623), torch.randn(2), torch.randn(69374)}
        local state = torch.getRNGState()
        torch.rand(1000)
        torch.setRNGState(state)
        parts[5] = torch.Tensor{torch.normal()}
        assert(torch.cat(parts):dist(whole) < 1e-12)""")


def test_alias_draws_follow_the_probabilities(lua):
    lua.run("""
        torch.manualSeed(1)
        local p = torch.Tensor{0.6, 0.1, 0.05, 0.25}
        local draws = torch.multinomialAlias(torch.LongTensor(40000), torch.multinomialAliasSetup(p))
        assert(draws:double():histc(4, 1, 4):div(40000):dist(p) < 0.01)""")


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("distinct", [5, 10**9])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_sorting_is_stable_at_any_size(descending, distinct, dtype):
    x = (np.random.default_rng(0).integers(distinct, size=(3, 3000)) - distinct // 2).astype(dtype)
    for dim in (0, 1):
        values, order = sorting.sort(x, dim, descending)
        assert np.array_equal(order, (-x if descending else x).argsort(dim, kind="stable"))
        assert np.array_equal(values, np.take_along_axis(x, order, dim))


@pytest.mark.parametrize("distinct", [5, 3000, 10**9])
@pytest.mark.parametrize("dtype", [np.float64, np.int32])
def test_selection_gives_the_ranks_of_a_full_sort(distinct, dtype):
    x = np.random.default_rng(0).integers(distinct, size=(30, 40, 25)).astype(dtype)
    if dtype is np.float64:
        x[3, :, :20] = np.nan
    for view in (x, x[4:], x[4:].transpose(2, 0, 1)):
        for dim in range(3):
            up, down = sorting.sort(view, dim, False), sorting.sort(view, dim, True)
            np.testing.assert_array_equal(sorting.top(view, 3, dim, True, True), np.take(down, range(3), dim + 1))
            np.testing.assert_array_equal(sorting.kth_value(view, 7, dim), np.take(up, [6], dim + 1))


def test_wide_slices_give_what_narrow_ones_do(lua):
    lua.run("""
        local x, picks = torch.randn(5, 600):float(), torch.LongTensor{2, 5, 2, 1, 2}
        local sums, added = x:cumsum(1), x:clone():indexAdd(1, picks, x)
        local few = x:narrow(2, 590, 3)
        assert(sums:narrow(2, 590, 3):equal(few:cumsum(1)))
        assert(added:narrow(2, 590, 3):equal(few:clone():indexAdd(1, picks, few)))""")
