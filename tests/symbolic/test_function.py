"""Compiling and calling: inputs, shared variables, the schedule, and printing."""

import pickle

import numpy as np
import pytest

import threpl
import threpl.symbolic.tensor as T
from threpl import symbolic
from threpl.symbolic import In, function, shared
from threpl.symbolic.printing import debugprint

pytestmark = pytest.mark.python

x, k = T.dvector("x"), T.iscalar("k")


def test_results_come_in_the_form_of_the_outputs():
    assert function([k], k * 2)(3).shape == ()
    assert function([k], (k, -k))(3) == [3, -3]
    assert function([k], {"square": k * k})(3) == {"square": 9}
    assert function([k])(3) == []


def test_inputs_by_name_and_by_default():
    f = function([x, In(k, name="times", value=2)], x * k)
    assert [y.tolist() for y in (f([1]), f([1], 3), f(times=4, x=[1]))] == [[2], [3], [4]]


def test_inputs_of_other_types():
    assert function([x], x)(threpl.tensor([1, 2])).tolist() == [1, 2]
    assert function([k], k)(3.0).dtype == function([k], k)(np.int64(3)).dtype == "int32"
    assert function([k], k, allow_input_downcast=True)(np.array(3.7)) == 3


def test_any_variable_can_be_an_input_or_be_given():
    middle, w = x * 2, shared(np.ones(1))
    assert function([middle], middle + w)([5]) == 6
    assert function([k], middle + w, givens={x: T.arange(k), w: [10]})(2).tolist() == [10, 12]


def test_updates_happen_at_once_and_after_the_outputs():
    a, b = shared(1), shared(2)
    assert function([], a, updates=[(a, b), (b, a)])() == 1
    assert (a.get_value(), b.get_value()) == (2, 1)


def test_a_failed_call_updates_nothing():
    a, b = shared(0.0), shared(np.zeros(2))
    with pytest.raises(ValueError, match="sizes do not fit"):
        function([x], updates={a: a + 1, b: b + x})([1, 2, 3])
    assert a.get_value() == 0


def test_results_share_no_memory():
    w, data = shared(np.zeros(2)), np.ones(2)
    new = w + x
    f = function([x], [x, x[:], x * 1, w, new, new, new.T, T.ones(2)], updates={w: new})
    arrays = [*f(data), *f(data), data, w.get_value(borrow=True)]
    assert not any(np.shares_memory(a, b) for i, a in enumerate(arrays) for b in arrays[:i])


def test_borrowing():
    data = np.zeros(2)
    w = shared(data)
    assert not np.shares_memory(w.get_value(borrow=True), data)
    w.set_value(data, borrow=True)
    assert w.get_value(borrow=True) is data
    assert not np.shares_memory(w.get_value(), data)


def test_a_shared_variable_may_allow_downcasting():
    w = shared(np.zeros(1, "int8"), allow_downcast=True)
    w.set_value(np.array([2.5]))
    assert (w.get_value(), w.get_value().dtype) == (2, "int8")


def test_copies_and_pickles():
    total, other = shared(0.0), shared(100.0)
    sums, _ = symbolic.scan(lambda row, sum: row + sum, x, total)
    assert sums.eval({x: [1, 2]}).tolist() == [1, 3]
    f = function([x], sums[-1], updates={total: sums[-1]})
    assert (f([1]), f.copy(swap={total: other})([1]), f.copy(delete_updates=True)([1])) == (1, 101, 2)
    loaded, _ = pickle.loads(pickle.dumps([f, sums]))
    assert (loaded([1]), loaded([1]), total.get_value(), other.get_value()) == (2, 3, 1, 101)


def test_common_subexpressions_are_merged_and_constants_worked_out():
    assert debugprint(function([x], T.exp(x + 2) * T.exp(x + (T.constant(1) + 1))), file="str") == (
        "x: float64 vector = input\n"
        "%1: float64 vector = x + 2.0\n"
        "%2: float64 vector = exp(%1)\n"
        "%3: float64 vector = %2 * %2\n"
        "return %3\n"
    )


def test_invariants_are_lifted_and_unused_results_dropped():
    (kept, _), _ = symbolic.scan(lambda h: [h * T.exp(x), T.log(h)], outputs_info=[x, None], n_steps=3)
    assert debugprint(function([x], kept), file="str") == (
        "x: float64 vector = input\n"
        "%1: float64 vector = exp(x)\n"
        "%2: float64 matrix = scan of up to 3 steps\n"
        "    x[t-1]: float64 vector = at first x\n"
        "    %3: float64 vector = x[t-1] * %1\n"
        "    next x[t-1] = %3\n"
        "    give every x[t-1]\n"
        "%4: float64 matrix = %2[1:]\n"
        "return %4\n"
    )


def test_formulas(capsys):
    assert symbolic.pp(T.tanh(x[k:] * 2).sum() ** 2) == "(sum(tanh((x[k:] * 2.0)), axis=(0)) ** 2.0)"
    doubled = x
    for _ in range(200):
        doubled = doubled + doubled
    assert len(repr(doubled)) < 2000
    debugprint(-x)
    assert capsys.readouterr().out == "x: float64 vector = input\n%1: float64 vector = neg(x)\nreturn %1\n"


def test_names_stay_text():
    odd = T.dscalar("{0}'\n raise SystemExit")
    assert function([odd], odd + 1)(1) == 2
    with pytest.raises(ValueError, match=r"needs '\{0\}'"):
        function([], odd)


def test_a_graph_ten_thousand_operations_deep():
    y = x
    for _ in range(5000):
        y = 1 - y
        y = y + 1
    assert [z.tolist() for z in function([x], [y, T.grad(y[0], x)])([3])] == [[3], [1]]
    assert debugprint(y, file="str").count("\n") == 10_002
