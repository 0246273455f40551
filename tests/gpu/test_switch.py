"""Choosing the device, and what exists without one."""

import pytest
from helpers import Lua, th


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


def test_a_script_that_asks_for_no_gpu_never_imports_pytorch():
    code = "require 'nn' nn.Tanh():forward(torch.ones(1)) print(require('python').import('sys').modules.get('torch'))"
    assert th("-e", code, env={"THREPL_DEVICE": ""}).stdout.split() == ["nil"]
    assert th("--cpu-as-gpu", "-e", f"require 'cudnn' torch.ones(1):cuda():add(1) {code}").stdout.split() == ["nil"]


@pytest.mark.parametrize(
    ("arguments", "environment", "words"),
    [
        (["--device", "gpu0"], {}, "'gpu0' is not a device"),
        (["--device", "cpu", "--cpu-as-gpu"], {}, "not both"),
        ([], {"THREPL_GPU_COUNT": "many"}, "THREPL_GPU_COUNT is 'many'"),
    ],
)
def test_a_bad_choice_stops_before_the_script(arguments, environment, words):
    done = th(*arguments, "-e", "print(1)", env=environment)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_a_device_that_is_missing_is_reported_though_the_script_catches_it():
    pytest.importorskip("torch")
    done = th("--device", "cuda:99", "-e", "print((pcall(require, 'cunn')))")
    assert done.stdout.split() == ["false"]
    assert "cuda" in done.stderr


def test_the_flag_wins_over_the_environment():
    done = th("--device", "none", "-e", "require 'cutorch'", env={"THREPL_CPU_AS_GPU": "1"})
    assert "hidden by --device none" in done.stderr


def test_a_script_can_be_told_of_more_gpus():
    code = "require 'cutorch' cutorch.setDevice(4) print(cutorch.getDeviceCount())"
    assert th("--cpu-as-gpu", "-e", code, env={"THREPL_GPU_COUNT": "4"}).stdout.split() == ["4"]


def test_a_projects_own_stand_in_is_found_when_there_is_no_device(lua, tmp_path):
    (tmp_path / "cunn.lua").write_text("return 'mine'")
    assert lua.show("require 'cunn'") == "mine"
