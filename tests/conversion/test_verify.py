"""threpl --verify, on ports that are right, ports that were rearranged, and ports with a mistake."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import th

from threpl.checkpoints import commands
from threpl.embedding.verifying.command import verify

LAYERS = Path(__file__).parents[1] / "embedding"
NET = """local norm = nn.BatchNormalization(4) norm.running_mean:normal()
    return chain(nn.Linear(3, 4), norm, nn.Dropout(), nn.LeakyReLU(0.2, true),
        nn.ConcatTable():add(chain(nn.Linear(4, 4), nn.Tanh())):add(nn.Identity()),
        nn.CAddTable(), nn.SoftMax()):float()"""
# It has other names, another nesting, functions for modules, and a weight that is transposed.
BY_HAND = """
import threpl, torch
from torch import nn

class Dense(nn.Module):
    def __init__(self, saved):
        super().__init__()
        self.w, self.b = nn.Parameter(saved.weight.t().clone()), nn.Parameter(saved.bias)

    def forward(self, x):
        return x @ self.w + self.b

class Net(nn.Module):
    def __init__(self, saved):
        super().__init__()
        self.stem = nn.Sequential(nn.Flatten(), Dense(saved.get(0)), nn.BatchNorm1d(4))
        self.stem[2].weight.data, self.stem[2].running_mean = saved.get(1).weight, saved.get(1).running_mean
        self.mix = Dense(saved.get(4).get(0).get(0))

    def forward(self, x):
        x = nn.functional.leaky_relu(self.stem(x), 0.2)
        return (self.mix(x).tanh() + x).softmax(1)

def load():
    return Net(threpl.load_lua("m.t7"))
"""


def report(*inputs, libraries=(), part=None):
    verdict = verify("m.t7", "m.py", inputs or ["2x3"], libraries, part)
    return verdict.agrees, "\n".join(verdict.lines)


def converted(save, code, old="", new=""):
    save(code)
    assert commands.convert("m.t7", "m.py") == 0
    edit(old, new)


def edit(old, new):
    source = Path("m.py").read_text()
    assert old in source
    Path("m.py").write_text(source.replace(old, new, 1))


def test_the_command(save):
    converted(save, NET, "0.2", "0.3")
    done = th("--verify", "m.t7", "m.py", "--input", "2x3")
    assert (done.returncode, done.stderr) == (1, "")
    assert re.fullmatch(
        r"The first layer that differs is 3 \(nn.LeakyReLU\) in Lua, and 3 \(LeakyReLU\) in m.py.\n"
        r"Its output differs by up to 0\.\d+, where Lua's largest is [\d.]+\.\nBefore it, 3 of 3 layers agree.\n",
        done.stdout,
    )
    done = th("--verify", "m.t7", "m.py")
    assert (done.returncode, "as in --input 2x3x224x224" in done.stderr) == (2, True)


def test_a_port_that_is_right(save):
    converted(save, NET)
    agrees, text = report()
    assert (agrees, "Cannot" in text) == (True, False)
    assert "the input and of 6 weights agree" in text
    assert text.endswith("at 9 of 9 layers and as a whole.")


@pytest.mark.parametrize(
    ("old", "new", "layer", "what"),
    [
        ("BatchNorm1d(4", "BatchNorm1d(4, eps=1e-3", "1 (nn.BatchNormalization)", "Its output differs"),
        ("nn.Tanh()", "nn.Sigmoid()", "4.0.1 (nn.Tanh) in Lua, and 4.0.1 (Sigmoid)", "Before it, 5 of 5"),
        ("nn.Dropout(0.5)", "nn.Hardtanh(0, 0.1)", "2 (nn.Dropout)", "Its output differs"),
        ("nn.Tanh()", "nn.Sequential(nn.Flatten(0), nn.Tanh(), nn.Unflatten(0, (2, 4)))", None, ""),
        ("nn.Linear(4, 4)", "nn.Linear(4, 4).requires_grad_(False)", "4.0.0 (nn.Linear)", "frozen only in the port"),
        ("nn.Tanh()", "nn.AvgPool1d(2)", "4.0.1 (nn.Tanh)", "has the sizes 2x2, where Lua's has 2x4"),
    ],
)
def test_edits_of_a_converted_model(save, old, new, layer, what):
    converted(save, NET, old, new)
    agrees, text = report()
    assert agrees == (layer is None)
    assert agrees or f"The first layer that differs is {layer}" in text
    assert what in text


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "",
            "",
            [
                "Cannot pair these layers",
                "output: 4.0.1 (nn.Tanh), 5 (nn.CAddTable).",
                "6 weights agree",
                "as a whole.",
            ],
        ),
        ("BatchNorm1d(4", "BatchNorm1d(4, 0.1", ["1 (nn.BatchNormalization) in Lua, and stem.2 (BatchNorm1d)"]),
        ("+ self.b", "- self.b", ["0 (nn.Linear) in Lua, and stem.1 (Dense)"]),
        (".tanh()", ".sin()", ["the whole model (nn.Sequential)", "do not meet again from 4.0.1 (nn.Tanh) on"]),
        ("x @ self.w", "x.detach() @ self.w", ["4.0.0 (nn.Linear) in Lua, and mix (Dense)", "gradient of its input"]),
        ("+ self.b", "+ 2 * self.b - self.b.detach()", ["gradient of its bias (mix.b in the port) differs"]),
        ("x @ self.w", "x @ self.w.t()", ["The port fails in stem.1 (Dense): m.py:11: RuntimeError"]),
    ],
)
def test_a_port_by_hand(save, old, new, expected):
    save(NET)
    Path("m.py").write_text(BY_HAND)
    edit(old, new)
    agrees, text = report()
    assert (agrees, [part for part in expected if part not in text]) == (not old, [])


@pytest.mark.parametrize("second", ["self.b", "self.b * 2 - self.b.detach()"])
def test_a_weight_in_pieces(save, second):
    save("return nn.Linear(3, 2, false)")
    Path("m.py").write_text(f"""import threpl, torch
class load(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b = map(torch.nn.Parameter, threpl.load_lua("m.t7").weight)
    def forward(self, x):
        return torch.stack([x @ self.a, x @ ({second})], 1)""")
    agrees, text = report()
    assert (agrees, "Cannot" in text, "its weight (a, b in the port)" in text) == (
        second == "self.b",
        False,
        not agrees,
    )


def test_a_difference_that_later_layers_hide(save):
    converted(save, "return chain(nn.Threshold(100, 0), nn.SoftMax())", "100, 0", "100, 1")
    agrees, text = report()
    assert (agrees, "0 (nn.Threshold)" in text, "later layers hide" in text) == (False, True, True)


def test_tables_of_inputs_and_files_of_indices(save):
    converted(save, "return chain(nn.ParallelTable():add(nn.LookupTable(5, 3)):add(nn.Identity()), nn.CMulTable())")
    np.save("words.npy", np.array([5, 1], np.int32))
    assert report("words.npy", "2x3")[0]
    with pytest.raises(ValueError, match="Lua cannot run it on this input"):
        report("2", "2x3")


def test_several_models_and_a_criterion(save):
    converted(save, "return {nets = {nn.Tanh(), nn.Sigmoid()}, loss = nn.MSECriterion()}", "nn.Sigmoid", "nn.Tanh")
    assert [report(part=name)[0] for name in ("nets.0", "nets.1")] == [True, False]
    assert report("2x3", "2x3", part="loss")[0]
    with pytest.raises(ValueError, match=r"name one with --part: nets\.0, nets\.1"):
        report()


def test_a_custom_class(save, maker, monkeypatch):
    maker.session.run_file(str(LAYERS / "layers.lua"))
    save("return chain(nn.Scaled(3), nn.Tanh())")
    assert commands.convert("m.t7", "m.py", keeps_going=True) == 0
    with pytest.raises(ValueError, match=r"nn\.Scaled.*with -l"):
        report()
    monkeypatch.setenv("LUA_PATH", f"{LAYERS}/?.lua")
    assert re.match(r"The port fails in 0 \(Todo\w+\): m.py:\d+: NotImplementedError", report(libraries=["layers"])[1])
    edit("raise NotImplementedError", "return x * self.gain  #")
    assert report(libraries=["layers"])[0]


def test_a_port_that_is_tied_to_float32(save):
    save("return nn.Identity():float()")
    Path("m.py").write_text(
        "import torch\nclass Port(torch.nn.Module):\n  def forward(self, x): return x @ torch.eye(3)\nload = Port"
    )
    agrees, text = report()
    assert (agrees, text.startswith("Compared in float32")) == (True, True)


@pytest.mark.parametrize(
    ("source", "problem"), [("", r"needs a function load\(\)"), ("\n1 / 0", "m.py:2: ZeroDivision")]
)
def test_a_file_that_is_no_port(save, source, problem):
    save("return nn.Tanh()")
    Path("m.py").write_text(source)
    with pytest.raises(ValueError, match=problem):
        report()
