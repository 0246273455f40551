"""Layers whose buffers lie on one storage, as after shareGradInput or optnet, or that work in place."""

from pathlib import Path

import pytest

NETWORKS = Path(__file__).with_name("networks.lua")


def test_random_networks_have_the_same_gradients_with_and_without_sharing(lua):
    shared = lua.run(f"""local networks, shared = dofile [[{NETWORKS}]], 0
        for seed = 1, 40 do shared = shared + networks.check(seed) end
        io.write(shared)""")
    assert int(shared) > 40


@pytest.mark.parametrize(
    "layer",
    [
        "nn.Euclidean(4, 2)",
        "nn.WeightedEuclidean(4, 2)",
        "nn.Cosine(4, 2)",
        "nn.PartialLinear(4, 2)",
        "nn.Mean(1)",
        "nn.Sum(2)",
        "nn.Convert()",
        "nn.Convert('bf', 'fb')",
    ],
)
def test_a_gradinput_may_lie_on_the_gradoutput(lua, layer):
    """So it does for two layers of one class in a row, which shareGradInput gives one storage."""
    lua.run(f"""require 'nn'
        local plain, x, storage = {layer}, torch.randn(3, 4), torch.Storage(12)
        local thrifty, gradOutput = plain:clone(), plain:forward(x):clone():normal()
        thrifty.gradInput = torch.Tensor(storage, 1, 0)
        thrifty:forward(x)
        local got = thrifty:backward(x, torch.Tensor(storage, 1, gradOutput:size()):copy(gradOutput))
        assert(got:dist(plain:backward(x, gradOutput)) < 1e-12)
        local _, gradients = thrifty:parameters()
        for i, expected in ipairs(select(2, plain:parameters()) or {{}}) do
           assert(gradients[i]:dist(expected) < 1e-12)
        end""")


def test_indices_may_feed_several_branches(lua):
    lua.run("""require 'nngraph'
        words = torch.LongTensor {1, 2}
        branches = nn.ConcatTable():add(nn.LookupTable(3, 2)):add(nn.LookupTable(3, 2))
        local node = nn.Identity()()
        graph = nn.gModule({node}, {nn.LookupTable(3, 2)(node), nn.LookupTable(3, 2)(node)})""")
    for net in ("branches", "graph"):
        assert lua.show(f"{net}:backward(words, {net}:forward(words))") == "2[0 0]"


def test_a_shorter_input_leaves_no_old_gradients(lua):
    lua.run("""require 'nn'
        net, x = nn.ConcatTable():add(nn.Identity()):add(nn.Identity()), torch.ones(1)
        net:backward({x, x}, net:forward {x, x})""")
    assert lua.show("unpack(net:backward({x}, net:forward {x}))") == "1[2]"


def test_a_recursive_copy_keeps_the_entries_that_the_source_lacks(lua):
    lua.run("require 'nn' copy = nn.utils.recursiveCopy({torch.zeros(2), torch.zeros(1)}, {torch.ones(1)})")
    assert lua.show("unpack(copy)") == "1[1] 1[0]"
