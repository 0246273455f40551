"""The values and dtypes of results. Each row holds for PyTorch too, unless its test says otherwise."""

import math
from math import inf, nan

import numpy as np
import pytest

import threpl as torch
from threpl import tensor

pytestmark = [pytest.mark.python, pytest.mark.filterwarnings("error::RuntimeWarning")]


def evaluate(code):
    names = {
        "m": tensor([[3.0, -1.0, 2.0], [0.0, 5.0, 2.0]]),
        "n": tensor([7, -7, 2]),
        "b": tensor([True, False, True]),
    }
    return eval(code, globals(), names)


CREATION = [
    ("tensor([[1, True], [2.5, 0]])", "float32", [[1, 1], [2.5, 0]]),
    ("tensor([True, 2])", "int64", [1, 2]),
    ("tensor([[], []])", "float32", [[], []]),
    ("tensor(range(2))", "int64", [0, 1]),
    ("tensor([np.int16(1), np.int16(2)])", "int16", [1, 2]),
    ("tensor([n[0], m[0, 0]])", "float32", [7, 3]),
    ("tensor([1.9, -1.9], dtype=torch.int8)", "int8", [1, -1]),
    ("tensor([2**62 + 1])", "int64", [2**62 + 1]),
    ("torch.full((2,), True)", "bool", [True, True]),
    ("torch.full((1,), -1, dtype=torch.uint8)", "uint8", [255]),
    ("torch.full_like(n, 2.7)", "int64", [2, 2, 2]),
    ("torch.ones((), dtype=int)", "int64", 1),
    ("n.new_ones(size=(2,))", "int64", [1, 1]),
    ("torch.eye(2, 3)", "float32", [[1, 0, 0], [0, 1, 0]]),
    ("torch.arange(5, -2, -3)", "int64", [5, 2, -1]),
    ("torch.arange(1, 2, 0.4)", "float32", [1, 1.4, 1.8]),
    ("torch.arange(2**60, 2**60 + 2)", "int64", [2**60, 2**60 + 1]),
    ("torch.linspace(1, 2, 3)", "float32", [1, 1.5, 2]),
    ("torch.linspace(1, 2, 1)", "float32", [1]),
    ("torch.logspace(0, 3, 2, base=2)", "float32", [1, 8]),
    ("torch.Tensor([1, 2])", "float32", [1, 2]),
    ("torch.ShortTensor(1, 2).zero_()", "int16", [[0, 0]]),
    ("torch.DoubleTensor()", "float64", []),
    ("n.type('torch.ByteTensor')", "uint8", [7, 249, 2]),
    ("m[0].type_as(b)", "bool", [True, True, True]),
]
ARITHMETIC = [
    ("m + n", "float32", [[10, -8, 4], [7, -2, 4]]),
    ("10 - n", "int64", [3, 17, 8]),
    ("n.add(b, alpha=3)", "int64", [10, -7, 5]),
    ("b + b", "bool", [True, False, True]),
    ("n.byte() + 250", "uint8", [1, 243, 252]),
    ("n / 2", "float32", [3.5, -3.5, 1]),
    ("m[1] / 0", "float32", [nan, inf, inf]),
    ("n // 2", "int64", [3, -4, 1]),
    ("n.div(2, rounding_mode='trunc')", "int64", [3, -3, 1]),
    ("n.div(2.0, rounding_mode='trunc')", "float32", [3, -3, 1]),
    ("n % 3", "int64", [1, 2, 2]),
    ("n.fmod(3)", "int64", [1, -1, 2]),
    ("n**2", "int64", [49, 49, 4]),
    ("tensor([2, -1, 1]) ** tensor(-3)", "int64", [0, -1, 1]),
    ("2 ** m[0]", "float32", [8, 0.5, 4]),
    ("tensor([0.5, 1.5, -2.5]).round()", "float32", [0, 2, -2]),
    ("tensor([1.26]).round(decimals=1)", "float32", [1.3]),
    ("n.floor()", "int64", [7, -7, 2]),
    ("n.sqrt()", "float32", [math.sqrt(7), nan, math.sqrt(2)]),
    ("abs(-n).sign()", "int64", [1, 1, 1]),
    ("n.clamp(max=2.5)", "float32", [2.5, -7, 2]),
    ("tensor([nan, 9]).clamp(3, 1)", "float32", [nan, 1]),
    ("torch.max(m[0], tensor([nan, 0, 0]))", "float32", [nan, 0, 2]),
    ("m[0].lerp(m[1], 0.5)", "float32", [1.5, 2, 2]),
    ("n.addcmul(n, n, value=2)", "int64", [105, 91, 10]),
    ("m[0].addcdiv(m[1], m[0], value=2)", "float32", [3, -11, 4]),
    ("tensor([1e-3]).half() * 1e5", "float16", [100.0625]),
    ("(n << 2) | 1", "int64", [29, -27, 9]),
    ("~b ^ (n > 2)", "bool", [True, True, False]),
    ("n.logical_and(m[1])", "bool", [False, True, True]),
    ("tensor([0.1]) == 0.1", "bool", [True]),
    ("n >= 2.5", "bool", [True, False, False]),
    ("m[0].isclose(m[0] + tensor([1e-6, 1e-3, 0]))", "bool", [True, False, True]),
    ("n.int().add_(n).mul_(2)", "int32", [28, -28, 8]),
    ("m[0].gt_(0)", "float32", [1, 0, 1]),
    ("torch.mul(n, 2, out=torch.empty(0))", "float32", [14, -14, 4]),
    ("np.float64(2) * m[0]", "float32", [6, -2, 4]),
]
PRODUCTS = [
    ("m @ m.t()", "float32", [[14, -1], [-1, 29]]),
    ("n @ n", "int64", 102),
    ("m.mv(n.float())", "float32", [32, -31]),
    ("m[:, 0] @ m", "float32", [9, -3, 6]),
    ("m.view(2, 1, 3) @ m.t()", "float32", [[[14, -1]], [[-1, 29]]]),
    ("m.view(2, 1, 3).bmm(m.view(2, 3, 1))", "float32", [[[14]], [[29]]]),
    ("m[:, :0] @ m.t()[:0]", "float32", [[0, 0], [0, 0]]),
    ("torch.addmm(m[:, 0], m, m.t(), beta=2, alpha=-1)", "float32", [[-8, 1], [7, -29]]),
    ("torch.addmv(tensor(nan), m, m[0], beta=0)", "float32", [14, -1]),
    ("n[:2].outer(m[:, 0])", "float32", [[21, 0], [-21, 0]]),
    ("m[0].cross(m[1], dim=0)", "float32", [-12, -6, 15]),
    ("torch.einsum('ij,ij->i', m, m)", "float32", [14, 29]),
]
REDUCTIONS = [
    ("b.sum()", "int64", 2),
    ("n.byte().sum()", "int64", 258),
    ("m.sum((0, -1), keepdim=True)", "float32", [[11]]),
    ("m.sum(axis=0)", "float32", [3, 4, 4]),
    ("torch.full((100_000, 2), 0.1).sum(0)", "float32", [10_000, 10_000]),
    ("m[:0].prod(0)", "float32", [1, 1, 1]),
    ("m[:0].mean()", "float32", nan),
    ("n.mean(dtype=torch.float64)", "float64", 2 / 3),
    ("m.var(0)", "float32", [4.5, 18, 0]),
    ("m.std(0, unbiased=False)", "float32", [1.5, 3, 0]),
    ("m[0].var(correction=2)", "float32", 26 / 3),
    ("m[0, 0].var()", "float32", nan),
    ("m.norm()", "float32", math.sqrt(43)),
    ("m.norm(1, dim=1)", "float32", [6, 7]),
    ("m.norm(-inf, dim=1)", "float32", [1, 0]),
    ("m.all(1)", "bool", [True, False]),
    ("m.count_nonzero()", "int64", 5),
    ("m.trace()", "float32", 8),
    ("b.cumsum(0)", "int64", [1, 1, 2]),
    ("m.cumprod(1)", "float32", [[3, -3, -6], [0, 0, 0]]),
    ("tensor([[1000.0, 1000], [-inf, -inf]]).logsumexp(1)", "float32", [1000 + math.log(2), -inf]),
    ("tensor([1000.0, 1000, -inf]).softmax(0)", "float32", [0.5, 0.5, 0]),
    ("m.max()", "float32", 5),
    ("m.min(0).values", "float32", [0, -1, 2]),
    ("m.max(0, keepdim=True).indices", "int64", [[0, 1, 0]]),
    ("m.amin((0, 1))", "float32", -1),
    ("m.t().argmax()", "int64", 3),
    ("m[0, 0].max(-1)[1]", "int64", 0),
    ("m.median()", "float32", 2),
    ("tensor([1, nan, 3]).median(0).indices", "int64", 1),
    ("m.flatten().mode().values", "float32", 2),
    ("m.kthvalue(3).indices", "int64", [0, 1]),
    ("tensor([1, nan, 3, 1]).sort(descending=True, stable=True).indices", "int64", [1, 2, 0, 3]),
    ("m.topk(2).indices", "int64", [[0, 2], [1, 2]]),
    ("m.topk(1, 0, largest=False).values", "float32", [[0, -1, 2]]),
    ("tensor([1, nan, 3]).topk(2).values", "float32", [nan, 3]),
]
REARRANGING = [
    ("torch.cat([tensor([]), m[:, :1], m[:, 2:].double()], -1)", "float64", [[3, 2], [0, 2]]),
    ("torch.stack([n, b], 1)", "int64", [[7, 1], [-7, 0], [2, 1]]),
    ("torch.vstack([n, n])[:, 0]", "int64", [7, 7]),
    ("torch.hstack([n, n[0]])", "int64", [7, -7, 2, 7]),
    ("n[:2].repeat(1, 2)", "int64", [[7, -7, 7, -7]]),
    ("m[:, :1].tile((2,))", "float32", [[3, 3], [0, 0]]),
    ("n.repeat_interleave(tensor([2, 0, 1]))", "int64", [7, 7, 2]),
    ("m.flip(0, 1)", "float32", [[2, 5, 0], [2, -1, 3]]),
    ("n.roll(1)", "int64", [2, 7, -7]),
    ("n[:1].diag(1)", "int64", [[0, 7], [0, 0]]),
    ("m.triu(1) + m.tril(-1)", "float32", [[0, -1, 2], [0, 0, 2]]),
    ("torch.where(b, n, 0.5)", "float32", [7, 0.5, 2]),
    ("n.where(b, -n)", "int64", [7, 7, 2]),
    ("(m > 2).nonzero()", "int64", [[0, 0], [1, 1]]),
    ("torch.where(m == 2)[1]", "int64", [2, 2]),
    ("m.masked_select(b)", "float32", [3, 2, 0, 2]),
    ("m.masked_fill(b, -inf)", "float32", [[-inf, -1, -inf], [-inf, 5, -inf]]),
    ("m.index_select(1, tensor([1, 1]))", "float32", [[-1, -1], [5, 5]]),
    ("n.index_fill(0, tensor([-1]), 0)", "int64", [7, -7, 0]),
    ("n.index_copy(0, tensor([2, 0]), n[:2])", "int64", [-7, -7, 7]),
    ("n.index_add(0, tensor([1, 1]), n[::2], alpha=2)", "int64", [7, 11, 2]),
    ("m.gather(1, tensor([[2, 0]]))", "float32", [[2, 3]]),
    ("m.scatter(1, tensor([[1], [2]]), 9)", "float32", [[3, 9, 2], [0, 5, 9]]),
    ("n.scatter_add(0, tensor([0, 0, 1]), n)", "int64", [7, -5, 2]),
]


@pytest.mark.parametrize(("code", "dtype", "expected"), CREATION + ARITHMETIC + PRODUCTS + REDUCTIONS + REARRANGING)
def test_result(code, dtype, expected):
    result = evaluate(code)
    assert (result.dtype, result.shape) == (getattr(torch, dtype), np.shape(expected))
    if result.is_floating_point():
        np.testing.assert_allclose(result.tolist(), expected, rtol=1e-6)
    else:
        assert result.tolist() == expected


@pytest.mark.parametrize("name", "exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh".split())  # noqa: SIM905
def test_a_function_agrees_with_math_in_all_three_forms(name):
    x = tensor([0.25, 0.75], dtype=torch.float64)
    expected = pytest.approx([getattr(math, name)(value) for value in x.tolist()], rel=1e-14)
    assert getattr(torch, name)(x).tolist() == getattr(x, name)().tolist() == expected
    assert getattr(x, name + "_")() is x
    assert x.tolist() == expected


@pytest.mark.parametrize(
    ("left", "right", "result"),
    [
        ("uint8[]", "int8[]", "int16"),
        ("int64[]", "float16[]", "float16"),
        ("bool[]", "int32[]", "int32"),
        ("float32[]", "float64[]", "float64"),
        ("float32[]", "float64", "float32"),
        ("int8[]", "int64", "int8"),
        ("int8[]", "float64", "float64"),
        ("int8", "int64", "int64"),
        ("float16", 1.5, "float16"),
        ("int64[]", 1.5, "float32"),
        ("bool[]", 2, "int64"),
        ("uint8[]", True, "uint8"),
    ],
)
def test_promotion(left, right, result):
    def operand(spec):
        if not isinstance(spec, str):
            return spec
        return torch.ones((1,) * spec.endswith("[]"), dtype=getattr(torch, spec.rstrip("[]")))

    a, b = operand(left), operand(right)
    assert (a * b).dtype == (b * a).dtype == torch.result_type(a, b) == getattr(torch, result)


def test_the_default_dtype_can_be_changed():
    torch.set_default_dtype(torch.float64)
    try:
        assert {x.dtype for x in (tensor(0.1), torch.rand(1), tensor(1) / 2, torch.Tensor(1))} == {torch.float64}
        assert repr(torch.FloatTensor([1])) == "tensor([1.], dtype=torch.float32)"
    finally:
        torch.set_default_dtype(torch.float32)


def test_augmented_assignment_writes_through_views():
    x = torch.ones(2, 2)
    row = same = x[1]
    row += 2
    row **= 2
    row /= tensor([3, 9])
    assert row is same
    assert x.tolist() == [[1, 1], [3, 1]]


def test_large_tensors_give_the_same_answers():
    array = np.linspace(-3, 3, 600_000, dtype=np.float32).reshape(600, -1)
    x = tensor(array)
    assert np.array_equal((x * x - 1).clamp(max=2).numpy(), np.minimum(array * array - 1, 2))
    assert np.array_equal((x.t() > x[:, 0]).numpy(), array[:, 0] < array.T)


def test_unlike_pytorch_a_comparison_does_not_wrap_its_number():
    x = torch.ByteTensor([0, 200])
    assert ((x == 256).tolist(), (x > -3).tolist()) == ([False, False], [True, True])
    assert (x.long() < 2**63).all()


# What PyTorch 2.13 gives after manual_seed(11), and the rand(()) that follows.
@pytest.mark.parametrize(
    ("code", "expected", "following"),
    [
        ("torch.rand(3)", [0.149042, 0.486553, 0.985662], 0.168401),
        ("torch.rand(2, dtype=torch.float64)", [0.192334, 0.885292], 0.583943),
        ("torch.randn(3)", [0.737629, 1.945929, -0.699542], 0.572123),
        ("torch.cat([torch.randn(1), torch.randn(2)])", [0.737629, 1.945929, -0.699542], 0.572123),
        ("torch.randn(37)[[0, 8, 20, 21, 36]]", [-0.510798, -0.248737, -0.154625, -0.60528, 0.1864], 0.356637),
        ("torch.randn(16, dtype=torch.float64)[[0, 15]]", [0.27838, 0.068263], 0.243804),
        ("torch.randint(-5, 50, (4,))", [1, 9, 30, 32], 0.583943),
        ("torch.randint(2**40, size=(2,))", [657423371967, 346452335707], 0.583943),
        ("torch.randperm(7)", [4, 0, 2, 6, 3, 1, 5], 0.583085),
        ("torch.rand_like(torch.zeros(2, 2).t()).flatten()", [0.149042, 0.985662, 0.486553, 0.168401], 0.583943),
        ("torch.zeros(2).uniform_(-2, 3)", [-1.254791, 0.432766], 0.985662),
        ("torch.zeros(2).normal_(10, 2)", [11.475259, 13.891858], 0.583943),
    ],
)
def test_a_seed_gives_the_numbers_that_pytorch_gives(code, expected, following):
    torch.manual_seed(11)
    assert evaluate(code).tolist() == pytest.approx(expected, abs=2e-6, rel=0)
    assert torch.rand(()).item() == pytest.approx(following, abs=1e-6)


def test_generators_are_independent():
    own = torch.Generator().manual_seed(11)
    torch.manual_seed(11)
    first = torch.randn(3, generator=own)
    assert torch.equal(torch.randn(3), first)
    assert not torch.equal(torch.randn(3, generator=own), first)
    assert torch.seed() == torch.initial_seed() != own.initial_seed()
