"""grad's options, its relatives, and the forms that are made stable."""

import numpy as np
import pytest

import threpl.symbolic.tensor as T
from threpl import symbolic
from threpl.symbolic.gradient import Lop, Rop, grad_clip, hessian, jacobian, zero_grad

pytestmark = pytest.mark.python

x = T.dvector("x")


def at(y, values=(1, 2)):
    return symbolic.function([x], y)(values).tolist()


def test_what_is_held_constant():
    double = x * 2
    assert at(T.grad((double * x).sum(), x)) == [4, 8]
    assert at(T.grad((double * x).sum(), x, consider_constant=[double])) == [2, 4]
    assert at(T.grad((zero_grad(double) * x).sum(), x)) == [2, 4]
    assert at(T.grad((grad_clip(x, -1, 3) ** 2).sum(), x)) == [2, 3]


def test_an_intermediate_variable_and_its_source_together():
    square = x**2
    assert [at(g) for g in T.grad((square * 3).sum(), [square, x])] == [[3, 3], [6, 12]]


def test_integers_are_steps_and_unrelated_variables_may_be_ignored():
    assert at(T.grad(x.astype("int64").sum() * 1.5, x)) == [0, 0]
    assert at(T.grad(T.dscalar() ** 2, x, disconnected_inputs="ignore")) == [0, 0]


def test_a_gradient_passes_through_a_narrower_float():
    assert at(T.grad((x.astype("float32") ** 2).sum(), x)) == [2, 4]


def test_jacobian_hessian_and_their_products():
    matrix = np.array([[1.0, 2], [3, 4], [5, 6]])
    y = T.dot(matrix, x**2)
    expected = matrix * [2, 4]
    assert at(jacobian(y, x)) == expected.tolist()
    assert at(Lop(y, x, [1.0, 0, -1])) == ([1, 0, -1] @ expected).tolist()
    assert at(Rop(y, x, np.array([1.0, -1]))) == (expected @ [1, -1]).tolist()
    assert at(hessian(x[0] ** 3 * x[1], x)) == [[12, 3], [3, 0]]
    assert jacobian(y, x).eval({x: [1, 2]}).shape == (3, 2)


@pytest.mark.parametrize(
    ("expression", "values", "slopes"),
    [
        ("1 / (1 + T.exp(-x))", [0, 1], [0, 0]),
        ("T.log(T.sigmoid(x))", [-1000, 0], [1, 0]),
        ("T.log(1 / (T.exp(-x) + 1))", [-1000, 0], [1, 0]),
        ("T.log(1 - 1 / (1 + T.exp(-x)))", [0, -1000], [0, -1]),
        ("T.log(1 + T.exp(x))", [0, 1000], [0, 1]),
        ("T.log1p(T.exp(x))", [0, 1000], [0, 1]),
        ("T.nnet.binary_crossentropy(T.sigmoid(x), [1, 0])", [1000, 1000], [-1, 1]),
        ("T.log(T.nnet.softmax(x)[0])", [-2000, 0], [1, -1]),
        ("T.nnet.categorical_crossentropy(T.nnet.softmax(x), [0])", [2000], [-1, 1]),
    ],
)
def test_saturated_forms_stay_finite(expression, values, slopes):
    y = eval(expression)
    assert (at(y, [-1000, 1000]), at(T.grad(y.sum(), x), [-1000, 1000])) == (values, slopes)


def test_a_stable_form_does_not_bypass_what_the_gradient_is_wanted_for():
    p = T.sigmoid(x)
    assert at(T.grad(T.log(p).sum(), p), [0]) == [2]
    assert at(T.grad(T.log(p).sum(), x, consider_constant=[p]), [0]) == [0]
