"""What exists with --cpu-as-gpu and without it."""

import pytest
from helpers import Lua


@pytest.mark.parametrize("value", ["", "0"])
def test_scripts_that_look_for_a_gpu_find_none(monkeypatch, value):
    monkeypatch.setenv("THREPL_CPU_AS_GPU", value)
    found = "(pcall(require, 'cutorch')), (pcall(require, 'cunn')), (pcall(require, 'cudnn')), xlua.installed('cunn')"
    assert Lua().show(f"{found}, torch.CudaTensor, torch.Tensor().cuda, cutorch") == "false " * 4 + "nil nil nil"


@pytest.mark.parametrize(
    "code",
    [
        "require 'cunn'",
        "require 'cudnn'",
        "torch.zeros(1):cuda()",
        "torch.CudaTensor(3)",
        "torch.CudaLongTensor(3)",
        "torch.zeros(1):type('torch.CudaTensor')",
        "torch.setdefaulttensortype('torch.CudaTensor')",
        "cutorch.setDevice(1)",
        "require 'nn' nn.Tanh():cuda()",
        "require 'nn' nn.MSECriterion():cuda()",
        "require 'nn' nn.DataParallelTable(1)",
    ],
)
def test_an_unguarded_use_names_the_flag(lua, code):
    assert "--cpu-as-gpu" in lua.error(code)


def test_the_packages_set_their_globals_when_required(monkeypatch):
    monkeypatch.setenv("THREPL_CPU_AS_GPU", "1")
    lua = Lua()
    assert "require 'cutorch' first" in lua.error("torch.zeros(1):cuda()")
    assert lua.show("require 'cutorch' == cutorch, rawget(_G, 'nn')") == "true nil"
    assert lua.show("require 'cunn', type(nn), cunn, cudnn") == "true table nil nil"
    assert lua.show("require 'cudnn' == cudnn, cudnn.version >= 4000") == "true true"
