"""The classifier in examples/ learns, and saves a model that runs."""

import re

from helpers import ROOT, th


def test_it_learns_the_spirals(lua, tmp_path):
    done = th(ROOT / "examples/classifier.lua", "-epochs", 10, "-save", "model.t7", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "10/10" in done.stdout
    assert float(re.search(r"test accuracy: ([\d.]+)%", done.stdout)[1]) > 95
    # Halfway out, the first spiral is at an angle of 2 pi / 3 + 3.
    lua.run("require 'nn' scores = torch.load('model.t7'):forward(torch.Tensor{0.186, -0.464})")
    assert lua.show("select(2, scores:max(1))") == "1[1]"
