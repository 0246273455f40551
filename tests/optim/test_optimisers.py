import pytest

# A bowl whose bottom is at (1, -2). Like a network, it writes each gradient into the same tensor.
BOWL = """require 'optim'
local goal, weights, gradient = torch.Tensor{1, -2}, torch.Tensor{1, 3}, torch.Tensor(2)
function bowl(x) gradient:add(x, -1, goal):cmul(weights); return gradient:dot(x - goal) / 2, gradient end
function distance(x) return (x - goal):norm() end
"""

# name: config, calls needed, and the fields of the state that Torch7 resumes from
STEPPERS = {
    "sgd": ("learningRate = 0.2, momentum = 0.5", 80, "dfdx evalCounter"),
    "nag": ("learningRate = 0.2, momentum = 0.5", 60, "dfdx evalCounter"),
    "asgd": ("eta0 = 0.2, t0 = 2", 60, "ax eta_t mu_t t tmp"),
    "adagrad": ("learningRate = 1", 60, "evalCounter paramStd paramVariance"),
    "adadelta": ("eps = 0.01", 100, "accDelta delta evalCounter paramStd paramVariance"),
    "adam": ("learningRate = 0.2, beta1 = 0.5", 100, "denom m t v"),
    "adamax": ("learningRate = 0.5, beta1 = 0.5", 100, "m max t u"),
    "rmsprop": ("learningRate = 0.1", 100, "m tmp"),
    "rprop": ("stepsize = 0.3", 60, "delta dminmax nsign psign sign stepsize zsign"),
    "lbfgs": ("maxIter = 1", 20, "Hdiag d f_old funcEval g_old nIter old_dirs old_stps t tmp1"),
    "cg": ("maxIter = 20", 1, ""),
}


@pytest.mark.parametrize("name", STEPPERS)
def test_reaches_the_minimum(lua, name):
    config, calls, _ = STEPPERS[name]
    lua.run(f"{BOWL} x, config = torch.zeros(2), {{{config}}} for _ = 1, {calls} do optim.{name}(bowl, x, config) end")
    assert float(lua.show("distance(x)")) < 1e-2


@pytest.mark.parametrize("name", STEPPERS)
def test_a_saved_state_resumes(lua, name):
    config, _, fields = STEPPERS[name]
    lua.run(f"""{BOWL} x, state = torch.zeros(2), {{}}
        local function steps(x, state) for _ = 1, 2 do optim.{name}(bowl, x, {{{config}}}, state) end return x end
        steps(x, state)
        local copy = torch.deserialize(torch.serialize{{x, state}})
        assert(steps(copy[1], copy[2]):equal(steps(x, state)))""")
    assert set(fields.split()) <= set(lua.run("for field in pairs(state) do print(field) end").split())


@pytest.mark.parametrize("name", STEPPERS)
def test_a_bad_objective_is_named_and_moves_nothing(lua, name):
    lua.run("require 'optim' x = torch.ones(2)")
    message = lua.error(f"optim.{name}(function() return 1 end, x, {{}})")
    assert f"test:1: optim.{name}: the function should return a value and a gradient" in message
    assert "has 3 elements, and there are 2" in lua.error(f"optim.{name}(function() return 1, x.new(3) end, x, {{}})")
    assert "argument 2 should be the tensor" in lua.error(f"optim.{name}(print, {{}}, {{}})")
    assert lua.show("x") == "2[1 1]"


def test_optimisers_load_on_first_use(lua):
    lua.run("require 'optim'")
    assert lua.show("package.loaded['optim.adam'], type(optim.adam), package.loaded['optim.sgd']") == "nil function nil"


def test_a_wolfe_search_meets_both_conditions(lua):
    lua.run("""require 'optim'
        local function f(x) return torch.cosh(x):sum(), torch.sinh(x) end
        for _, step in ipairs{1e-3, 5} do
           local x = torch.Tensor{1, -2}
           local value, g = f(x)
           local d, slope = -g, -g:dot(g)
           local reached, gradient, _, t = optim.lswolfe(f, x, step, d, value, g, slope, {c2 = 0.1})
           assert(reached == f(x) and reached <= value + 1e-4 * t * slope)
           assert(math.abs(gradient:dot(d)) <= -0.1 * slope)
        end""")


def test_polyinterp_finds_the_minimum_of_a_cubic(lua):
    lua.run("require 'optim' points = torch.Tensor{{0, 0, -3}, {2, 2, 9}}")  # of x^3 - 3x
    assert float(lua.show("optim.polyinterp(points)")) == pytest.approx(1)
    assert list(map(float, lua.show("optim.polyinterp(points, 0, 5)").split())) == pytest.approx([1, -2])
    assert float(lua.show("(optim.polyinterp(points, 1.5, 5))")) == 1.5


def test_cg_stops_on_a_slope_without_a_bottom(lua):
    lua.run("require 'optim' x = optim.cg(function(x) return x[1], torch.ones(1) end, torch.zeros(1), {maxIter = 5})")
    assert lua.show("x") == "1[0]"


def test_lbfgs_goes_on_after_a_call_that_took_no_step(lua):
    lua.run(f"{BOWL} x, state = torch.zeros(2), {{}} optim.lbfgs(bowl, x, {{tolX = 100}}, state)")
    assert float(lua.show("distance(optim.lbfgs(bowl, x, {}, state))")) < 1e-3


def test_evolution_keeps_its_budget_and_returns_the_best_point(lua):
    lua.run(f"{BOWL} best, values = optim.de(bowl, torch.zeros(2), {{maxFEs = 47}})")
    assert lua.show("values:size(1), bowl(best) == values:min()") == "47 true"
    assert "set maxFEs" in lua.error("optim.de(bowl, torch.zeros(2))")
    assert "set sigma" in lua.error("optim.cmaes(bowl, torch.zeros(2))")


def test_checkgrad_tells_right_from_wrong(lua):
    lua.run(f"{BOWL} function wrong(x) return x:dot(x), x end")
    assert float(lua.show("(optim.checkgrad(bowl, torch.zeros(2)))")) < 1e-7
    assert lua.show("(select(2, optim.checkgrad(bowl, torch.zeros(2))))") == "2[-1 6]"
    assert float(lua.show("(optim.checkgrad(wrong, torch.ones(2, 2)))")) == pytest.approx(1 / 3)
