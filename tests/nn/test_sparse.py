"""SparseLinear and IndexLinear, which must learn what a Linear does from the same data."""

import pytest

# Both samples use feature 3, and the first uses it twice.
SETUP = """require 'nn' torch.manualSeed(1) T, L = torch.Tensor, torch.LongTensor
    dense, linear = T{{0.5, 0, 3, 0}, {0, 0, -1, 4}}, nn.Linear(4, 2)
    function close(a, b) assert(a:nElement() == b:nElement() and a:double():dist(b) < 1e-5) end
    function sparseLinear(m) m.weight:copy(linear.weight) m.bias:copy(linear.bias) return m end
    function indexLinear(m) m.weight:copy(linear.weight:t()) m.bias:copy(linear.bias) return m end
"""
SPARSE, INDEX = "sparseLinear(nn.SparseLinear(4, 2, true))", "indexLinear(nn.IndexLinear(4, 2, true))"

# A layer, its input, the dense form of that, and where its gradInput has the last sample's values.
FORMS = [
    (SPARSE, "{T{{1, 0.5}, {3, 1}, {3, 2}}, T{{4, 4}, {3, -1}}}", "dense", "[2]:select(2, 2)"),
    (SPARSE, "T{{{1, 0.5}, {3, 1}, {3, 2}}, {{4, 4}, {3, -1}, {0, 0}}}", "dense", "[2]:select(2, 2)"),
    (SPARSE, "T{{4, 4}, {3, -1}}", "dense[2]", "[1]:select(2, 2)"),
    (SPARSE, "{T(), T{{2, 0}}}", "dense * 0", "[2]:select(2, 2)"),
    (INDEX, "{{L{1, 3, 3}, L{4, 3}}, {T{0.5, 1, 2}, T{4, -1}}}", "dense", "[2][2]"),
    (INDEX, "{L{1, 3, 3, 4, 3}, T{0.5, 1, 2, 4, -1}, L{3, 2}}", "dense", "[2][2]"),
    (INDEX, "{L{4, 3}, T{4, -1}}", "dense[2]", "[2]"),
    ("indexLinear(nn.IndexLinear(4, 2, true, 1))", "{L{3, 2}, T{4, -1}}", "dense[2]", "[2]"),
]


@pytest.mark.parametrize(("layer", "input", "dense", "values"), FORMS)
def test_it_learns_as_a_linear_does(lua, layer, input, dense, values):
    lua.run(f"""{SETUP} local m, x, same = {layer}, {input}, {dense}
        for passes = 1, 3 do
           m = m:clearState():clone()
           m:zeroGradParameters() linear:zeroGradParameters()
           for _ = 1, passes do
              assert(m:forward(x):isSameSizeAs(linear:forward(same)))
              close(m.output, linear.output)
              local gradient = torch.randn(m.output:size())
              local expected = linear:backward(same, gradient, 0.5):view(-1, 4)
              close(m:backward(x, gradient, 0.5){values}, expected[-1])
           end
           m:updateParameters(0.1) linear:updateParameters(0.1)
        end
        for _, each in ipairs {{{{m, x}}, {{linear, same}}}} do
           each[1]:backwardUpdate(each[2], each[1]:forward(each[2]):clone():fill(1), 0.1)
        end
        close(torch.type(m) == 'nn.IndexLinear' and m.weight:t() or m.weight, linear.weight)
        close(m.bias, linear.bias)""")


def test_zeroing_clears_what_a_pass_touched(lua):
    lua.run(f"{SETUP} m = {SPARSE} m:backward(T{{{{2, 1}}}}, T{{1, 1}}) m:zeroGradParameters()")
    assert lua.show("m.gradWeight:norm(), m.gradBias:norm()") == "0 0"


def test_single_precision_keeps_the_keys_whole(lua):
    lua.run(f"{SETUP} m = {INDEX} m:backward({{L{{2}}, T{{1}}}}, T{{1, 1}}) m:float()")
    assert lua.show("m.running.keys[1]:type(), m:forward{L{2}, T{1}:float()}:type()") == (
        "torch.LongTensor torch.FloatTensor"
    )


def test_normalising_divides_by_the_largest_value_so_far(lua):
    lua.run(f"{SETUP} m = nn.IndexLinear(1, 1, false, nil, nil, nil, true) m.weight[1][5] = 8 m:training()")
    batch = "m:forward{L{1, 1, 1}, T{-2, 4, 1}, L{1, 1, 1}}"
    assert lua.show(f"{batch}") == "3x1[-8 8 2]"
    lua.run("m:evaluate()")
    assert lua.show(f"{batch}:clone(), m:forward{{L{{1}}, T{{-9}}}}") == "3x1[-4 8 2] 1[-8]"
    # The shift's gradient is the weight, 8, and the weight's is the normalised value, -1.
    lua.run("m:backwardUpdate({L{1}, T{-9}}, T{1}, 0.5)")
    assert lua.show("m.weight, m.bias") == "1x5[4 0.25 1 -4 8.5] 1[-0.5]"


def test_the_sparse_jacobian(lua):
    lua.run(f"""{SETUP} local m, x = {SPARSE}, T{{{{4, 0}}, {{1, 0}}}}
        assert(nn.SparseJacobian.testJacobianParameters(m, x, m.weight, m.gradWeight) < 1e-6)
        assert(nn.SparseJacobian.testJacobianUpdateParameters(m, x, m.weight) < 1e-6)
        close(nn.SparseJacobian.forward(m, x), m.weight:index(2, L{{4, 1}}):t())
        assert(nn.SparseJacobian.testJacobian(nn.Tanh(), T(3, 2):zero()) < 1e-6)""")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (f"{SPARSE}:forward(T{{{{5, 1}}}})", "index out of bound: 5 is not between 1 and 4"),
        (f"{SPARSE}:forward(T{{1, 2}})", "an index and a value in each row"),
        (f"{SPARSE}:backward(T{{{{1, 1}}}}, T{{1}})", "the gradOutput is 1, but must be 1x2"),
        ("nn.IndexLinear(4, 2, false, 1):forward{L{4}, T{1}}", "4 is not between 0 and 3"),
        (f"{INDEX}:forward{{L{{1, 2}}, T{{1, 1}}, L{{1}}}}", "the sizes add up to 1"),
        (f"{INDEX}:forward{{{{L{{1}}}}, {{T{{1, 1}}}}}}", "the keys and the values of sample 1"),
    ],
)
def test_errors(lua, code, words):
    assert words in lua.error(f"{SETUP} {code}")
