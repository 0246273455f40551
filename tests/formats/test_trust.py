"""A stranger's file does not get to run code, and one's own functions need no flag."""

import importlib.util
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from formats.samples import function, number, string, table, text
from helpers import Lua, th

import threpl
from threpl.formats.t7 import bytecode

COUNTER = "local n = 40 function count(step) n = n + step return n end"
HINT = "--trust-files or set THREPL_TRUST_FILES=1"


@pytest.fixture
def stranger(lua, tmp_path, monkeypatch):
    """Runs code under another account."""

    def run(code):
        with monkeypatch.context() as patch:
            patch.setenv("HOME", str(tmp_path / "elsewhere"))
            other = Lua()
            other.run(code)
            other.session.close()

    return run


@pytest.mark.parametrize("mode", ["binary", "ascii"])
def test_ones_own_closures_run_next_week(lua, tmp_path, mode):
    lua.run(f"{COUNTER} torch.save('a.t7', {{torch.ones(1e5), count, {{count, function() return 7 end}}}}, '{mode}')")
    assert th("-e", "t = torch.load('a.t7') io.write(t[2](2), t[3][2]())", cwd=tmp_path).stdout == "427"
    (key,) = Path.home().rglob("key")
    assert key.stat().st_mode & 0o077 == 0


def test_a_strangers_function_is_kept_whole_and_untrusted(lua, stranger, tmp_path):
    stranger(f"""require 'nn' {COUNTER} local net = nn.Sequential():add(nn.Tanh())
        net:get(1).updateOutput = function() ran = true end
        torch.save('model.t7', {{net = net, count = count, peek = function() return n end}})""")
    lua.run("t = torch.load('model.t7')")
    for call in ("t.net:forward(torch.ones(1))", "t.net:clone():forward(torch.ones(1))", "t.count(1)"):
        message = lua.error(call)
        assert "came from model.t7" in message and HINT in message
    lua.run("torch.save('mine.t7', {t, function() return 1 end}) u = torch.load('mine.t7') assert(u[2]() == 1)")
    assert "came from mine.t7" in lua.error("u[1].count(1)")
    threpl.save(threpl.load("mine.t7"), "python.t7")
    assert "came from python.t7" in lua.error("u = torch.load('python.t7') assert(u[2]() == 1) u[1].count(1)")
    assert lua.show("ran") == "nil"
    code = "t = torch.load('python.t7')[1] io.write(t.count(2), t.peek())"
    assert th("--trust-files", "-e", code, cwd=tmp_path).stdout == "4242"
    assert th("-e", code, cwd=tmp_path, env={"THREPL_TRUST_FILES": "1"}).stdout == "4242"


def test_a_seal_does_not_fit_other_upvalues(lua, tmp_path):
    lua.run("local shared = {'harmless'} torch.save('a.t7', {shared, function() return shared[1] end})")
    assert lua.show("torch.load('a.t7')[2]()") == "harmless"
    (tmp_path / "a.t7").write_bytes((tmp_path / "a.t7").read_bytes().replace(b"harmless", b"rm -rf /"))
    assert HINT in lua.error("torch.load('a.t7')[2]()")


def test_a_seal_does_not_vouch_for_what_is_put_around_it(lua, tmp_path):
    lua.run("torch.save('a.t7', function() return 1 end)")
    own = (tmp_path / "a.t7").read_bytes()
    (tmp_path / "b.t7").write_bytes(table(90, number(1), own, number(2), function(91, b"ran = true")))
    (tmp_path / "c.t7").write_bytes(own + function(91, b"ran = true"))
    assert HINT in lua.error("torch.load('b.t7')[2]()")
    assert HINT in lua.error("local f = torch.DiskFile('c.t7'):binary() f:readObject()() f:readObject()()")


@pytest.mark.parametrize("how", ["w", "rw"])
def test_the_objects_of_a_disk_file_are_sealed_with_those_that_they_refer_to(lua, tmp_path, how):
    lua.run(f"""local f, shared = torch.DiskFile('a', '{how}'), {{'harmless'}}
        f:writeObject(shared) f:writeInt(5) f:writeObject(function() return shared[1] end)
        place = f:position() f:writeObject(function() return 'alone' end) f:close()
        function second() local g = torch.DiskFile('a') g:readObject() g:readInt() return g:readObject() end""")
    assert lua.show("second()(), torch.DiskFile('a'):seek(place):readObject()()") == "harmless alone"
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes().replace(b"harmless", b"rm -rf /"))
    assert HINT in lua.error("second()()")


def test_a_home_that_cannot_be_written_stops_no_save(lua, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "file"))
    assert lua.run(f"{COUNTER} torch.save('a.t7', count) io.write(torch.load('a.t7')(1))") == "41"
    assert "a.t7 will need --trust-files" in lua.stderr and str(tmp_path / "file") in lua.stderr
    with pytest.warns(UserWarning, match="will need --trust-files"):
        threpl.save(threpl.load("a.t7"), "b.t7")
    lua.run("torch.serialize(count) torch.save('a.t7', {1, function() end})")
    assert lua.stderr == ""


def test_a_pipe_that_cannot_be_signed_says_so_once(lua):
    lua.run(f"""{COUNTER} local pipe = torch.PipeFile('cat > a.t7', 'w')
        pipe:writeObject(count) pipe:writeObject(function() return 1 end) pipe:close()""")
    assert lua.stderr.count("will need --trust-files") == 1


@pytest.mark.parametrize(
    "data",
    [
        "torch.serialize(value)",
        "torch.serialize(value, 'ascii')",
        "(function(f) f:writeObject(value) return f:storage():string():sub(1, -2) end)(torch.MemoryFile():binary())",
    ],
)
def test_what_was_serialised_and_written_by_hand_is_ones_own(lua, stranger, tmp_path, data):
    stranger("torch.save('theirs.t7', function() return 2 end)")
    lua.run(f"""{COUNTER} local value = {{count, torch.load('theirs.t7')}}
        local file = io.open('a.t7', 'wb') file:write({data}) file:close()""")
    done = th("-e", "t = torch.load('a.t7') io.write(t[1](1)) t[2]()", cwd=tmp_path)
    assert done.stdout == "41" and HINT in done.stderr


def test_a_layer_that_a_stranger_froze_stays_frozen(lua, stranger):
    stranger("""require 'nn' local layer = nn.Linear(1, 1) layer:zeroGradParameters()
        layer.accGradParameters = function() end torch.save('a.t7', layer)""")
    lua.run("m = torch.load('a.t7'):clone() m:forward(torch.ones(1)) m:backward(torch.ones(1), torch.ones(1))")
    assert lua.show("m.gradWeight") == "1x1[0]"


EMPTY = ["function() end", "function(self, x, ...) return end", "\n" * 200 + "function() --[[ frozen ]] end"]
NOT_EMPTY = ["function() return 1 end", "function(...) return ... end", "function() x = function() end end"]


@pytest.mark.parametrize("build", ["luajit20", "luajit21", "lua51", "lua52", "lua53"])
def test_an_empty_function_of_any_build_needs_no_trust(lua, tmp_path, build):
    if not importlib.util.find_spec(f"lupa.{build}"):
        pytest.skip("lupa lacks it here")
    cases = [(text, strips) for text in EMPTY + NOT_EMPTY for strips in ("true", "false")]
    program = f"""from lupa.{build} import LuaRuntime
for text, strips in {cases}: print(LuaRuntime(encoding=None).eval(f"string.dump({{text}}, {{strips}})").hex())"""
    dumps = map(bytes.fromhex, subprocess.check_output([sys.executable, "-c", program], text=True).split())
    for (source, _), code in zip(cases, dumps, strict=True):
        assert bytecode.does_nothing(code) == (source in EMPTY)
        assert not any(bytecode.does_nothing(code[:size]) for size in range(16))
        (tmp_path / "a.t7").write_bytes(function(1, code))
        lua.run("f = torch.load('a.t7') torch.save('b.t7', f)")
        assert lua.show("(pcall(f, 1))") == str(source in EMPTY).lower()
        assert threpl.load("b.t7").code == code


def test_harmless_names_need_no_trust(lua, stranger):
    stranger("""require 'nn' require 'optim'
        torch.save('a.t7', {math.sqrt, torch.add, torch.Tensor().sum, nn.Linear.updateOutput, optim.sgd, tostring})""")
    lua.run("""local t = torch.load('a.t7') assert(t[1] == math.sqrt and t[2] == torch.add and t[6] == tostring)
        assert(t[3](torch.ones(2)) == 2 and t[4] == nn.Linear.updateOutput and t[5] == optim.sgd)""")


@pytest.mark.parametrize(
    "code",
    [
        'return require("planted")["run"](...)',
        'return require("os")["execute"](...)',
        'return require("_G")["dofile"](...)',
        'return require("torch")["deserialize"](...)',
        'return require("image")["save"](...)',
        'return torch.getmetatable("torch.PipeFile")["new"](...)',
        'return torch.getmetatable("torch.ByteStorage")["new"](...)',
        'return torch.getmetatable("optim.Logger")["new"](...)',
    ],
)
def test_other_names_do(lua, tmp_path, code):
    (tmp_path / "planted.lua").write_text("ran = true return {}")
    (tmp_path / "a.t7").write_bytes(function(1, code.encode()))
    assert HINT in lua.error("torch.load('a.t7')()")
    assert lua.show("ran") == "nil"


def test_a_file_cannot_set_the_upvalues_of_a_bundled_function(lua, tmp_path):
    upvalues = table(2, number(1), table(3, string(b"value"), number(5)))
    (tmp_path / "a.t7").write_bytes(struct.pack("<ii", 8, 1) + text(b'return require("torch")["add"](...)') + upvalues)
    assert lua.show("torch.load('a.t7')(torch.ones(1), 1), torch.add(torch.ones(1), 2)") == "1[2] 1[3]"


def test_another_builds_bytecode_is_kept_and_says_so_when_called(lua, tmp_path):
    junk = b"\x1bLJ\x01junk"
    (tmp_path / "a.t7").write_bytes(table(1, number(1), function(2, junk), number(2), number(42)))
    assert lua.run("t = torch.load('a.t7') torch.save('b.t7', t) io.write(t[2])") == "42"
    assert "came from a.t7 as the bytecode of another Lua build" in lua.error("t[1]()")
    assert threpl.load("b.t7")[0].code == junk


def test_a_function_that_python_makes_up_is_not_signed(lua):
    threpl.save(threpl.SavedFunction(b"return 1"), "a.t7")
    assert HINT in lua.error("torch.load('a.t7')()")
