"""`require 'python'`."""

import pytest
from helpers import ROOT, Lua, th


@pytest.fixture(scope="module")
def py():
    lua = Lua()
    lua.run("require 'python' np, json, b = python.import 'numpy', python.import 'json', python.builtins")
    yield lua
    lua.session.close()


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("3", "3"),
        ("0.5", "0.5"),
        ("1e300", "1e+300"),
        ("-1 / math.huge", "-0.0"),
        ("nil", "None"),
        ("false", "False"),
        ("'é'", "'é'"),
        ("'12'", "'12'"),
        (r"'\255'", r"b'\xff'"),
        ("{}", "[]"),
        ("{1, {2}, python.None, require('cjson').null}", "[1, [2], None, None]"),
        ("{a = {b = false}}", "{'a': {'b': False}}"),
        ("{[2] = 1}", "{2: 1}"),
        ("List{1}", "[1]"),
        ("python.tuple{1, 2}", "(1, 2)"),
        ("python.dict{}", "{}"),
        ("python.float(1)", "1.0"),
        ("python.bytes('a')", "b'a'"),
        ("torch.IntTensor{1, 2}", "array([1, 2], dtype=int32)"),
        ("torch.zeros(2, 3):size()", "(2, 3)"),
        ("(function() local t = {} t[1] = t return t end)()", "[[...]]"),
    ],
)
def test_what_python_receives(py, value, expected):
    assert py.show(f"b.repr({value})") == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("None", "nil nil"),
        ("np.float32(0.5)", "number 0.5"),
        ("np.bool_(False)", "boolean false"),
        ("np.array(3)", "number 3"),
        ("np.str_('é')", "string é"),
        ("2**53 + 1", "userdata 9007199254740993"),
        ("[1]", "userdata [1]"),
        ("np.eye(2, dtype='f4').T", "torch.FloatTensor 2x2[1 0 0 1]"),
        ("np.arange(3)[::-1]", "torch.LongTensor 3[2 1 0]"),
        ("np.arange(3) > 0", "torch.ByteTensor 3[0 1 1]"),
        ("np.zeros((0, 2))", "torch.DoubleTensor []"),
        ("np.array([1j])", "userdata [0.+1.j]"),
        ("np.ma.masked_equal([1, 2], 2)", "userdata [1 --]"),
    ],
)
def test_what_lua_receives(py, expression, expected):
    py.run(f'v = python.eval("{expression}", {{np = np}})')
    assert py.show("torch.type(v), v") == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("np.sum(torch.ones(2, 3), python.kw{axis = 0})", "3[2 2 2]"),
        ("np.add.reduce{1, 2}, np:sum{1, 2}", "3 3"),
        ("b.divmod(7, 2)", "3 1"),
        ("python.unpack(python.import('time').gmtime(0))", "1970 1 1 0 0 0 3 1 0"),
        ("python.object('a,b'):split(',')[-1], python.object('a').upper()", "b A"),
        ("python.object(torch.eye(2))[{1, b.slice(nil)}]", "2[0 1]"),
        ("python.object(torch.eye(2)):astype('u1'):type()", "torch.ByteTensor"),
        ("python.tensor(b.range(3)), python.tensor(np.array({40000}, 'u2'))", "3[0 1 2] 1[40000]"),
        ("F(1, 3) + 1, 1 - F(1, 3), 2 * F(1, 3), F(1, 3) / 2, F(7, 2) % 2, F(2, 3) ^ 2", "4/3 2/3 2/3 1/6 3/2 4/9"),
        (
            "-F(1, 2), F(1, 2) < F(2, 3), F(1, 2) >= F(2, 3), F(2, 4) == F(1, 2), F(1, 2) .. '!'",
            "-1/2 true false true 1/2!",
        ),
        ("#b.range(4), np.pi == math.pi, np.float32 == np.float32, np == python.None", "4 true true false"),
        ("python.eval('[a * i for i in (1, 2)]', {a = 2})", "[2, 4]"),
        ("b.sorted({1, 3, 2}, python.kw{key = function(v) return -v end})", "[3, 2, 1]"),
    ],
)
def test_calls_and_operators(py, expression, expected):
    py.run("F = python.import('fractions').Fraction")
    assert py.show(expression) == expected


def test_containers_are_changed_in_place(py):
    py.run("""
        d = json.loads('{"items": [1, null], "gone": 0}')
        d.items:append(3) d.items[0] = 'a' d.new, d.gone = {2}, nil
        space = python.import('types').SimpleNamespace() space.x = 1""")
    assert (
        py.show("json.dumps(d), d.absent, d:get('absent', 5), space.x")
        == '{"items": ["a", null, 3], "new": [2]} nil 5 1'
    )
    py.run("t = python.table(d)")
    assert py.show("type(t.items), #t.items, t.items[1], t.items[2] == python.None, t.new[1]") == "table 3 a true 2"


def test_iteration(py):
    assert py.run("for v in python.iter(python.eval('[None, False, 2]')) do io.write(tostring(v)) end") == "Nonefalse2"
    assert py.run("for k, v in python.iter(b.zip('ab', {1, 2})) do io.write(k, v) end") == "a1b2"
    assert py.run("for i, v in ipairs(b.range(5, 7)) do io.write(i, v) end") == "1526"
    assert py.run("for k, v in pairs(python.dict{a = 1}) do io.write(k, v) end") == "a1"
    assert py.error("pairs(nil)") == "test:1: bad argument #1 to 'pairs' (table expected, got nil)"


def test_memory_is_shared_and_stays_valid(py):
    py.run("""
        x = torch.zeros(2, 3)
        python.exec('a = view; a += 1', {view = x:t()[2]})
        python.eval('a'):add(1)""")
    assert py.show("x") == "2x3[0 2 0 0 2 0]"
    py.run("x:resize(1e5):zero() x = nil collectgarbage() collectgarbage()")
    assert py.show("python.eval('a')") == "2[2 2]"


def test_lua_objects_come_back_as_themselves(py):
    py.run("things = {require('nn').Abs(), print, coroutine.create(function() end)} back = b.list(things)")
    assert py.show("back[0] == things[1], back[1] == print, back[2] == things[3]") == "true true true"
    assert py.show("python.eval('m.forward(x)', {m = things[1], x = torch.Tensor{-2}})") == "1[2]"


def test_scipy_calls_back(py):
    py.run("""r = python.import('scipy.optimize').minimize(
        function(v) return (v - 3):pow(2):sum(), (v - 3) * 2 end, torch.zeros(2), python.kw{jac = true})""")
    assert py.show("r.success, torch.round(r.x)") == "true 2[3 3]"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("np.zeroes(3)", "AttributeError: module 'numpy' has no attribute 'zeroes'"),
        ("python.import 'no_such_module'", "ModuleNotFoundError: No module named 'no_such_module'"),
        ("python.exec('x = 1\\nx / 0')", "ZeroDivisionError: division by zero (<python.exec>:2)"),
        ("b.max(python.kw{}, 1)", "TypeError: python.kw{...} must be the last argument"),
        ("python.kw{1}", "TypeError: expected a table of named values, such as {axis = 0}"),
        ("python.import('sys').exit(2)", "SystemExit: 2"),
        ("b.list(b.map(function() error('mine', 0) end, {1}))", "mine"),
        ("python.unpack(b.range(1e9))", "ValueError: more than 4000 values to unpack: use python.table"),
        ("python.tensor{'a'}", "an array of <U1 cannot become a tensor"),
        (
            "python.import('concurrent.futures').ThreadPoolExecutor():submit(print):result()",
            "RuntimeError: a Lua function or object can be used only from the thread that runs Lua",
        ),
    ],
)
def test_errors_name_the_users_line(py, code, expected):
    assert py.error(f"\n{code}").startswith(f"test:2: {expected}")


def test_what_python_keeps_outlives_the_coroutine_that_sent_it(py):
    py.run("""
        kept = b.list()
        for i = 1, 20 do
           coroutine.wrap(function() kept:append(function() return i end) pcall(np.ones, -1) end)()
           collectgarbage() collectgarbage()
        end""")
    assert py.show("python.eval('sum(f() for f in kept)', {kept = kept})") == "210"


def test_many_trips_never_mix_objects_up(py):
    py.run("""
        local objects = python.eval('[[i] for i in range(50)]')
        for i = 0, 2999 do
           assert(objects[i % 50][0] == i % 50)
           if i % 400 == 0 then collectgarbage() end
        end""")


def test_a_script_finds_its_modules_and_keeps_its_output_in_order(tmp_path):
    (tmp_path / "mine.py").write_text("def speak():\n    print(2)\n    raise KeyError('k')\n")
    (tmp_path / "main.lua").write_text(
        "require 'python' io.write(1) print(pcall(python.import('mine').speak))\n"
        "f = python.builtins.open(arg[1], 'w') f:write('kept') os.exit(0)"
    )
    run = th(tmp_path / "main.lua", tmp_path / "out")
    assert run.stdout.startswith("12\nfalse\t") and run.stdout.endswith(f"KeyError: 'k' ({tmp_path}/mine.py:3)\t\n")
    assert (tmp_path / "out").read_text() == "kept"


def test_the_example_and_the_help(py):
    assert '{"height": 3, "rate": 1.5}' in py.run(f"dofile [[{ROOT / 'examples/calling_python.lua'}]]")
    assert "keyword arguments" in py.run("help(python.kw)")
