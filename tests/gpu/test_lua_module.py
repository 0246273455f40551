"""threpl.LuaModule and load_lua on Cuda tensors."""

import copy
import os
import subprocess
import sys

import pytest

import threpl

torch = pytest.importorskip("torch")

NET = """require 'nn' torch.manualSeed(1)
    return nn.Sequential():add(nn.LookupTable(5, 16)):add(nn.View(-1, 2, 4, 4)):add(nn.SpatialConvolution(2, 3, 2, 2))
        :add(nn.SpatialBatchNormalization(3)):add(nn.Tanh()):add(nn.SpatialMaxPooling(2, 2, 1, 1))
        :add(nn.View(-1, 12)):add(nn.Linear(12, 2)):float()"""
WORDS, CLASSES = torch.tensor([[1, 2], [5, 3], [4, 4]]), torch.tensor([1, 2, 2])


def close(found, expected):
    on_host = [[x.detach().to("cpu") for x in tensors] for tensors in (found, expected)]
    torch.testing.assert_close(*on_host, rtol=1e-4, atol=1e-4)


@pytest.fixture
def session(device):
    with threpl.Session() as lua:
        yield lua


@pytest.fixture
def real(device):
    if device in ("cpu-as-gpu", "pretend", "cpu"):
        pytest.skip("PyTorch has only one device here")
    return device


def moved(lua, module, device):
    """PyTorch cannot name the stand-ins for a GPU, so Lua moves a module to those."""
    if device not in ("cpu-as-gpu", "pretend", "cpu"):
        return module.to(device)
    lua.require("cunn")
    module.module.cuda()
    return module


def gradients(net, criterion):
    loss = criterion(net(WORDS), CLASSES) + criterion(net(WORDS.flip(0)[:2]), CLASSES[:2])
    # `loss.backward()` would suspend the rules of the pretend device.
    found = torch.autograd.graph._engine_run_backward(
        (loss,), (torch.ones_like(loss),), False, False, tuple(net.parameters()), False, accumulate_grad=False
    )
    return [loss, *found, *net.buffers()]


def test_it_computes_as_on_the_host(session, device):
    net, criterion = threpl.LuaModule(session.run(NET)), threpl.LuaModule(session.eval("nn.CrossEntropyCriterion()"))
    expected, weight = gradients(copy.deepcopy(net), criterion.float()), net[0].weight
    found = gradients(moved(session, net, device), moved(session, criterion, device))
    assert (net.module.type(), net[0].weight is weight) == ("torch.CudaTensor", True)
    close(found, expected)
    torch.nn.init.constant_(weight, 2)
    assert session.eval("(...):get(1).weight:sum()", net.module) == 160


def test_to_moves_it_there_and_back(session, real):
    net = threpl.LuaModule(session.run(NET))
    expected = [net.eval()(WORDS)]
    optimiser = torch.optim.SGD(net.parameters(), 0.1)
    net.to(real)
    assert {x.device.type for x in net.state_dict().values()} == {torch.device(real).type}
    close([net(WORDS.to(real))], expected)
    close([copy.deepcopy(net)(WORDS)], expected)
    with torch.inference_mode(), torch.autocast(torch.device(real).type):
        close([net(WORDS[:1].to(real))], [expected[0][:1]])
    net(WORDS).sum().backward()
    optimiser.step()
    expected = [net(WORDS)]
    assert net.cpu().module.type() == "torch.FloatTensor"
    close([net(WORDS)], expected)


def test_to_opens_the_device(real):
    code = f"""import threpl, torch
net = threpl.LuaModule(threpl.Session().require('nn').Linear(2, 2)).float().to('{real}')
x = torch.ones(2, device='{real}', requires_grad=True)
net(x).sum().backward()
print(net.module.type(), torch.allclose(x.grad, net.weight.sum(0)))"""
    environment = {name: value for name, value in os.environ.items() if name != "THREPL_DEVICE"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"torch.CudaTensor True\n"


def test_load_lua_moves_there_and_back(session, real, tmp_path):
    session["torch"].save(tmp_path / "m.t7", session.run(NET))
    results = []
    for move in "float", "cuda":
        net = getattr(threpl.load_lua(tmp_path / "m.t7"), move)()
        net.zeroGradParameters()
        y = net.forward(words := WORDS.to(net.get(0).weight.device))
        net.backward(words, y)
        results.append([y, net.get(2).output, *net.parameters()[1]])
    assert net.type() == "torch.cuda.FloatTensor"
    close(*results)
    net.get(7).bias = net.get(7).bias + 1
    close([net.forward(words), net.float().forward(WORDS)], [y + 1, y + 1])
