"""nn.hessian's estimates are exact for a linear layer, and for a chain with one path."""

import pytest


@pytest.fixture
def nn(lua):
    lua.run("require 'nn' torch.manualSeed(1) nn.hessian.enable() nn.hessian.enable() T = torch.Tensor")
    return lua


@pytest.mark.parametrize(
    ("layer", "sizes"),
    [
        ("Linear(3, 2)", "4, 3"),
        ("Linear(3, 2, false)", "3"),
        ("SpatialConvolution(2, 2, 2, 2)", "2, 3, 3"),
        ("SpatialConvolutionLocal(1, 2, 3, 3, 2, 2)", "1, 3, 3"),
        ("SpatialFullConvolution(2, 1, 2, 2, 2, 2)", "2, 2, 2"),
        ("SpatialConvolutionMap(nn.tables.oneToOne(2), 2, 2)", "2, 3, 3"),
        ("SpatialFullConvolutionMap(nn.tables.oneToOne(2), 2, 2)", "2, 2, 2"),
    ],
)
def test_linear_layers(nn, layer, sizes):
    nn.run(f"""local m = nn.{layer}
        for _, name in ipairs {{'Input', 'Weight', m.bias and 'Bias'}} do
           assert(nn.Jacobian['testDiagHessian' .. name](m, torch.zeros({sizes})) < 1e-10, name)
        end""")


@pytest.mark.parametrize("layer", ["Tanh()", "TanhShrink()", "Square()", "Sqrt()", "Reshape(1, 3)"])
def test_pointwise_layers_square_their_slopes(nn, layer):
    nn.run(f"""local m, x = nn.{layer}, torch.rand(3)
        local expected = nn.Jacobian.linearModuleDiagHessian(m, x, 'gradInput') * 2
        assert(m:updateDiagHessianInput(x, m.output:clone():fill(2)):dist(expected) < 1e-10)""")


def test_a_network_gives_flat_estimates_and_keeps_its_gradients(nn):
    nn.run("""m = nn.Sequential():add(nn.Linear(1, 1)):add(nn.Square()):add(nn.Linear(1, 1, false))
        m:initDiagHessianParameters()
        values, gradients, estimates = m:getParameters()
        values:copy(T{1, 1, 3})
        local x = T{2}
        local last = nn.MSECriterion():updateDiagHessianInput(m:forward(x), T{0})
        m:updateDiagHessianInput(x, last)
        m:accDiagHessianParameters(x, last)""")
    # The output is 3 * (w * 2 + b)^2, whose slopes are 36, 18 and 9. The loss's curvature is 2.
    assert nn.show("estimates, gradients, values, m.output") == "3[2592 648 162] 3[0 0 0] 3[1 1 3] 1[27]"


def test_other_layers_say_so(nn):
    assert "nn.Abs: updateDiagHessianInput() is undefined" in nn.error("nn.Abs():updateDiagHessianInput(T{1}, T{1})")
    assert nn.show("nn.L1Cost():updateDiagHessianInput(T{0, -2})") == "2[0 1]"
