"""`threpl.Session`: running code, and what values become."""

import copy
import math
import pickle
import runpy

import numpy as np
import pytest
from helpers import ROOT

import threpl
from threpl import LuaError, Session
from threpl.embedding import LuaObject


@pytest.fixture(scope="module")
def shared():
    with Session() as session:
        session.require("nn")
        yield session


def test_running_and_evaluating(shared):
    assert shared.run("answer = 6 * 7") is None
    assert (shared["answer"], shared.eval("answer / 8"), shared.eval("1, nil, 'x'")) == (42, 5.25, (1, None, "x"))
    assert shared.run("local a, b = ... return a .. b", "é", 1) == "é1"
    del shared["answer"]
    assert "answer" not in shared and "torch" in shared
    with pytest.raises(KeyError):
        shared["answer"]
    with pytest.raises(LuaError, match="use run for statements"):
        shared.eval("x = 1")


def test_a_script_gets_its_arguments_as_text(shared, tmp_path):
    script = tmp_path / "it's é.lua"
    script.write_text("\ufeffreturn arg[2], select('#', ...), paths.basename(arg[0])", encoding="utf-8")
    assert shared.run_file(script, "-rate", 0.5) == ("0.5", 2, "it's é.lua")
    with pytest.raises(LuaError, match=r"cannot open .*absent\.lua"):
        shared.run_file(tmp_path / "absent.lua")


@pytest.mark.parametrize("value", [None, True, False, 3, -2.5, 2**53, 2**70, 1e300, math.inf, "é\0", b"\xff\0", 1j])
def test_values_come_back_as_they_went(shared, value):
    result = shared.eval("...", value)
    assert result == value and type(result) is type(value)


def test_numbers_keep_their_sign_and_numpy_scalars_are_numbers(shared):
    assert math.copysign(1, shared.eval("...", -0.0)) == -1
    scalars = np.float32(0.5), np.int8(-3), np.bool_(True), np.array(2.0), np.uint64(7), threpl.tensor(4.0)
    assert shared.eval("...", *scalars) == (0.5, -3, True, 2, 7, 4)


def test_containers_become_tables_of_the_same_shape(shared):
    loop = {"list": [1, (2, 3), None], 5: False, "absent": None}
    loop["self"] = loop
    shared["t"] = loop
    assert shared.eval("#t.list, t.list[2][2], t[5], t.self == t, t.absent") == (3, 3, False, True, None)
    back = shared.to_python(shared["t"])
    assert back["self"] is back and back["list"] == [1, [2, 3], None]


def test_nesting_has_no_limit(shared):
    deep = shared.to_python(shared.run("local t = {} for _ = 1, 5000 do t = {t} end return t"))
    assert shared.run("local t, n = ..., 0 while t[1] do t, n = t[1], n + 1 end return n", deep) == 5000


def test_tables_are_live_proxies(shared):
    t = shared.run("options = {rate = 0.1, sizes = {4, 5}} return options")
    t.rate, t["name"] = 0.5, "a"
    assert shared.eval("options.rate, options.name") == (0.5, "a")
    assert (list(t), len(t), "rate" in t, dict(t)["rate"]) == (["name", "rate", "sizes"], 3, True, 0.5)
    assert (list(t.sizes), t.sizes[1], 5 in t.sizes, t.sizes.items()) == ([4, 5], 4, True, [(1, 4), (2, 5)])
    assert t == shared["options"] and t != t.sizes and {t: 1}[shared["options"]] == 1
    assert "rate : 0.5" in repr(t) and "sizes" in dir(t) and not hasattr(t, "absent")
    assert list(shared.eval("torch.range(1, 2500):totable()")) == list(range(1, 2501))
    assert list(shared.eval("torch.zeros(2, 3):size()")) == [2, 3]
    with pytest.raises(KeyError, match="start at 1"):
        t.sizes[0]
    for duplicate in (pickle.dumps, copy.deepcopy):
        with pytest.raises(TypeError, match="clone"):
            duplicate(t)


def test_only_functions_of_a_class_get_self(shared):
    shared.run("""
        local Counter = {} Counter.__index = Counter
        function Counter:add(n) self.count = self.count + n return self.count end
        counter = setmetatable({count = 1, double = function(n) return 2 * n end}, Counter)
        layer = nn.Identity() layer.hook = function(n) return n end""")
    counter, layer, nn = shared["counter"], shared["layer"], shared["nn"]
    assert (counter.add(2), counter["add"](counter, 4), counter.double(5), layer.hook(6)) == (3, 7, 10, 6)
    model = nn.Sequential().add(nn.Linear(2, 3))
    assert model.size() == 1 and "nn.Linear(2 -> 3)" in repr(model) and "forward" in dir(model)
    assert nn.Module.flatten([np.ones(2), np.ones(3)]).shape == (5,)
    assert shared.eval("function(x, options) return x * options.by end")(2, by=4) == 8


def test_tensors_cross_without_a_copy(shared):
    array = np.zeros((2, 3), np.float32)
    column = shared.run("return (...):select(2, 2):fill(7)", array)
    assert isinstance(column, threpl.Tensor) and array.tolist() == [[0, 7, 0], [0, 7, 0]]
    shared.run("(...):add(1)", column)
    assert array[:, 1].tolist() == [8, 8]


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (np.array([True, False]), ("torch.ByteTensor", [1, 0])),
        (np.array([40000], np.uint16), ("torch.IntTensor", [40000])),
        (np.arange(3.0)[::-1], ("torch.DoubleTensor", [2, 1, 0])),
        (np.array([1, 2], ">i2"), ("torch.ShortTensor", [1, 2])),
        (np.frombuffer(b"ab", np.uint8), ("torch.ByteTensor", [97, 98])),
        (np.zeros((0, 3)), ("torch.DoubleTensor", [])),
        (threpl.tensor([True]), ("torch.ByteTensor", [1])),
    ],
)
def test_arrays_that_torch7_has_no_exact_match_for(shared, array, expected):
    kind, values = shared.run("local x = ... return x:type(), x:totable()", array)
    assert (kind, list(values)) == expected


def test_a_float_model_takes_doubles_and_its_results_last(shared, tmp_path):
    path = str(tmp_path / "model.t7")
    shared.run("local m = nn.Linear(2, 1):float() m.weight:fill(2) m.bias:fill(1) torch.save(..., m)", path)
    with Session() as lua:
        model = lua["torch"].load(path)
        outputs = [model.forward(np.array([1.0, 2.0])), model(np.array([3.0, 4.0])), model.forward(np.zeros(2))]
        gradient = model.backward(np.zeros(2), np.ones(1))
        weights, _ = model.getParameters()
        weights.numpy()[:] = 0
        assert model.forward(np.ones(2)).tolist() == [0]
    assert [y.tolist() for y in outputs] == [[7], [15], [1]] and gradient.tolist() == [2, 2]


def test_tables_of_tensors_are_converted_and_kept_too(shared):
    model = shared.eval("nn.ParallelTable():add(nn.Tanh()):add(nn.Abs()):float()")
    _, first = model.forward([np.zeros(1), np.array([-2.0])])
    model.forward([np.zeros(1), np.array([-3.0])])
    assert first.tolist() == [2]
    assert shared.eval("nn.MSECriterion():float()").forward(np.array([1.0]), np.array([3.0])) == 4


def test_python_functions_are_lua_functions(shared):
    x = np.array([3.0])
    shared.require("optim").sgd(lambda w: (float(w[0]) ** 2, w * 2), x, learningRate=0.25)
    assert x.tolist() == [1.5]
    shared["erf"] = math.erf
    assert shared.eval("type(erf), torch.zeros(2):apply(erf):sum()") == ("function", 0) and shared["erf"] is math.erf
    shared["total"] = sum
    assert shared.eval("coroutine.wrap(function() return (total{1, 2}) end)()") == 3


def test_other_objects_keep_their_methods(shared):
    seen = set()
    shared.run("local seen = ... seen:add('a')", seen)
    assert seen == {"a"} and shared.eval("...", seen) is seen


def test_errors_have_the_lua_traceback(shared):
    with pytest.raises(LuaError) as caught:
        shared.run("local function inner()\n torch.ones(2):add(torch.ones(3))\nend\ninner()")
    assert caught.value.message.startswith("<lua>:2: ") and "inconsistent tensor size" in caught.value.message
    assert "<lua>:4: in main chunk" in caught.value.traceback and caught.value.exit_status is None
    with pytest.raises(LuaError, match="<lua>:1: unexpected symbol"):
        shared.run("x = = 1")


def test_a_python_error_is_a_string_in_lua_and_the_cause_afterwards(shared):
    shared["fail"] = lambda: 1 / 0
    assert shared.eval("select(2, pcall(fail))").startswith("<lua>:1: ZeroDivisionError: division by zero (")
    with pytest.raises(LuaError) as caught:
        shared.run("fail()")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_runaway_recursion_through_both_languages_is_an_error(shared):
    shared["again"] = lambda: shared.run("again()")
    with pytest.raises(LuaError, match=r"RecursionError|stack overflow"):
        shared.run("again()")
    assert shared.eval("1 + 1") == 2


def test_sessions_are_independent():
    with Session() as a, Session() as b:
        for lua in (a, b):
            lua.run("torch.manualSeed(1) math.randomseed(1)")
        a.run("x = {} torch.setdefaulttensortype('torch.FloatTensor')")
        draws = [lua.eval("torch.random(), math.random(1e6)") for lua in (a, a, b, b)]
        assert draws[:2] == draws[2:] and draws[0] != draws[1]
        assert "x" not in b and b.eval("torch.Tensor():type()") == "torch.DoubleTensor"
        assert isinstance(a["x"], LuaObject)
        with pytest.raises(ValueError, match="another session"):
            b["x"] = a["x"]
        a["shared"] = b["shared"] = a.eval("torch.ones(2)")
        a.run("shared:resize(5000):fill(3)")
        assert b.eval("shared[2], shared:sum()") == (3, 6)


def test_the_example_runs(capsys):
    runpy.run_path(str(ROOT / "examples/embedding.py"), run_name="__main__")
    assert "accuracy 1.00" in capsys.readouterr().out
