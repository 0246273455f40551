"""Each operation against NumPy or SciPy, and its gradient against finite differences."""

import numpy as np
import pytest
import scipy.special as special

import threpl.symbolic.tensor as T
from threpl import symbolic
from threpl.symbolic.graph import Op, walk
from threpl.symbolic.ifelse import ifelse

pytestmark = pytest.mark.python

RNG = np.random.default_rng(0)
S, V, M, N, C = [RNG.uniform(0.1, 0.9, shape) for shape in [(), 4, (3, 4), (4, 3), (2, 3, 4)]]
SIGNED = M - 0.5


def both(function, *values):
    """A case that reads the same in both libraries, which `function` is given as its first argument."""
    return lambda *x: function(T, *x), lambda *x: function(np, *x), *values


def named(name, *values):
    return getattr(T, name), getattr(np, name, None) or getattr(special, name), *values


def changed(x, key, part, increase=False):
    x = x.copy()
    if increase:
        np.add.at(x, key, part)
    else:
        x[key] = part
    return x


UNARY = "exp exp2 expm1 log log2 log10 log1p sqrt reciprocal sin cos tan arcsin arccos arctan sinh cosh tanh"
CASES = {
    **{name: named(name, M) for name in [*UNARY.split(), "arcsinh", "arctanh", "erf", "erfc", "sort", "diag"]},
    **{name: named(name, SIGNED * 5) for name in ["abs", "square", "sign", "floor", "ceil", "trunc", "round"]},
    **{name: named(name, M, V) for name in ["maximum", "minimum", "arctan2", "power", "mod", "dot", "outer"]},
    **{name: named(name, C) for name in ["sum", "prod", "mean", "var", "std", "max", "min", "cumsum", "transpose"]},
    **{
        f"{name} over {axis}": both(lambda t, x, name=name, axis=axis: getattr(t, name)(x, axis, keepdims=axis == 1), C)
        for name in ["sum", "prod", "mean", "var", "max", "min", "argmax", "argmin"]
        for axis in [1, -1] + [(0, 2)] * (name[:3] != "arg")
    },
    "arccosh": named("arccosh", M + 1),
    "arithmetic": both(lambda t, a, b, c: (a + b) * -c - b / a + 1 / c - a // 0.25, M, V, S),
    "broadcasting both ways": both(lambda t, a, b: a * b, M[:, :1], M[:1]),
    "comparisons": both(lambda t, a, b: a * ((a < b) & ~(a >= 0.5) | (a > 0.8) ^ (b <= 0.3)), M, V),
    "whole powers at zero": both(lambda t, x: (x ** t.arange(4)).sum(), 0.0),
    "product with a zero": both(lambda t, x: x.prod(1), [[2, 0, 3], [0, 0, 5], [1, 2, 3]]),
    "where": both(lambda t, a, b: t.where(a > 0.5, a, b), M, V),
    "clip": both(lambda t, x, low: t.clip(x, low, 0.3), SIGNED, -0.2),
    "any and all": both(lambda t, x: x * (x > 0.7).any(0) * (x > 0.2).all(1, keepdims=True), M),
    "dots": both(lambda t, m, n, v: t.dot(t.dot(v, n), t.dot(t.dot(m, n), m @ v)), M, N, V),
    "dot of a tensor": both(lambda t, a, b: t.dot(t.dot(a, b), a), C, N),
    "matmul": both(lambda t, a, b: b @ a, C, N),
    "tensordot": both(lambda t, a, b: t.tensordot(a, b, [[1, 2], [1, 0]]) + t.tensordot(a, b.T), C, N),
    "diag of a vector": named("diag", V),
    "reshape": both(lambda t, x: x.reshape((-1, x.shape[0])).reshape(x.shape[::-1]).flatten(), C),
    "axes": both(lambda t, x: t.expand_dims(x.swapaxes(0, 2), 1).transpose(2, 1, 0, 3).squeeze(1), C),
    "concatenate": both(lambda t, a, b: t.concatenate([a, b.T, a[:, :1]], -1), M, N),
    "stack": both(lambda t, a, b: t.stack([a, b.T], 1), M, N),
    "tile": both(lambda t, x: t.tile(t.tile(x, (2, 1, 3)), 2), M),
    "repeat": both(lambda t, x: t.repeat(x, [2, 0, 1], 0).repeat(2), M),
    "take": both(lambda t, x: t.take(x, [[3, 0], [0, 1]], 1), M),
    "arange": both(lambda t, start, step: t.arange(start, 2, step), 0.1, 0.45),
    "eye": both(lambda t, x: x * t.eye(3, 4, 1) + t.ones((3, 1)) + t.zeros_like(x) + t.ones_like(x), M),
    "slices": both(lambda t, x: x[-1, ::-2, None, 1:][..., 0], C),
    "symbolic indices": both(lambda t, x: x[x[:, 0].argmax(), x[0].argmin() :], M),
    "index arrays": both(lambda t, x: x[[1, 1, 0], :, [3, 3, 0]], C),
    "no indices": both(lambda t, x: x + x[[]].sum(), V),
    "mask": both(lambda t, x: x[x[:, :, 0] > 0.5], C),
    "nonzero": both(lambda t, x: x[(x > 0.5).nonzero()], M),
    "argsort": both(lambda t, x: x[x.argsort()] + t.cumsum(x[:, None], 0), V),
    "set": (lambda x, v: T.set_subtensor(x[1:], v), lambda x, v: changed(x, slice(1, None), v), M, V),
    "set twice": (lambda x, y: T.set_subtensor(x[[1, 1, 0]], y), lambda x, y: changed(x, [1, 1, 0], y), M, N.T),
    "increase twice": (lambda x, v: T.inc_subtensor(x[[1, 1]], v), lambda x, v: changed(x, [1, 1], v, True), M, V),
    "dimshuffle": (lambda x: x.dimshuffle(1, "x", 0), lambda x: x.T[:, None], M),
    "flatten": (lambda x: x.flatten(2), lambda x: x.reshape(2, 12), C),
    "alloc": (lambda x: T.alloc(x, 2, 4), lambda x: np.array([x, x]), V),
    "copy": both(lambda t, x: x.copy(), V),
    "cast": both(lambda t, x: x * (x * 9).astype("int32"), V),
    "batched_dot": (T.batched_dot, lambda a, b: np.einsum("bij,bj->bi", a, b), C, M[:2]),
    "norm": (lambda x: x.norm(3, 1), lambda x: np.linalg.norm(x, 3, 1), SIGNED),
    "logsumexp": (lambda x: T.logsumexp(x, 1), lambda x: special.logsumexp(x, 1), M + 1000),
    "sigmoid": (T.sigmoid, special.expit, SIGNED),
    "softplus": (T.softplus, lambda x: np.log1p(np.exp(x)), SIGNED),
    "softmax": (lambda x: T.softmax(x, 0), lambda x: special.softmax(x, 0), M + 1000),
    "nnet's softmax of a vector": (T.nnet.softmax, lambda x: special.softmax(x)[None], V),
    "logsoftmax": (T.nnet.logsoftmax, lambda x: special.log_softmax(x, 1), M),
    "relu": (lambda x: T.nnet.relu(x) + T.nnet.relu(x, 0.1), lambda x: np.where(x > 0, 2 * x, 0.1 * x), SIGNED),
    "elu": (T.nnet.elu, lambda x: np.where(x > 0, x, np.expm1(x)), SIGNED),
    "hard_sigmoid": (T.nnet.hard_sigmoid, lambda x: np.clip(0.2 * x + 0.5, 0, 1), SIGNED * 9),
    "binary": (T.nnet.binary_crossentropy, lambda p, t: -t * np.log(p) - (1 - t) * np.log(1 - p), M, V),
    "categorical": (T.nnet.categorical_crossentropy, lambda p, t: -(t * np.log(p)).sum(1), M, N.T),
    "classes": (lambda p: T.nnet.categorical_crossentropy(p, [3, 0, 1]), lambda p: -np.log(p[[0, 1, 2], [3, 0, 1]]), M),
    "one hot": (lambda x: x * T.extra_ops.to_one_hot([3, 0, 1], 4), lambda x: x * np.eye(4)[[3, 0, 1]], M),
    "xlogx": (lambda x: T.xlogx.xlogx(x * [0, 1, 1, 1]), lambda x: special.xlogy(*[x * [0, 1, 1, 1]] * 2), V),
    "ifelse": (lambda a, b: ifelse(a[0, 0] > 2, a, b), lambda a, b: b, M, N),
    "a gradient that is not clipped": (lambda x: symbolic.gradient.grad_clip(x, -1e9, 1e9), lambda x: x, V),
}  # fmt: skip


def build(case):
    function, reference, *values = CASES[case]
    values = [np.asarray(value, float) for value in values]
    variables = [T.TensorType("float64", [False] * value.ndim)() for value in values]
    return variables, function(*variables), values, np.asarray(reference(*values))


@pytest.mark.parametrize("case", CASES)
def test_value(case):
    variables, y, values, expected = build(case)
    found = symbolic.function(variables, y)(*values)
    assert (y.dtype, y.ndim) == (found.dtype, found.ndim)
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-15, strict=True)


@pytest.mark.parametrize("case", CASES)
def test_gradient(case, check_gradient):
    check_gradient(CASES[case][0], *CASES[case][2:])


def test_the_cases_reach_every_gradient():
    reached = set()
    for case in CASES:
        variables, y, _, _ = build(case)
        gradients = symbolic.grad(y.sum(), variables, disconnected_inputs="ignore")
        reached |= {node.op for node in walk([y, *gradients])}
    assert {name for name, op in Op.named.items() if getattr(op, "gradient", None) and op not in reached} == set()


@pytest.mark.parametrize(
    ("expression", "dtype"),
    [
        ("f * 2", "float32"),
        ("f * 0.5", "float32"),
        ("f * 0.1", "float64"),
        ("f + i", "float64"),
        ("f + b", "float32"),
        ("f.mean()", "float32"),
        ("T.grad((f * 0.1).sum(), f)", "float32"),
        ("T.grad((i * 0.1).sum(), i)", "float64"),
        ("b + 1", "int8"),
        ("b + 300", "int16"),
        ("b.sum()", "int64"),
        ("b.mean()", "float64"),
        ("T.exp(b)", "float32"),
        ("T.exp(i)", "float64"),
        ("i / i", "float64"),
        ("i // 2", "int32"),
        ("i > 1", "bool"),
        ("(i > 1).sum()", "int64"),
        ("1 - (i > 1)", "int8"),
        ("T.arange(i[0])", "int64"),
        ("T.constant(1.0)", "float32"),
        ("T.round(i)", "int32"),
        ("np.ones(2) * f", "float64"),
        ("np.float32(3) * f", "float32"),
        ("np.tanh(np.sum(f))", "float32"),
    ],
)
def test_element_types_follow_theano(expression, dtype):
    variables = {"f": T.fvector(), "i": T.ivector(), "b": T.bvector()}
    y = eval(expression, {"T": T, "np": np, **variables})
    assert y.dtype == symbolic.function(list(variables.values()), y)([1, 2], [1, 2], [1, 2]).dtype == dtype


def test_floatx_sets_the_type_of_placeholders_and_numbers(monkeypatch):
    monkeypatch.setattr(symbolic.config, "floatX", "float32")
    assert [y.dtype for y in (T.matrix() * 0.1, T.zeros(2), T.iscalar() / 2, T.dvector())] == ["float32"] * 3 + [
        "float64"
    ]


def test_rounding_modes():
    halves = T.constant([0.5, 1.5, -2.5])
    assert T.round(halves).eval().tolist() == [0, 2, -2]
    assert T.round(halves, "half_away_from_zero").eval().tolist() == [1, 2, -3]


def test_placeholders_by_the_several():
    a, b = T.dmatrices("a", "b")
    assert (a.name, b.ndim, a.type) == ("a", 2, T.dmatrix)
    assert [x.name for x in T.iscalars("pq")] == ["p", "q"]
    assert len(T.vectors(3)) == 3
