"""Layers as earlier versions of nn saved them, through both loaders."""

import pytest

import threpl

IMAGE, VOLUME = "2, 4, 4", "2, 3, 3, 3"


@pytest.mark.parametrize(
    ("layer", "ageing", "sizes"),
    [
        (
            "SpatialConvolution(2, 3, 3, 3, 1, 1, 1, 1)",
            "m.padding, m.weight, m.padW, m.padH = 1, m.weight:view(3, 18)",
            IMAGE,
        ),
        ("SpatialConvolutionMM(2, 3, 3, 3)", "m.dW, m.dH, m.padW, m.padH = nil", IMAGE),
        ("SpatialFullConvolution(2, 3, 2, 2)", "m.adjW, m.adjH, m.padW, m.padH = nil", IMAGE),
        ("VolumetricConvolution(2, 3, 2, 2, 2)", "m.dT, m.dW, m.dH, m.padT = nil", VOLUME),
        (
            "VolumetricFullConvolution(2, 3, 2, 2, 2, 1, 1, 1, 1)",
            "m.weight, m.pT, m.padT, m.padW, m.padH, m.adjT, m.adjW, m.adjH = m.weight:transpose(1, 2):contiguous(), 1",
            VOLUME,
        ),
        (
            "SpatialSubSampling(2, 2, 2)",
            "m.weight, m.gradWeight = m.weight:cat(torch.randn(6)):view(2, 2, 2), torch.zeros(2, 2, 2)",
            IMAGE,
        ),
        ("SpatialMaxPooling(2, 2)", "m.padW, m.padH, m.ceil_mode = nil", IMAGE),
        (
            "BatchNormalization(4)",
            "m:evaluate() m.running_std, m.running_var = (m.running_var + m.eps):pow(-0.5)",
            "3, 4",
        ),
        ("HardTanh()", "m.min_val, m.max_val = nil", IMAGE),
        ("Mean(2)", "m.sizeAverage = nil", IMAGE),
        ("Padding(1, 2)", "m.index = nil", IMAGE),
        ("GradientReversal()", "m.lambda = nil", IMAGE),
        ("SpatialAveragePooling(2, 2):float()", "m.output, m.gradInput = nil", IMAGE),
    ],
)
def test_an_old_layer_gives_what_a_new_one_does(lua, layer, ageing, sizes):
    lua.run(f"""require 'nn' new = nn.{layer} new:evaluate() x = torch.randn({sizes}):type(new:type())
        local m = new:clone() {ageing} torch.save('old.t7', m)""")
    threpl.save(upgraded := threpl.load("old.t7"), "python.t7")
    lua.run("""for _, name in ipairs {'old.t7', 'python.t7'} do
           local m = torch.load(name)
           assert(m:forward(x):dist(new:forward(x)) < 1e-6)
           assert(m:backward(x, m.output):dist(new:backward(x, m.output)) < 1e-6)
        end
        torch.save('lua.t7', torch.load('old.t7'))""")
    assert "output" in upgraded
    assert upgraded.fields.keys() == threpl.load("lua.t7").fields.keys()


def test_a_stripped_layer_without_a_type_takes_that_of_the_models_weights(lua):
    lua.run("""require 'nn' local net = nn.Sequential():add(nn.Tanh()):add(nn.Linear(2, 2)):float()
        net:apply(function(m) m.output, m.gradInput, m._type = nil end)
        y = torch.deserialize(torch.serialize(net)):forward(torch.FloatTensor {1, 2})""")
    assert lua.show("y:type()") == "torch.FloatTensor"


def test_a_first_layer_may_still_go_without_a_gradient_and_ones_own_class_without_buffers(lua):
    lua.run("""require 'nn' first = nn.Linear(2, 2) first.gradInput = nil
        local Mine = torch.class('nn.Mine', 'nn.Module') function Mine:__init() end""")
    assert lua.show("first:clone().gradInput, nn.Mine():clone().output") == "nil nil"


def test_the_methods_that_torch7_put_on_a_layer_need_no_trust(lua):
    lua.run("require 'nn' torch.save('a.t7', nn.Sequential():add(nn.Copy()):add(nn.Linear(2, 2)))")
    net = threpl.load("a.t7")
    copy, linear = net.modules
    copy.updateOutput = copy.updateGradInput = threpl.SavedFunction(b"\x1bLJ\x01@/share/lua/5.1/nn/Copy.lua")
    linear.accUpdateGradParameters = threpl.SavedFunction(b"\x1bLJ\x01@/share/lua/5.1/nn/Module.lua")
    threpl.save(net, "a.t7")
    lua.run("net, x = torch.load('a.t7'), torch.ones(2) net:backwardUpdate(x, net:forward(x), 0.1)")
    assert lua.show("net:get(2).shared, net:get(1).output:isSetTo(x)") == "true true"


def test_a_clone_is_what_saving_and_loading_gives(lua):
    lua.run("""require 'nn'
        local net = nn.Sequential():add(nn.Linear(2, 3)):add(nn.Tanh())
        net:getParameters()
        net.notes = {net:get(1), net:get(1).weight:t(), torch.LongStorage {4}, [true] = false, empty = torch.Tensor()}
        net.notes.again, net.notes.plain = net.notes, setmetatable({1}, {__index = {extra = 2}})
        for _, callback in ipairs {false, function() return 1 end} do
           net.callback = callback
           local copy = net:clone()
           local notes, layer = copy.notes, copy:get(1)
           assert(notes[1] == layer and notes.again == notes and notes[true] == false and not notes.plain.extra)
           assert(notes[2]:isSetTo(layer.weight:t()) and notes[3][1] == 4 and not notes.empty:storage())
           assert(layer.bias:storage() == layer.weight:storage() and layer.bias:storageOffset() == 7)
           assert(layer.weight:equal(net:get(1).weight) and layer.weight:storage() ~= net:get(1).weight:storage())
           assert(not callback or copy.callback ~= callback and copy.callback() == 1)
        end""")


def test_the_gradients_of_an_unused_weight_norm_have_their_parameters_sizes(lua):
    lua.run("""require 'nn' m = nn.WeightNorm(nn.Linear(3, 2))
        m.gradG:resize(2) -- as Torch7 has it until the first backward pass
        m = torch.deserialize(torch.serialize(m))""")
    assert lua.show("m.gradG") == "2x1[0 0]"
