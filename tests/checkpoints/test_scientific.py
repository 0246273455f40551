"""`.mat` and `.h5` files, and a graph's wiring."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.io import loadmat, savemat

import threpl


@pytest.mark.parametrize(("suffix", "name"), [("mat", "layer_0_weight"), ("h5", "0.weight")])
def test_there_and_back(command, lua, suffix, name):
    lua.run("require 'nn' torch.save('m.t7', nn.Sequential():add(nn.SpatialConvolution(2, 3, 4, 5)):float())")
    command("m.t7", f"m.{suffix}")
    assert f"{name}: float32 3x2x5x4" in command(f"m.{suffix}")
    command(f"m.{suffix}", "back.t7")
    assert np.array_equal(threpl.load("back.t7")[name].numpy(), threpl.load("m.t7").modules[0].weight.numpy())
    Path("cut").write_bytes(Path(f"m.{suffix}").read_bytes()[:-100])
    assert "damaged" in command("cut", "cut.npz", status=1)


def test_structs_cells_and_groups_become_paths(command):
    savemat("a.mat", {"net": {"w": np.eye(2), "title": "text"}, "parts": np.array([np.ones(2), 3j], object)})
    assert "do not hold numbers: net.title" in command("a.mat", "a.h5")
    with h5py.File("a.h5", "a") as file:
        assert (sorted(file), file["parts.1"][0, 0]) == (["net.w", "parts.0", "parts.1"], 3j)
        file["train/labels"] = [1, 2]
        file.create_dataset("elsewhere", (4,), "u1", external="a.mat")
    assert "lie in other files: elsewhere" in command("a.h5", "b.mat")
    assert loadmat("b.mat")["train_labels"].tolist() == [[1], [2]]


def test_inspect_shows_what_feeds_each_node(command, lua):
    lua.run("""require 'nngraph' local x = nn.Identity()() local a, b = nn.SplitTable(1)(x):split(2)
        torch.save('g.t7', nn.gModule({x}, {nn.CSubTable(){b, a}:annotate{name = 'gap'}, x}))""")
    wiring = [line.partition("  <- ")[2] for line in command("g.t7").splitlines()[2:6]]
    assert wiring == ["input", "0", "1[1], 1[0]", "gap, 0"]


def test_a_placed_layer_no_longer_asks_for_a_gpu(command, lua):
    lua.run("require 'nn' local net = nn.GPU(nn.Tanh(), 1) net._type = 'torch.CudaTensor' torch.save('g.t7', net)")
    command("g.t7", "c.t7")
    assert b"Cuda" not in Path("c.t7").read_bytes()


def test_links_in_an_hdf5_file(command):
    with h5py.File("a.h5", "w") as file:
        file["g/x"] = [1, 2]
        file["hard"], file["soft"], file["g/loop"] = file["g/x"], h5py.SoftLink("/g/x"), file["g"]
        file["far"] = h5py.ExternalLink("other.h5", "/")
    report = command("a.h5", "a.npz")
    arrays = {name: x.tolist() for name, x in np.load("a.npz").items()}
    assert arrays == {"g.x": [1, 2], "hard": [1, 2], "soft": [1, 2]}
    assert "lie in other files: far" in report
    assert "further names of a group: g.loop" in report
