"""Torch's Lua, on both runtimes, beyond the recorded cases in `conformance/dialect`."""

import random

import pytest
from helpers import ON_LUAJIT

import threpl
from threpl.bridge.dialect import length
from threpl.shell.evaluator import Evaluator

BOX = "box = setmetatable({7}, {__len = function() return 4 end}) t = {box, inner = box, [4] = box} "
PROGRAM = f"{BOX} for _ = 1, 2 do ; break n = 0 end;; result = tostring\n(#box)"


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("#t[#box]", 4),
        ("#t . inner --[[ # ]] + #t --#\n[1]", 8),
        ("#(false or box) .. #'#'", 41),
        ("#({...}), #{box, #box}", "0 2"),
        ("#select(2, 1, box, 3)", 4),
        ("#(function() for _ = 1, #box do if t then return box end end end)()", 4),
        ("#('a'):rep(#box), #[[\na\nb]]", "4 3"),
        ("#setmetatable({}, {__pow = function() return box end}) ^ -1", 4),
        ("not #box, - #box * 2", "false -8"),
        ("(#torch.ones(2, 3))[2], #torch.ones(2):storage()", "3 2"),
        ("table.getn(box), rawlen(box), select('#', unpack(box))", "4 1 1"),
    ],
)
def test_length(lua, expression, value):
    lua.run(BOX)
    assert lua.show(expression) == str(value)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("local absent\nreturn #absent", "test:2: attempt to get length of local 'absent' (a nil value)"),
        ("t = {}\nreturn #t.x", "test:2: attempt to get length of field 'x' (a nil value)"),
        ("return #assert({}).x", "test:1: attempt to get length of field 'x' (a nil value)"),
        ("local q = {{}, 5} return #table.remove(q)", "test:1: attempt to get length of a number value"),
        ("local n = #('a'):rep([[\n1]])\nerror('here')", "test:3: here"),
        ("local f = error\nf -- a comment\n('here')", "test:3: here"),
        ("for _ = 1, 2 do break print() end\nx = = #t", "test:2: unexpected symbol near '='"),
        ("x = 'a\\z\n\n  b'\nerror(x)", "test:4: ab"),
        ("x = {1;;}", "test:1: unexpected symbol"),
        ("x = '\\xZ'", "test:1: invalid escape sequence"),
        ("for _ in pairs(nil) do end", "test:1: bad argument #1 to 'pairs' (table expected, got nil)"),
        ("io.write('a', {})", "test:1: bad argument #2 to 'write' (string expected, got table)"),
    ],
)
def test_errors_keep_their_lines_and_words(lua, code, message):
    assert lua.error(code).startswith(message)


def test_it_holds_however_code_arrives(lua, tmp_path):
    (tmp_path / "program.lua").write_text(PROGRAM)
    for way in ("dofile('program.lua')", "require 'program'", f"load([==[{PROGRAM}]==])()"):
        assert lua.run(f"result = nil {way} io.write(result)") == "4"
    for text in (PROGRAM, f"th> {PROGRAM}"):
        lua.run("result = nil")
        assert Evaluator(lua.session).run(text) and lua.show("result") == "4"
    with threpl.Session() as session:
        session.run(PROGRAM)
        assert session.eval("result .. #box") == "44"


def test_the_translation_needs_nothing_that_a_function_could_lose(lua):
    lua.run(f"{BOX} function count(x) return #x end")
    assert lua.show("debug.getinfo(count, 'u').nups, setfenv(loadstring(string.dump(count)), {})(box)") == "0 4"
    assert lua.run("string.__threpl_length = nil io.write(count(box))") == "1"  # as in a Torch7 that loads it


@pytest.mark.parametrize(
    "change",
    [
        "setmetatable(string, {__index = function(_, key) error(key) end})",
        "setmetatable(string, nil)",
        "getmetatable('').__index = function(s, i) return type(i) == 'number' and s:sub(i, i) or string[i] end",
        "getmetatable('').__index = tablex.copy(string)",
    ],
)
def test_length_outlives_changes_to_strings(lua, change):
    assert lua.run(f"{BOX} {change} io.write(#box, #t)") == "41"


def test_a_long_block_keeps_the_meaning_of_length(lua):
    def block(last):
        return f"{BOX} local box, n = box, 0 for _ = 1, 1 do {'n = n + #box ' * 4000}\n n = n + {last} end io.write(n)"

    assert lua.run(block("#t[#box]")) == "16004"
    assert lua.error(block("#t.x")).startswith("test:2: attempt to get length of")


def test_any_program_means_the_same_with_plain_tables(lua):
    rng = random.Random(0)

    def value(depth):
        forms = ["t", "t[{n}]", "id({v})", "({v})", "t:me()", "id{{{n}, {n}}}", "t--#\n.t", "('#\\'')", "id[[\n#]]"]
        return rng.choice(forms if depth else forms[:1]).format(
            n=depth and number(depth - 1), v=depth and value(depth - 1)
        )

    def number(depth):
        return rng.choice(["#{}", "# {} % 2 + 1", "2 ^ #{} * 0 + 1"]).format(value(depth))

    lua.run("""t = setmetatable({me = function(t) return t end}, {__index = function(t) return t end})
        function id(x) return x end plain = require('threpl.host').private.loadstring""")
    for _ in range(300):
        code = f"return {number(3)}, debug.getinfo(1, 'l').currentline"
        assert length.translate(code).count("\n") == code.count("\n")
        assert lua.show(f"loadstring([==[{code}]==])()") == lua.show(f"plain([==[{code}]==])()")


@pytest.mark.parametrize(
    ("expressions", "values"),
    [
        ("os.execute()", "true"),
        ("os.execute('kill -9 $$')", "nil signal 9"),
        ("io.close(io.popen('cat', 'w'))", "true exit 0"),
        ("io.type((function(p) p:close() return p end)(io.popen('true')))", "closed file"),
        ("('a'):find('', 3), ('a'):match('x*', 3), ('a'):find('', 2)", "nil nil 2 1"),
        ("type(coroutine.running()), select(2, coroutine.running())", "thread true"),
        ("select(2, coroutine.wrap(function() return coroutine.running() end)())", "false"),
        ("debug.setmetatable({5}, nil)[1], debug.getuservalue(1), table.pack(nil, nil).n", "5 nil 2"),
        ("loadstring('local m = module(...) x = 1 return m.x')('mine'), mine.x, x", "1 1 nil"),
        ("'\\u{e9}\\x41', #[[a[[b]]", "éA 4"),
        (
            "('a b,'):gsub('%g', 'x'), ('a b'):match('[^%g]'), ('%g'):find('%g', 1, true), ('g'):match('%%g')",
            "x xx   1 nil",
        ),
        (
            "table.concat(table.move({1, 2, 3}, 1, 2, 2)), package.searchpath('a.b', '?.no')",
            "112 nil \n\tno file 'a/b.no'",
        ),
        ("io.popen('printf \"a\\\\nb\"'):read('*L', 'L', '*L')", "a\n b nil"),
        ("(function(...) return arg[0], ({arg = 1}).arg end)()", "th 1"),
        ("loadstring('local arg = 5 return (function(...) return arg end)()')()", "5"),
    ],
)
def test_the_library(lua, expressions, values):
    assert lua.show(expressions) == values


@pytest.mark.skipif(ON_LUAJIT, reason="LuaJIT has these")
@pytest.mark.parametrize("code", ["goto done ::done::", "x = 1LL", "x = 0b11"])
def test_what_lua51_cannot_have_is_a_clear_error(lua, code):
    assert lua.error(f"\n{code}").startswith("test:2: ")
    assert "needs LuaJIT" in lua.error(code)


@pytest.mark.luajit
def test_a_loop_with_lengths_is_compiled(lua):
    lua.run(f"""{BOX} local list, isCompiled = {{}}, false
        jit.flush()
        jit.attach(function(event, trace)
           isCompiled = isCompiled or event == 'stop' and require('jit.util').traceinfo(trace).linktype == 'loop'
        end, 'trace')
        for i = 1, 1e4 do list[#list + 1] = #box + #'abc' + #t end
        assert(isCompiled)""")
