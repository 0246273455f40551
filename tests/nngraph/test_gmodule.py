import pytest

# `hidden` feeds three nodes, so its gradients are summed; the input is split.
NETWORK = """require 'nngraph' torch.manualSeed(1)
local input = nn.Identity()()
local top, bottom = nn.SplitTable(1)(input):split(2)
local hidden = nn.Tanh()(nn.Linear(3, 3)(top))
local sum = nn.CAddTable(){nn.CMulTable(){hidden, bottom}, nn.Linear(3, 3)(hidden), hidden}
g, x, dy = nn.gModule({input}, {sum}), torch.randn(2, 3), torch.randn(3)
y = g:forward(x):clone()
dx = g:backward(x, dy):clone()
"""


@pytest.fixture
def network(lua):
    lua.run(NETWORK)
    return lua


def test_gradients_agree_with_finite_differences(network):
    assert float(network.show("nn.Jacobian.testJacobian(g, x)")) < 1e-6
    network.run("w, dw = g:getParameters()")
    assert float(network.show("nn.Jacobian.testJacobianParameters(g, x, w, dw)")) < 1e-6


def test_tables_of_gradients_are_summed(lua):
    lua.run("""require 'nngraph' local pair = nn.Identity()()
        g = nn.gModule({pair}, {nn.CMulTable()(pair), nn.CAddTable()(pair)})
        local x = {torch.Tensor{2}, torch.Tensor{5}}
        for _ = 1, 2 do g:forward(x) g:backward(x, {torch.ones(1), torch.ones(1)}) end""")
    assert lua.show("unpack(g.gradInput)") == "1[6] 1[3]"


def test_backward_update_takes_a_step(network):
    network.run("""local twin = g:clone()
        twin:zeroGradParameters() twin:backward(x, dy) twin:updateParameters(0.1)
        g:backwardUpdate(x, dy, 0.1)
        assert(g:forward(x):dist(twin:forward(x)) < 1e-12 and g.output:dist(y) > 1e-3)""")


@pytest.mark.parametrize(
    "change",
    [
        "g:clearState()",
        "g:float():double()",
        "g.modules, g.nInputs, g._type = nil",
        "for _, node in ipairs(g.forwardnodes) do node.data.annotations, node.data.reverseMap = nil end",
    ],
)
def test_saved_graphs_run_and_so_do_old_ones(network, change):
    network.run(f"""{change} torch.save('g.t7', g) g = torch.load('g.t7')
        assert(g:forward(x):dist(y) < 1e-6 and g:backward(x, dy):dist(dx) < 1e-6)
        assert(#g:parameters() == 4 and g.fg:todot():find('nn.Tanh'))""")


def test_the_fields_are_those_of_torch7(network):
    fields = "_type backwardnodes bg fg forwardnodes gradInput innode modules nInputs outnode output verbose"
    assert sorted(network.run("for field in pairs(g) do print(field) end").split()) == fields.split()


def test_conversion_reaches_the_values_in_the_nodes(network):
    network.run("assert(g:float():backward(x:float(), dy:float()):dist(dx:float()) < 1e-5)")
    assert network.show("g:type(), g.output:type()") == "torch.FloatTensor torch.FloatTensor"


def test_replaced_modules_are_the_ones_that_run(network):
    network.run("g:replace(function(m) return torch.type(m) == 'nn.Tanh' and nn.Sigmoid() or m end)")
    assert network.show("#g:findModules('nn.Sigmoid'), g:forward(x):equal(y)") == "1 false"


def test_an_output_can_be_the_next_input(lua):
    lua.run("""require 'nngraph' local a, b = nn.Identity()(), nn.Identity()()
        g = nn.gModule({a, b}, {b, a})""")
    assert lua.show("unpack(g:forward(g:forward{torch.ones(1), torch.zeros(1)}))") == "1[1] 1[0]"


def test_a_deep_graph(lua):
    lua.run("""require 'nngraph' local first = nn.Identity()()
        local last = first
        for _ = 1, 5000 do last = nn.Identity()(last) end
        g = nn.gModule({first}, {nn.MulConstant(2)(last)}):float():clone()
        x = torch.FloatTensor{3}""")
    assert lua.show("g:forward(x), g:backward(x, x), g.fg:hasCycle()") == "1[6] 1[6] false"


def test_a_shape_error_names_the_layer_and_its_line(lua):
    message = lua.error("""require 'nngraph' local x = nn.Identity()()
        local gate = nn.Linear(3, 2)(x):annotate{name = 'gate'}
        nn.gModule({x}, {gate}):forward(torch.ones(5, 4))""")
    assert message.startswith("test:3: In the node 'gate' declared at [test]:2 of nn.gModule:\nnn.Linear(3 -> 2)")
    assert "5x4" in message


@pytest.mark.parametrize(
    ("code", "phrase"),
    [
        ("nn.CAddTable()(a, b)", "Use {input1, input2}"),
        ("nn.CAddTable(){a, nil, b}", "inputs[2] is nil"),
        ("nn.CAddTable(){a, a}", "same input twice"),
        ("nn.Tanh()(torch.ones(1))", ":forward(input)"),
        ("nn.gModule(a, {a})", "should be a list of nodes"),
        ("nn.gModule({a, b}, {a})", "inputs[2], declared at [test]:1, is unused"),
        ("nn.gModule({a}, {nn.CAddTable(){a, b}})", "is not among the inputs"),
        ("nn.gModule({a}, {(a:split(3))})", "2 of split(3) outputs"),
        ("nn.gModule({a}, {a:split(2)}):forward{1, 2, 3}", "split(2) cannot split 3 outputs"),
        ("nn.gModule({a}, {a:split(2)}):forward(torch.ones(2))", "needs a table"),
        ("nn.gModule({a}, {a}):backward(1, 1)", "call forward before backward"),
        ("g = nn.gModule({a, b}, {a, b}) g:forward{1, 2} g:backward({}, {1})", "Got 1 gradOutputs instead of 2"),
        ("a.data.module.updateOutput = function() end nn.gModule({a}, {a}):forward(1)", "returned nothing"),
    ],
)
def test_misuse(lua, code, phrase):
    assert phrase in lua.error(f"require 'nngraph' local a, b = nn.Identity()(), nn.Identity()() {code}")


def test_nest_and_criterion_nodes(lua):
    lua.run("""require 'nngraph' local a, b = nn.Identity()(), nn.Identity()()
        g = nn.gModule({a, b}, {nngraph.nest{{nn.MSECriterion(){a, b}}, b}})
        x = {torch.Tensor{3}, torch.Tensor{1}}
        g:forward(x) g:clearState()""")
    assert lua.show("g:forward(x)[1][1], unpack(g:backward(x, {{torch.Tensor{2}}, x[2]}))") == "1[4] 1[8] 1[1]"
