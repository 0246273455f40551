"""Mistakes get an error that says what is wrong, of the class that Theano raises."""

import re

import numpy as np
import pytest

import threpl.symbolic.tensor as T
from threpl import symbolic

pytestmark = pytest.mark.python

NAMES = {name: getattr(symbolic, name) for name in symbolic.__all__} | {"T": T, "np": np}
NAMES |= {"x": T.dvector("x"), "m": T.dmatrix("m"), "k": T.iscalar("k"), "w": symbolic.shared(np.ones(2, "f"), "w")}

MISTAKES = {
    TypeError: {
        "function([x], x)()": "missing input: no value is given for input #1 ('x')",
        "function([x], x)([1], [2])": "takes 1 input, but is given 2",
        "function([x], x)(y=[1])": "'y' does not name one of the inputs",
        "function([k, x], x)(1, [[1, 2]])":
            "input #2 ('x') has the wrong number of dimensions: expected 1, got 2 (1x2)",
        "function([k], k)(1.5)": "should be int32, which cannot hold",
        "function([k], k)(2**40)": "should be int32, which cannot hold",
        "function([k], k)(np.array(1.0))": "should be int32, and float64 may not fit",
        "function([x], x)(x)": "should be a number or an array of numbers, not a Variable",
        "(lambda r: function([r], r))(T.row())([[1], [2]])": "should have size 1 in dimension 0, but is 2x1",
        "function(x, x)": "should be a list",
        "function([w], w)": "is a shared variable",
        "function([x], updates={x: x})": "only a shared variable can be updated",
        "function([x], updates=(w, x))": "updates should map variables to values",
        "function([x], updates={w: x})": "'w' changes type from float32 vector to float64 vector: cast",
        "function([m], x, givens={x: m})": "in givens, 'x' changes type from float64 vector to float64 matrix",
        "w.set_value(3)": "the value for 'w' has the wrong number of dimensions",
        "scan(lambda a, b: a, x)": "the step takes 2 arguments, but is given 1: 1 from sequences, 0 from outputs_info",
        "scan(lambda a: a, x, k, k)": "takes 1 argument, but is given 3",
        "scan(lambda a, s: a + s, x, k)": "result #1 of the step changes type from int32 scalar to float64 scalar",
        "scan(lambda a, s: a + s, m, x[0])": "changes type from float64 scalar to float64 vector",
        "scan(lambda a: a, k)": "a sequence needs a dimension",
        "scan(lambda: k, n_steps=2.5)": "n_steps should be an integer scalar",
        "scan(lambda a: (a, until(a > 0)), m)": "the condition of until should be a scalar",
        "grad(x, x)": "the cost should be a symbolic scalar, not a float64 vector",
        "grad(x.sum(), 3)": "should be a variable",
        "x[x]": "an index should be an integer",
        "x + 'a'": "not a string",
        "x + 2**70": "beyond 64 bits",
        "x & x": "takes integers or booleans",
        "list(x)": "the length of 'x' is not known",
        "range(k)": "'k' is symbolic",
        "bool(k > 0)": "use switch, ifelse or until",
        "T.set_subtensor(x, 1)": "should be an indexed variable",
        "T.concatenate([x, m])": "different ranks",
        "T.vector(dtype='text')": "is not an element type",
    },
    ValueError: {
        "function([x], x + m)": "missing input: the function needs 'm'",
        "function([], T.dvector())": "needs the float64 vector made at <string>:1",
        "function([x, x], x)": "among the inputs twice",
        "function([x, k], x, on_unused_input='raise')": "does not use its input 'k'",
        "function([], updates=[(w, w), (w, w)])": "'w' is updated twice",
        "function([m], m)([[1], [2, 3]])": "rows of different lengths",
        "T.dot(m, x).eval({m: [[1, 2]], x: [1]})": "sizes do not fit in dot(<1x2>, <1>) (built at <string>:1)",
        "(T.ones(2) + T.ones(3)).eval()": "sizes do not fit in add(<2>, <3>)",
        "T.tensordot(T.ones((2, 3)), T.ones((3, 2))).eval()": "dimensions of sizes 2 and 3",
        "(1 // k).eval({k: 0})": "integer division by zero",
        "m.dimshuffle(0).eval({m: [[1, 2]]})": "dimension 1 cannot be dropped",
        "w[::k].eval({k: 0})": "the step of a slice cannot be 0",
        "m.sum(2)": "dimension 2 is out of range for 2 dimensions",
        "grad(x.sum(), m)": "the cost does not depend on 'm'",
        "scan(lambda s: s, outputs_info=x)": "needs n_steps or a sequence",
        "scan(lambda a: None, x)": "the step returns nothing",
        "scan(lambda a: [a, a], x, [None])": "the step returns 2 results, but outputs_info describes 1",
        "scan(lambda a: [until(a > 0), a], x)": "until should be the last",
        "scan(lambda a: a * w, x, strict=True)": "the step uses 'w'",
        "scan(lambda a: a, dict(input=x, tap=[0]))": "not 'tap'",
        "scan(lambda a: a, outputs_info=dict(initial=x, taps=[1]), n_steps=1)": "should be negative",
        "scan(lambda a: a, None, dict(initial=w, taps=[-3]), n_steps=1)[0].eval()":
            "3 steps, but the initial value covers 2",
        "scan(lambda a: a, w, n_steps=3)[0].eval()": "n_steps is 3, but a sequence allows only 2",
        "scan(lambda: w, n_steps=-1)[0].eval()": "cannot be negative",
        "scan(lambda s: s, None, w, n_steps=0)[0][-1].eval()": "no last result",
        "scan(lambda s: s[1:], None, w, n_steps=1)[0].eval()":
            "the state in result #1 of the step changes shape from 2 to 1",
        "scan(lambda: {w: w[1:]}, n_steps=1)[1][w].eval()": "the shared variable 'w' changes shape from 2 to 1",
        "scan(T.arange, T.arange(1, 3))[0].eval()": "a result of the step changes shape from 1 to 2",
        "T.nnet.categorical_crossentropy(T.ones((2, 2)), [0]).eval()": "one class for each row",
        "setattr(config, 'floatX', 'int8')": "floatX must be",
    },
    IndexError: {
        "m[0, 0, 0]": "too many indices: 'm' has 2 dimensions",
        "m[:, k].eval({m: [[1, 2]], k: 2})": "index 2 is out of range for dimension 1 of a tensor of size 1x2",
        "scan(lambda i: w[i], T.arange(3))[0].eval()": "index 2 is out of range",
        "T.inc_subtensor(w[[0, -3]], 1).eval()": "index -3 is out of range",
        "w[T.ones(3) > 0].eval()": "indices of size 3 do not fit a tensor of size 2",
    },
}  # fmt: skip


@pytest.mark.parametrize(("kind", "code"), [(kind, code) for kind in MISTAKES for code in MISTAKES[kind]])
def test_mistake(kind, code):
    with pytest.raises(kind, match=re.escape(MISTAKES[kind][code])):
        eval(code, dict(NAMES))


def test_a_failure_inside_a_loop_names_the_line_of_the_step():
    def step(row):
        return T.dot(row, T.ones(3))

    products, _ = symbolic.scan(step, T.ones((2, 2)))
    with pytest.raises(ValueError, match=rf"test_errors\.py:{step.__code__.co_firstlineno + 1}\)"):
        products.eval()
