"""threpl.LuaModule, against Lua's own passes, finite differences, and PyTorch's layers."""

import copy
import doctest
import gc
import io
import pickle
import re
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

import threpl

torch = pytest.importorskip("torch", reason="needs the extra dev-pytorch")
close = torch.testing.assert_close

LAYERS = str(Path(__file__).with_name("layers.lua"))


@pytest.fixture(scope="module")
def lua():
    with threpl.Session() as session:
        session.run_file(LAYERS)
        yield session


@pytest.fixture
def make(lua):
    torch.manual_seed(1)
    lua.run("torch.manualSeed(1)")
    return lambda code, **options: threpl.LuaModule(lua.run(code if "return" in code else f"return {code}"), **options)


def randn(*sizes):
    return torch.randn(*sizes, dtype=torch.float64, requires_grad=True)


def gradients(loss, net, *inputs, **options):
    return torch.autograd.grad(loss, [*inputs, *net.parameters()], **options)


def passes_gradcheck(net, call, *inputs):
    return torch.autograd.gradcheck(lambda *values: call(*values[: len(inputs)]), [*inputs, *net.parameters()])


NOISY = """chain(nn.SpatialConvolution(1, 2, 2, 2), nn.SpatialBatchNormalization(2), nn.ReLU(true),
    nn.SpatialMaxPooling(2, 2), nn.Dropout(0.5, false, true), nn.View(-1, 8),
    nn.Masked(), closing(), nn.Linear(8, 2))"""


def test_it_gives_luas_outputs_and_gradients(lua, make):
    net, x, g = make(NOISY), randn(3, 1, 5, 5), randn(3, 2)
    lua.run("torch.manualSeed(2)")
    found = gradients(y := net(x), net, x, grad_outputs=g)
    expected = lua.run(
        """local net, x, g = ... torch.manualSeed(2) net:zeroGradParameters()
        return net:forward(x), net:backward(x, g), unpack((select(2, net:parameters())))""",
        *(net.module, x, g),
    )
    close([y, *found], [torch.from_dlpack(value) for value in expected])


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_several_forwards_before_their_backwards(lua, make, order):
    xs, results = [randn(size, 1, 5, 5) for size in (3, 2, 4)], []
    for is_patient in False, True:
        lua.run("torch.manualSeed(1)")
        net, ys, found = make(NOISY), [], {}
        for i, x in enumerate(xs):
            ys.append(net(x))
            if not is_patient:
                found[i] = gradients(ys[i].square().sum(), net, x)
        for i in order if is_patient else ():
            found[i] = gradients(ys[i].square().sum(), net, xs[i])
        results.append([ys, found, net.state_dict(), torch.tensor(lua.eval("torch.uniform()"))])
    close(*results, rtol=0, atol=0)


@pytest.mark.parametrize(
    "disturb",
    [
        lambda net, x: net.eval(),
        lambda net, x: torch.no_grad()(net)(x),
        lambda net, x: torch.inference_mode()(net)(x),
        lambda net, x: net.module.forward(x),
        lambda net, x: net.module.clearState(),
        lambda net, x: net.module.getParameters(),
        lambda net, x: threpl.LuaModule(net.module.get(2))(randn(2, 2, 3, 3)),
    ],
)
def test_what_may_come_between_forward_and_backward(lua, make, disturb):
    net, x = make(NOISY), randn(3, 1, 5, 5)
    lua.run("torch.manualSeed(2)")
    expected = gradients(net(x).sum(), net, x)
    lua.run("torch.manualSeed(2)")
    loss = net(x).sum()
    disturb(net, randn(2, 1, 5, 5))
    close(gradients(loss, net, x), expected)


def test_backward_twice(make):
    net, x = make("chain(nn.Linear(2, 2), nn.AddConstant(3, true), nn.Linear(2, 1))"), randn(4, 2)
    loss = net(x).sum()
    first = gradients(loss, net, x, retain_graph=True)  # which takes the 3 off again
    close(gradients(loss, net, x, retain_graph=True), first)
    close(gradients(loss, net, x), first)
    with pytest.raises(RuntimeError, match="second time"):
        loss.backward()


def test_the_usual_step_copies_no_state(lua, make):
    net = make("nn.Linear(2, 2)")
    lua.run("local states = require 'python.states' capture, states.capture = states.capture, error")
    try:
        for _ in range(2):
            loss = net(randn(2)).sum()
            loss.backward()
            with torch.no_grad():
                kept = net(randn(2))
        net(randn(2))  # which is dropped
        assert net(kept).requires_grad
    finally:
        lua.run("require('python.states').capture = capture")


def test_nothing_of_the_callers_is_overwritten(make):
    net, x, g = make("nn.ReLU(true)"), torch.tensor([-1.0, 2.0], requires_grad=True), torch.ones(2).double()
    y = net(x)
    net(-x)
    y.backward(g)
    assert [x.tolist(), y.tolist(), g.tolist(), x.grad.tolist()] == [[-1, 2], [0, 2], [1, 1], [0, 1]]


def test_nested_inputs_and_outputs(make):
    net = make("""local a, b = nn.Identity()(), nn.Identity()()
        local sum = nn.Linear(2, 2)(nn.CAddTable()(b)):annotate{name = 'mix'}
        return nn.gModule({a, b}, {nn.ConcatTable():add(nn.Tanh()):add(nn.Exp())(sum), nn.Scaled(2)(a)})""")
    assert {name.split(".")[-2:][0] for name, _ in net.named_parameters()} >= {"mix"}

    def call(a, b, c):
        (tanh, _unused), scaled = net((a, [b, c]))
        return tanh, scaled

    assert passes_gradcheck(net, call, randn(2), randn(2), randn(2))
    assert make("nn.SelectTable('b')")({"a": torch.ones(1), "b": torch.zeros(1)}).tolist() == [0]


def test_integers_stay_integers(make):
    net = make("chain(nn.ParallelTable():add(nn.LookupTable(3, 2)):add(nn.Identity()), nn.CMulTable()):float()")
    x = torch.ones(2, 2, requires_grad=True)
    net([torch.tensor([3, 3]), x]).sum().backward()
    assert net[0][0].weight.grad.tolist() == [[0, 0], [0, 0], [2, 2]]
    close(x.grad, net[0][0].weight[2].expand(2, 2))


@pytest.mark.parametrize(
    ("sharing", "count"),
    [
        ("b:share(a, 'weight', 'gradWeight')", 3),
        ("b:share(a, 'weight')", 3),
        ("b.weight, b.gradWeight = a.weight:t(), a.gradWeight:t()", 3),
        ("b.weight = a.weight:t()", 3),
        ("b.bias = a.weight:select(2, 1)", 3),
        ("local all = torch.randn(2, 4) a.weight, b.weight = all:narrow(2, 1, 2), all:narrow(2, 3, 2)", 3),
        ("b = a:clone('weight', 'bias', 'gradWeight', 'gradBias')", 2),
    ],
)
def test_shared_weights_are_one_parameter(make, sharing, count):
    net = make(f"local a, b = nn.Linear(2, 2), nn.Linear(2, 2) {sharing} return chain(a, nn.Tanh(), b)")
    assert len(list(net.parameters())) == count
    assert passes_gradcheck(net, net, randn(2))


def test_two_modules_that_share_a_weight_share_the_parameter(make):
    a = make("nn.Linear(2, 2)")
    b = threpl.LuaModule(a.module.clone("weight", "gradWeight"))
    assert (a.weight is b.weight, a.bias is b.bias) == (True, False)
    both = torch.nn.Sequential(a, b).float().double()
    assert passes_gradcheck(both, both, randn(2))


def test_frozen_layers(make):
    net = make("""local net = chain(nn.Linear(2, 2), nn.Linear(2, 2), nn.Linear(2, 2))
        net:get(1).accGradParameters = function() end
        net:get(2).parameters = function() end
        return net""")
    assert [x.requires_grad for x in net.parameters()] == [False, False, True, True]
    assert [name for name, _ in net.named_buffers()] == ["1.bias", "1.weight"]
    net[2].bias.requires_grad_(False)
    net(randn(2)).sum().backward()
    assert [x.grad is not None for x in net.parameters()] == [False, False, True, False]


def test_it_trains_as_pytorchs_own_layers_do(make):
    net = make("chain(nn.Linear(3, 4), nn.BatchNormalization(4), nn.Tanh(), nn.Linear(4, 1))")
    twin = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.BatchNorm1d(4), torch.nn.Tanh(), torch.nn.Linear(4, 1))
    assert not twin.double().load_state_dict(net.state_dict(), strict=False).unexpected_keys
    a, b = randn(5, 3), randn(6, 3)
    for model in net, twin:
        optimiser = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9, weight_decay=0.1)
        for step in range(3):
            optimiser.zero_grad()
            (model(a).square().mean() - model(b).mean()).backward()
            if step == 1 and model is net:
                flat, _ = net.module.getParameters()
            optimiser.step()
    close(dict(net.state_dict()), {key: twin.state_dict()[key] for key in net.state_dict()})
    close(torch.from_dlpack(flat), torch.nn.utils.parameters_to_vector(twin.parameters()))
    close(net.eval()(a), twin.eval()(a))


def test_a_weight_that_changes_before_the_backward_is_noticed(make):
    net = make("nn.Linear(2, 2)")
    loss = net(randn(2)).sum()
    torch.nn.init.zeros_(net.weight)
    with pytest.raises(RuntimeError, match="inplace operation"):
        loss.backward()


def test_weights_that_pytorch_replaces(make):
    net, x = make("chain(nn.Linear(1, 1))"), torch.ones(1)
    values = {"0.weight": randn(1, 1), "0.bias": randn(1)}
    before = net(x)
    torch.func.functional_call(net, values, x).backward()
    assert [value.grad.item() for value in values.values()] == [1, 1]
    assert (net(x), net[0].weight.grad) == (before, None)
    torch.nn.utils.vector_to_parameters(torch.tensor([2.0, 3.0]).double(), net.parameters())
    assert net(x).item() == 5
    net.load_state_dict({"0.weight": torch.ones(1, 1).double(), "0.bias": torch.ones(1).double()}, assign=True)
    assert net.module.forward(x).item() == 2
    with pytest.raises(ValueError, match=r"0.weight has the sizes \(1, 1\) in Lua"):
        net[0].weight = torch.nn.Parameter(torch.ones(3))


def test_types_follow_from_either_side(make):
    net = make("chain(nn.Linear(2, 2), nn.BatchNormalization(2))")
    weight = net[0].weight
    net(randn(3, 2)).sum().backward()
    assert torch.nn.Sequential(net).float()(randn(3, 2)).dtype is weight.dtype is weight.grad.dtype is torch.float32
    assert (net.module.type(), net[1].running_var.dtype) == ("torch.FloatTensor", torch.float32)
    net.module.double()
    torch.nn.init.ones_(weight)
    assert net.module.get(1).weight.tolist() == [[1, 1], [1, 1]]
    with pytest.raises(TypeError, match=r"cannot compute in torch\.bfloat16"):
        net.bfloat16()


def test_it_follows_layers_that_lua_adds(make):
    net = make("chain(nn.Linear(2, 2))")
    net.module.add(net.module.get(1).clone())
    assert list(net.state_dict()) == ["0.weight", "0.bias", "1.weight", "1.bias"]
    mapping = make("nn.MapTable(nn.Linear(1, 1), false)")
    sum(mapping([randn(1), randn(1)])).backward()
    assert mapping[1].bias.grad.item() == 1


def through_a_file(value):
    torch.save(value, file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()), weights_only=False)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x)), through_a_file])
def test_copies(make, duplicate):
    net, x = make("chain(nn.Scaled(2), nn.BatchNormalization(2))").eval(), randn(3, 2)
    net[1].bias.requires_grad_(False)
    before = net(x)
    optimiser, twin = duplicate((torch.optim.SGD(net.parameters(), 1), net))
    close(twin(x), before)
    twin(x).sum().backward()
    optimiser.step()
    close(net(x), before)
    assert (twin.training, twin[1].bias.requires_grad, torch.equal(twin(x), before)) == (False, False, False)
    close(torch.from_dlpack(twin.module.forward(x)), twin(x))


def test_a_pickle_names_the_class_that_is_missing():
    with threpl.Session() as other:
        data = pickle.dumps(
            threpl.LuaModule(other.run("require 'nn' torch.class('Rare', 'nn.Identity') return Rare()"))
        )
    with pytest.raises(RuntimeError, match="needs the class Rare"):
        pickle.loads(data)


def test_criterions(make):
    nll, x, target = make("nn.CrossEntropyCriterion()"), randn(3, 4), torch.tensor([1, 4, 2])
    loss = 2 * nll(x, target) + nll(x.square(), target) / 3
    expected = 2 * (own := torch.nn.CrossEntropyLoss())(x, target - 1) + own(x.square(), target - 1) / 3
    close((loss, gradients(loss, nll, x)), (expected, gradients(expected, own, x)))
    assert make("nn.ClassNLLCriterion()")(x, target).shape == ()
    both = make("nn.ParallelCriterion():add(nn.MSECriterion(), 0.5):add(nn.ClassNLLCriterion())").float().double()
    assert passes_gradcheck(both, lambda a, b: both([a, b], [torch.ones(2), 2]), randn(2), randn(3))
    with pytest.raises(RuntimeError, match="not for a criterion's target"):
        make("nn.MSECriterion()")(x, x)


def test_time_steps(make):
    net = make("nn.Stepping(2)")

    def sequences(*xs):
        """Each has steps before and after the one whose output is used."""
        outputs = []
        for order in xs, xs[::-1]:
            net.forget()
            outputs.append([net(x) for x in order][1])
        return outputs[0] * outputs[1]

    assert passes_gradcheck(net, sequences, randn(2), randn(2), randn(2))


def test_time_steps_that_cannot_be_gone_back_through(lua, make):
    net = make("nn.Stepping(2)")
    loss = net(randn(2)).sum()
    lua.run("(...):forget()", net.module)
    with pytest.raises(RuntimeError, match="call forget"):
        loss.backward()
    net = make("chain(nn.Tanh(), nn.Stepping(2))")
    with pytest.raises(RuntimeError, match=r"wrap it in nn\.Recursor"):
        net(net(randn(2))).sum().backward()


def test_more_arguments_and_results(lua, make):
    net = make("""local net = nn.Module()
        function net:forward(options, x) return x * options.factor, options end
        function net:backward(options, _, gradOutput) return gradOutput * options.factor end
        return net""")
    x, options = randn(2), lua.eval("setmetatable({factor = 3}, {})")
    y, same = net(options, x)
    assert (gradients(y.sum(), net, x)[0].tolist(), same) == ([3, 3], options)


def test_what_it_refuses(lua, make):
    net = make("local net = nn.Linear(2, 2) net.gradInput = nil return net")
    net(torch.ones(2)).sum().backward()
    with pytest.raises(RuntimeError, match="gives none"):
        net(randn(2)).sum().backward()
    with pytest.raises(RuntimeError, match="no second derivatives"):
        gradients(net(torch.ones(2)).sum(), net, create_graph=True)
    with pytest.raises(threpl.LuaError, match=r"nn\.Linear"):
        net(torch.ones(3))
    for value, kind in (lua.eval("{}"), "Lua table"), ("m.t7", "str"):
        with pytest.raises(TypeError, match=f"not a {kind}"):
            threpl.LuaModule(value)


def test_it_keeps_its_session_open_and_no_longer():
    session = threpl.Session()
    net, gate = threpl.LuaModule(session.require("nn").Linear(2, 2)), weakref.ref(session._host.gate)
    del session
    net(randn(2)).sum().backward()
    del net
    gc.collect()
    assert not gate() or gate().closed


def test_passes_are_freed_without_pythons_collector(make):
    net = make("nn.Linear(2, 2)")
    gc.disable()
    try:
        run = weakref.ref(net(randn(2)).grad_fn.run)
    finally:
        gc.enable()
    assert run() is None


def test_the_manuals_transcript_is_true():
    manual = (Path(__file__).parents[2] / "docs" / "lua-modules.md").read_text(encoding="utf-8")
    test = doctest.DocTestParser().get_doctest(re.search(r"```pycon\n(.*?)```", manual, re.DOTALL)[1], {}, "", None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.python
def test_importing_threpl_does_not_import_pytorch():
    code = "import sys; from threpl import *; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
