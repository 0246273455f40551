"""What every module can do: parameters, sharing, copies, types, state and subclassing."""

import pytest
from helpers import ROOT

NET = "net = nn.Sequential():add(nn.Linear(2, 3)):add(nn.Tanh()):add(nn.Linear(3, 1)) x = torch.randn(4, 2) "


@pytest.fixture
def nn(lua):
    lua.run("require 'nn' torch.manualSeed(1)")
    return lua


def test_classes_load_on_first_use(nn):
    assert nn.show("package.loaded['nn.Linear'], nn.NoSuchLayer") == "nil nil"
    assert nn.show("torch.type(nn.Linear(1, 1)), package.loaded['nn.Tanh']") == "nn.Linear nil"


def test_loading_uses_up_the_four_draws_that_it_does_in_torch7(lua):
    lua.run("torch.manualSeed(1) torch.rand(4) fifth = torch.random() torch.manualSeed(1) require 'nn'")
    assert lua.show("torch.random() == fifth") == "true"


def test_no_two_files_differ_only_in_case():
    names = [path.name.lower() for path in (ROOT / "threpl/lua/torch7/nn").iterdir()]
    assert len(set(names)) == len(names)


def test_every_class_file_defines_its_name(nn):
    nn.run("""
        local names = {}
        for name in pairs(getmetatable(nn).__deferred) do names[#names + 1] = name end
        assert(#names > 100)
        for _, name in ipairs(names) do assert(nn[name], name) end""")


def test_a_script_may_bring_its_own_version_of_a_class(nn):
    nn.run("local C = torch.class('nn.ELU', 'nn.Module') function C:updateOutput() return 7 end")
    assert nn.show("nn.ELU():forward()") == "7"


def test_flat_parameters_view_the_same_tensor_objects(nn):
    nn.run(NET + "w = net:get(1).weight before = w:clone() p, g = net:getParameters()")
    assert nn.show("p:size(1), g:size(1), rawequal(w, net:get(1).weight), w:equal(before)") == "13 13 true true"
    nn.run("p:range(1, 13)")
    assert nn.show("w, net:get(3).bias") == "3x2[1 2 3 4 5 6] 1[13]"


def test_flatten_drops_unused_storage_and_keeps_overlaps(nn):
    nn.run("s = torch.range(1, 10) a, b, c = s:narrow(1, 7, 2), s:narrow(1, 2, 3), s:narrow(1, 3, 3)")
    assert nn.show("nn.Module.flatten{a, b, c}, a, b, c") == "6[2 3 4 5 7 8] 2[7 8] 3[2 3 4] 3[3 4 5]"
    assert nn.show("b:zero() and c") == "3[0 0 5]"


def test_flatten_takes_columns_only_if_they_fill_their_matrix(nn):
    nn.run("m = torch.range(1, 6):view(3, 2)")
    assert "not compact" in nn.error("nn.Module.flatten{m:select(2, 1)}")
    assert nn.show("nn.Module.flatten{m:select(2, 2), m:select(2, 1)}") == "6[1 2 3 4 5 6]"


def test_a_refused_get_parameters_moves_nothing(nn):
    nn.run("a = nn.Linear(2, 2) view = a.weight:view(-1) net = nn.Sequential():add(a):add(a:clone('weight'))")
    assert "sharing parameters and gradParameters" in nn.error("net:getParameters()")
    assert nn.show("view:fill(3) and a.weight") == "2x2[3 3 3 3]"
    assert "of one type" in nn.error("nn.Sequential():add(a):add(a:clone():float()):getParameters()")


def test_clone_shares_only_the_named_fields(nn):
    nn.run(NET + "net:getParameters():fill(0)")
    nn.run("twin = net:clone('weight') net:get(1).weight:fill(2) net:get(1).bias:fill(2)")
    assert nn.show("twin:get(1).weight:sum(), twin:get(1).bias:sum()") == "12 0"
    assert nn.show("net:clone():get(1).weight:sum()") == "12"


def test_clone_keeps_the_weights_of_a_module_that_share_cannot_reach(nn):
    nn.run("outer = nn.Module() outer.inner = nn.Linear(2, 2)")
    assert nn.show("outer:clone('weight').inner.weight:equal(outer.inner.weight)") == "true"


def test_type_keeps_sharing_across_modules(nn):
    nn.run("a = nn.Linear(2, 2) b = a:clone('weight') nn.Sequential():add(a):add(b):float() a.weight:fill(1)")
    assert nn.show("b:type(), b.weight:type(), b.weight:sum()") == "torch.FloatTensor torch.FloatTensor 4"


@pytest.mark.parametrize(("call", "words"), [("cuda()", "CPU option"), ("type('float')", "expected a tensor type")])
def test_an_impossible_type_changes_nothing(nn, call, words):
    assert words in nn.error(f"{NET} net:{call}")
    assert nn.show("net:type(), net:forward(x):size(1)") == "torch.DoubleTensor 4"


@pytest.mark.parametrize("layer", ["Identity()", "L1Penalty(1)", "ReLU(true)", "View(2)", "Sequential()", "Copy()"])
def test_clear_state_spares_the_callers_tensors(nn, layer):
    nn.run(f"m, x = nn.{layer}, torch.ones(2) m:backward(x, m:forward(x)) m:clearState()")
    assert nn.show("x, m.output") == "2[1 1] []"


def test_direct_updates_equal_a_step_along_the_gradient(nn):
    nn.run("""
        for _, m in ipairs {nn.Linear(3, 2), nn.CMul(3), nn.Add(3), nn.PReLU(), nn.Euclidean(3, 2), nn.Cosine(3, 2),
                            nn.WeightNorm(nn.Linear(3, 2)), nn.Bottle(nn.Linear(3, 2)), nn.LookupTable(2, 2),
                            nn.Concat(2):add(nn.Linear(3, 2))} do
           local x = torch.isTypeOf(m, 'nn.LookupTable') and torch.Tensor{2, 2} or torch.randn(4, 3)
           local twin, g = m:clone(), m:forward(x):clone():normal()
           m:backwardUpdate(x, g, 0.1)
           twin:forward(x) twin:backward(x, g) twin:updateParameters(0.1)
           assert(m:getParameters():dist((twin:getParameters())) < 1e-12, torch.type(m))
        end""")


def test_a_failed_direct_update_leaves_the_gradients_apart(nn):
    nn.error("m = nn.Linear(2, 2) m:accUpdateGradParameters(torch.ones(2), torch.ones(5), 1)")
    assert nn.show("rawequal(m.weight, m.gradWeight)") == "false"


def test_containers_call_methods_set_on_one_instance(nn):
    nn.run(NET + "net:get(1).accGradParameters = function() end net:backward(x, net:forward(x))")
    assert nn.show("net:get(1).gradWeight:norm(), net:get(3).gradWeight:norm() > 0") == "0 true"


def test_a_first_layer_may_skip_its_gradient(nn):
    nn.run("""
        a, x = nn.Linear(2, 1), torch.ones(2) a.gradInput = nil
        net = nn.ConcatTable():add(a):add(nn.Identity()) net:forward(x)""")
    assert nn.show("net:backward(x, {torch.ones(1), x * 3}), a.gradWeight") == "2[3 3] 1x2[1 1]"


def test_a_subclass_may_extend_read(nn):
    nn.run("""
        local Old, parent = torch.class('nn.Old', 'nn.Linear')
        function Old:read(file, version) parent.read(self, file) self.seen = version end""")
    assert nn.show("nn.Old(2, 3):clone().seen, nn.Old(2, 3):clone()") == "1 nn.Old(2 -> 3)"


def test_replace_reaches_nested_modules(nn):
    nn.run("""
        net = nn.Sequential():add(nn.MapTable(nn.Tanh())):add(nn.CAddTable())
        net:replace(function(m) return torch.type(m) == 'nn.Tanh' and nn.Square() or m end)""")
    assert nn.show("net:forward{torch.Tensor{2}, torch.Tensor{3}}") == "1[13]"
    assert "must return a module" in nn.error("net:replace(function() end)")


def test_jacobian_tells_right_gradients_from_wrong(nn):
    nn.run("""
        J, m, x = nn.Jacobian, nn.Linear(3, 2), torch.zeros(2, 3)
        assert(J.testJacobian(m, x) < 1e-8 and J.testJacobianParameters(m, x, m.weight, m.gradWeight) < 1e-8)
        assert(J.testJacobianUpdateParameters(m, x, m.bias) < 1e-8 and math.max(J.testIO(m, x)) == 0)
        for name, gap in pairs(J.testAllUpdate(m, x, 'weight', 'gradWeight')) do assert(gap < 1e-12, name) end
        function m:updateGradInput(input) return input * 0 end""")
    assert nn.show("J.testJacobian(m, x) > 0.01") == "true"


def test_stochastic_gradient_fits_a_line(nn):
    output = nn.run("""
        local data = {size = function() return 5 end}
        for i = 1, 5 do data[i] = {torch.Tensor{i - 3}, torch.Tensor{2 * (i - 3) + 1}} end
        m = nn.Linear(1, 1)
        local trainer = nn.StochasticGradient(m, nn.MSECriterion())
        trainer.learningRate, trainer.maxIteration = 0.1, 20
        trainer:train(data)""")
    assert output.count("current error") == 20
    assert nn.show("math.abs(m.weight[1][1] - 2) + math.abs(m.bias[1] - 1) < 1e-6") == "true"
