"""Cuda tensors in files, in messages to workers, and in Python."""

from pathlib import Path

import pytest
from helpers import Lua

import threpl

RELEASED = Path(__file__).parent.parent / "released" / "data"


def test_tensors_are_saved_as_cutorch_saves_them(gpu):
    gpu.run("x = torch.FloatTensor{{1, 2}, {3, 4}}")
    host, device = (gpu.run(f"io.write(torch.serialize({value}, 'ascii'))") for value in ("x", "x:cuda()"))
    names = host.replace("17\ntorch.FloatTensor", "16\ntorch.CudaTensor")
    assert device == names.replace("18\ntorch.FloatStorage", "17\ntorch.CudaStorage")


def test_they_load_on_the_device_with_their_sharing_or_else_on_the_host(gpu, lua):
    gpu.run("""local net = nn.Sequential():add(cudnn.SpatialConvolution(1, 1, 1, 1)):cuda()
        torch.save('a.t7', {net = net, flat = net:getParameters(), classes = torch.CudaLongTensor{2}})""")
    report = "f.net:type(), torch.type(f.net:get(1)), f.classes:type(), f.flat:fill(3) and f.net:get(1).bias"
    for session in gpu, lua:
        session.run("f = torch.load('a.t7')")
    assert gpu.show(report) == "torch.CudaTensor cudnn.SpatialConvolution torch.CudaLongTensor 1[3]"
    assert lua.show(report) == "torch.FloatTensor nn.SpatialConvolution torch.LongTensor 1[3]"


def test_a_run_that_0_2_checkpointed_resumes_under_its_flag(monkeypatch):
    monkeypatch.setenv("THREPL_CPU_AS_GPU", "1")
    session = Lua()
    session.run(f"""require 'cudnn' require 'optim'
        local saved = torch.load([[{RELEASED / "cpu_as_gpu_run.t7"}]])
        cutorch.setRNGState(saved.random)
        for _, model in ipairs{{saved.model:clone(), saved.model:clone():cuda()}} do
            local state, loss = torch.deserialize(torch.serialize(saved.state)), nn.CrossEntropyCriterion():cuda()
            local x, y, w, g = saved.x:cuda(), saved.y:cuda(), model:getParameters()
            optim.adam(function()
                g:zero()
                local value = loss:forward(model:forward(x), y)
                model:backward(x, loss:backward(model.output, y))
                return value, g
            end, w, state)
            assert(w:float():dist(saved.nextWeights) < 1e-5)
        end""")


@pytest.mark.parametrize(("way", "after"), [("serialize", "1[1]"), ("sharedserialize", "1[2]")])
def test_workers_compute_on_them(gpu, device, way, after):
    if device == "pretend":
        pytest.skip("its rules hold only on the thread that set them")
    gpu.run(f"""local threads = require 'threads'
        threads.Threads.serialization('threads.{way}')
        local pool, mine = threads.Threads(1, function() require 'cutorch' end), torch.CudaTensor{{1}}
        pool:addjob(function() return mine:add(1) * 2 end, function(made) y = made end)
        pool:terminate()
        x = mine""")
    assert gpu.show("x, y, y:type()") == f"{after} 1[4] torch.CudaTensor"


def test_python_shares_their_memory(device):
    lua = threpl.Session()
    x = lua.run("require 'cutorch' x = torch.CudaTensor{1, 2} return x")
    assert type(x).__module__.partition(".")[0] == ("threpl" if device == "cpu-as-gpu" else "torch")
    x.mul_(3)
    assert lua.eval("x:sum()") == 9
    if device not in ("cpu-as-gpu", "pretend", "cpu"):  # whose tensors are the host's
        assert lua.eval("torch.type(...), (...):fill(1):sum()", x[1:]) == ("torch.CudaTensor", 1)
        assert lua.eval("x:sum()") == 4
