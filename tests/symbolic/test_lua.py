"""`require 'symbolic'`: what differs from Python, which is counting, values crossing, errors and help."""

import pytest

PRELUDE = """S = require 'symbolic'
x, m, k, v = S.vector('x'), S.matrix('m'), S.iscalar('k'), S.lvector('v')
function value(y)
   return S.function_({x, m, k, v}, y)({1, 2, 3}, torch.range(1, 6):view(2, 3), 2, torch.Tensor{3, 1})
end
"""


@pytest.fixture
def lua(lua):
    lua.run(PRELUDE)
    return lua


def test_a_polynomial_from_its_coefficients(lua):
    lua.run("""
        local coefficients, at = S.vector('coefficients'), S.scalar('at')
        local terms, updates = S.scan {
           fn = function(coefficient, power, free) return coefficient * free ^ power end,
           sequences = {coefficients, S.arange(10000)},
           non_sequences = at,
        }
        assert(next(updates) == nil)
        polynomial = S['function'] {inputs = {coefficients, at}, outputs = terms:sum()}""")
    assert lua.show("polynomial(torch.FloatTensor{1, 0, 2}, 3), polynomial({5, -1, 0, 2}, 2)") == "19 19"


def test_only_the_second_output_feeds_back(lua):
    lua.run("""
        local results = S.scan(function(n, total) return {total * 2 + n, total + n * 2} end,
                               {sequences = S.arange(k), outputs_info = {false, S.constant(0, {dtype = 'long'})}})
        both = S.function_({k}, results)""")
    assert lua.show("both(6)") == "6[0 1 6 15 28 45] 6[0 2 6 12 20 30]"
    assert lua.show("torch.type((both(6)))") == "torch.LongTensor"


VALUES = {
    "m[2], m[-1][1], m[{1, k}], m[{{}, {2, -1}}]": "3[4 5 6] 4 2 2x2[2 3 5 6]",
    "x[v], x[-k], x[{{k, -k}}], x[{{k}}], x[torch.LongTensor{2}]": "2[3 1] 2 1[2] 1[2] 1[2]",
    "x[x:gt(1)], x[torch.ByteTensor{1, 0, 1}], x[x:gt(5)]": "2[2 3] 2[1 3] []",
    "m:sum(1), m:mean(2, {keepdims = true}), m:max{1, 2}, m:cumsum(-1)": "3[5 7 9] 2x1[2 5] 6 2x3[1 3 6 4 9 15]",
    "m:argmax(2), x:argmin(), (-x):argsort(), x[x:argmax()], m:take(v, 2)": "2[3 3] 1 3[3 2 1] 3 2x2[3 1 6 4]",
    "m:size(2), #m, m.shape[1], m:t():size(), m:dimshuffle(2, 'x', 1):size()": "3 2[2 3] 2 2[3 2] 3[3 1 2]",
    "m:reshape(3, -1)[3], m:transpose(1, 2)[1], S.concatenate({m, m}, 2):size()": "2[5 6] 2[1 4] 2[2 6]",
    "S.tensordot(m, m, {{2}, {2}}), S.tensordot(m, m), m:norm(1, 1)": "2x2[14 32 32 77] 91 3[5 7 9]",
    "S.range(1, k), S.range(1, 0, -0.5), S.arange(k), S.zeros(1, k), S.ones{k}":
        "2[1 2] 3[1 0.5 0] 2[0 1] 1x2[0 0] 2[1 1]",
    "2 ^ x - x % 2, -x / 2, x * torch.Tensor{1, 0, 2}, S.dot(torch.eye(3), x)":
        "3[1 4 7] 3[-0.5 -1 -1.5] 3[1 0 6] 3[1 2 3]",
    "x:gt(1), x:gt(1):all(), x:gt(1) * 100 + 100, S.switch(x:lt(2), 100, 0) * 2":
        "3[0 1 1] false 3[100 200 200] 3[200 0 0]",
    "S.set_subtensor(x[k], 7), v:to_one_hot(3)": "3[1 7 3] 2x3[0 0 1 1 0 0]",
    "S.exp(-S.categorical_crossentropy(m, v)):round()": "2[3 4]",
    "S.grad((x ^ 3):sum(), x), S.grad(S.dot(m, x)[2], {m, x})[2]": "3[3 12 27] 3[4 5 6]",
    "(S.map(function(a, b) return a * b end, x, 2))": "3[2 4 6]",
    "S.foldl(function(d, n) return n * 10 + d end, x, 0), (S.foldr(function(d, n) return n * 10 + d end, x, 0))":
        "123 321",
    "(S.scan{function(n) return n * 2, S.until_(n:gt(3)) end, outputs_info = 1, n_steps = 99})": "3[2 4 8]",
    "(S.scan(function(a, b) return b - a end, {input = x ^ 2, taps = {-1, 0}}))": "2[3 5]",
    "(S.scan(function(...) return S.add(...) end, nil, {initial = {1, 1}, taps = {-2, -1}}, nil, 4))": "4[2 3 5 8]",
    "(S.map(function(row) return (S.foldl(function(a, b) return a * b end, row, 1)) end, m))": "2[6 120]",
}  # fmt: skip


def test_values(lua):
    assert {code: lua.show(f"value({{{code}}})") for code in VALUES} == VALUES


def test_updates_are_keyed_by_the_shared_variable_itself(lua):
    lua.run("""
        count = S.shared(1)
        local _, updates = S.scan(function() return {[count] = count * 3} end, {n_steps = k})
        collectgarbage()
        assert(next(updates) == count and updates[count].ndim == 0)
        triple = S.function_({k}, count, {updates = updates})""")
    assert lua.show("triple(2), triple{k = 1}, count:get_value()") == "1 9 27"


def test_shared_variables_copy_unless_they_borrow(lua):
    lua.run("t = torch.zeros(2) copied, borrowed = S.shared(t), S.shared(t, {borrow = true}) t:fill(1)")
    lua.run("copied:get_value():fill(5)")
    assert lua.show("copied:get_value(), borrowed:get_value()") == "2[0 0] 2[1 1]"


def test_types_follow_torch(lua):
    assert lua.show("(S.fvector() * 0.1).dtype, x:cast('float').dtype, S.shared(0).dtype") == "float32 float32 float64"
    lua.run("torch.setdefaulttensortype('torch.FloatTensor')")
    assert lua.show("S.vector().dtype, torch.type(S.zeros(2):eval())") == "float32 torch.FloatTensor"
    lua.run("S.config.floatX = 'float64'")
    assert lua.show("S.vector().dtype") == "float64"


def test_a_coroutine_may_build_a_graph_that_outlives_it(lua):
    lua.run("""
        local build = coroutine.wrap(function()
           return S.function_({x}, (S.map(function(row) return coroutine.yield(row) end, x)))
        end)
        double = build(build() * 2)
        build = nil
        collectgarbage()""")
    assert lua.show("double{1, 2}") == "2[2 4]"


def test_random_streams_follow_the_seed(lua):
    lua.run("function draw() torch.manualSeed(3) return S.RandomStreams():uniform{2} end a = draw()")
    assert lua.show("a:eval():equal(draw():eval()), a:eval():equal(draw():eval())") == "true false"


def test_printing_counts_from_one(lua):
    assert lua.run("print(m[1]:sum(1) + x[2])") == "(sum(m[1], axis=(1)) + x[2])\n"
    assert lua.run("S.debugprint(S.function_({x}, x[1]))") == (
        "x: float64 vector = input\n%1: float64 scalar = x[1]\nreturn %1\n"
    )


ERRORS = {
    "S.function_({x}, m)": "missing input: the function needs 'm'",
    "S.function_({x}, x)(torch.ones(2, 3))":
        "input #1 ('x') has the wrong number of dimensions: expected 1, got 2 (2x3)",
    "S.function_({v}, v)(torch.Tensor{0.5})": "input #1 ('v') should be int64, which cannot hold",
    "S.function_({x}, x, {update = {}})": "bad arguments to 'function_' (got an unexpected keyword argument 'update')",
    "S.scan(function(a, b) return a end, x)": "scan: the step takes 2 arguments, but is given 1",
    "S.scan(function(a) return a end, x, 0)": "scan: the step takes 1 argument, but is given 2",
    "S.scan(function(a, b) return a, b end, x, 0)": "scan: the step returns 2 results, but outputs_info describes 1",
    "S.scan(function(a, b) return a + b end, x, k)": "scan: the state in result #1 of the step changes type from int32",
    "value((S.scan(function(a, b) return b[{{2, -1}}] end, x, x)))":
        "scan: the state in result #1 of the step changes shape from 3 to 2",
    "S.scan(function(a) error('mine') end, x)": "mine",
    "S.scan{sequences = x}": "scan: the step should be a function",
    "value(m[{{}, k + 2}])": "index 4 is out of range for dimension 2 of a tensor of size 2x3",
    "value(x[k - 2])": "index 0 is out of range",
    "value(x[{{2, 4}}])": "the range from 2 to 4 is outside a dimension of size 3",
    "local _ = x[0]": "index 0 is out of range",
    "m:sum(3)": "dimension 3 is out of range",
    "m:sum(0)": "dimension 0 is out of range",
    "x[1] = 2": "a symbolic variable cannot be changed",
    "local _ = x < x": "Lua's comparisons cannot be symbolic",
    "local _ = x + print": "expected a symbolic variable",
    "local t = {} t[1] = t S.constant(t)": "tables are nested too deeply",
    "x:get_value()": "only a shared variable has get_value",
}  # fmt: skip


def test_errors_name_the_users_line(lua):
    for code, message in ERRORS.items():
        assert lua.error("\n" + code).startswith(f"test:2: {message}"), code


def test_a_failure_at_run_time_also_names_the_line_that_built_it(lua):
    message = lua.error("local f = S.function_({x, m},\n S.dot(x, m))\nf({1}, {{1}, {2}})")
    assert message == "test:3: sizes do not fit in dot(<1>, <2x1>) (built at test:2)"


def test_no_argument_causes_an_internal_error(lua):
    lua.run("""
        local odd = {x, k, 0, -1, 0.5, 'text', {}, {x, 1}, {a = 1}, true, torch.Tensor(), torch.ones(2)}
        local turn = 0
        for name, f in pairs(S) do
           for i = 1, name == 'debugprint' and 0 or #odd do
              turn = turn + 1
              local third = turn % 5 == 0 and odd[turn % #odd] or nil
              local ok, message = pcall(f, turn % 7 < 3 and m or odd[i], odd[turn % 11 + 1], third)
              assert(ok or not message:find('internal error'), name .. ': ' .. tostring(message))
           end
        end""")


def test_everything_has_help(lua):
    for name in lua.run("for name, f in pairs(S) do if type(f) == 'function' then print(name) end end").split():
        assert lua.run(f"help('S.{name}')").startswith(f"symbolic.{name}("), name
    assert "Reduces dimensions" in lua.run("help('x:sum')")
