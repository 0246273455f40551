"""The comparison with the host that `--check-device` runs, and that it leaves nothing out."""

import re
from pathlib import Path

import pytest
from helpers import ROOT, Lua, th

from threpl.bridge.operations import TABLE
from threpl.bridge.signatures import NAME

CHECK = ROOT / "threpl/lua/torch7/trepl/check"
PARTS = ["operations", "layers", "behaviours"]


def faults(session, part):
    code = f"local count, faults = require('trepl.check').part('{part}') assert(count > 30)"
    return session.run(f"{code} io.write(table.concat(faults, '\\n'))")


@pytest.mark.parametrize("part", PARTS)
def test_the_device_agrees_with_the_host(gpu, part):
    assert faults(gpu, part) == ""


@pytest.mark.luajit
@pytest.mark.parametrize("part", PARTS)
def test_nothing_on_the_float_path_needs_doubles(part, monkeypatch):
    pytest.importorskip("torch")
    from gpu import pretend

    monkeypatch.setenv("THREPL_DEVICE", pretend.NAME)
    with pretend.PretendDevice(has_doubles=False):
        session = Lua()
        session.run("require 'cudnn'")
        assert faults(session, part) == ""


def test_a_wrong_kernel_is_found(monkeypatch):
    monkeypatch.setenv("THREPL_CPU_AS_GPU", "1")
    session = Lua()
    session.run("require 'cudnn' torch.CudaTensor.tanh = torch.CudaTensor.sigmoid")
    assert "Tanh() on R(3, 4)\n      output is off by" in faults(session, "layers")


@pytest.mark.python
def test_every_operation_has_a_case():
    words = set(re.findall(r"[:.](\w+)[({]", "".join(path.read_text() for path in CHECK.glob("*.lua"))))
    of_the_hosts_stream = {"seed", "initialSeed", "setRNGState"}
    assert {op.name for op in TABLE["Tensor"].values() if op.syntax == NAME} - words == of_the_hosts_stream


@pytest.mark.python
def test_every_layer_has_a_case():
    words = set(re.findall(r"(\w+)\(", "".join(path.read_text() for path in CHECK.glob("*.lua"))))
    classes = {path.stem for path in (ROOT / "threpl/lua/torch7/nn").glob("[A-Z]*.lua")}
    bases_and_tools = "Module Container Criterion Jacobian SparseJacobian StochasticGradient THNN PrintSize Profile"
    assert classes - words == {
        *bases_and_tools.split(),
        "SpatialMaxUnpooling",
        "VolumetricMaxUnpooling",
    }  # see `unpooled`


@pytest.mark.luajit
def test_the_command_prints_a_report():
    done = th("--cpu-as-gpu", "--check-device")
    assert done.returncode == 0
    assert re.search(r"System: .*\nDevice: CPU .*\noperations: (\d+) of \1 agree\n(.*\n)+No faults", done.stdout)


def test_with_no_device_the_command_says_why():
    done = th("--check-device")
    assert done.returncode == 1
    assert "hidden by --device none" in done.stderr


@pytest.mark.parametrize("case", sorted(Path(__file__).with_name("cases").glob("*.lua")), ids=lambda case: case.stem)
def test_a_case_that_follows_cutorch(gpu, case):
    assert gpu.run(case.read_text()) == case.with_suffix(".out").read_text()
