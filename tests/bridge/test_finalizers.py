"""Finalizers and debug hooks, which Lua runs wherever the program happens to be."""

import pytest
from helpers import ON_LUAJIT, th

# `intrude` uses the draft, the scratch tensors and the kernels' buffers, and moves the memory that `work` is reading.
WORK = """
require 'nn'
local matrix, other, moving = torch.range(1, 60):view(6, 10), torch.rand(7, 9), torch.ones(40)
local layer, picture, noise = nn.SpatialConvolution(2, 3, 3, 3), torch.rand(2, 6, 6), torch.rand(2, 6, 6)
local twin, expected = layer:clone(), layer:forward(picture):sum()
intrusions = 0
function intrude()
  intrusions = intrusions + 1
  other:t():sum(2):sort(1)
  twin:forward(noise)
  moving:set(torch.ones(40))
end
function work()
  assert(matrix:narrow(2, 3, 4):sum() == 708)
  assert(matrix:t():max(1):sum() == 210)
  assert(moving:view(5, 8):t():cumsum(2):sum() == 120)
  assert(layer:forward(picture):sum() == expected)
end
"""

MAKERS = [
    "getmetatable(newproxy(true)).__gc = f",
    "debug.setmetatable(newproxy(), {__gc = f})",
    pytest.param("require('ffi').gc(require('ffi').new('int[1]'), f)", marks=pytest.mark.luajit),
    pytest.param(
        "Box = Box or require('ffi').metatype('struct { int n; }', {__gc = f}) Box()", marks=pytest.mark.luajit
    ),
]


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("start", ["loop()", "coroutine.wrap(loop)()"])
def test_a_finalizer_disturbs_no_operation_and_runs_once(lua, make, start):
    lua.run(f"""{WORK}
        local f = intrude
        local function loop() for _ = 1, 600 do {make} work() end end
        {start}
        collectgarbage()""")
    assert lua.show("intrusions") == "600"


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize(
    "step", ["local _ = x[1]", "x:clone()", "torch.eye(2)", "garbage = {}", "collectgarbage('step')"]
)
def test_a_finalizer_is_not_put_off_for_ever(lua, make, step):
    lua.run(f"""
        local x, isDone = torch.ones(2, 2), false
        local function make(f) {make} end
        coroutine.wrap(make)(function() isDone = true end) -- which leaves nothing on this stack
        for _ = 1, 1e5 do
          if isDone then return end
          {step}
        end
        error('it never ran')""")


def test_a_finalizer_runs_while_a_coroutine_does(lua):
    lua.run("""
        coroutine.wrap(function() getmetatable(newproxy(true)).__gc = function() isDone = true end end)()
        coroutine.wrap(function()
          for _ = 1, 1e5 do garbage = {} end
          assert(isDone)
        end)()""")


def test_finalizers_run_newest_first_on_whole_objects(lua):
    code = """
        local function make(name)
          local proxy = newproxy(true)
          getmetatable(proxy).__index = {name = name}
          getmetatable(proxy).__gc = function(self) io.write(self.name) end
          return proxy
        end
        kept = {make('a'), make('b'), make('c')}
        kept = nil
        collectgarbage()"""
    assert lua.run(code) == "cba"


def test_a_proxy_with_an_environment_of_its_own_lives_on(lua):
    code = """
        proxy = newproxy(true)
        getmetatable(proxy).__gc = function() io.write('finalized') end
        debug.setfenv(proxy, {})
        collectgarbage() collectgarbage() io.write('alive ')
        proxy = nil
        collectgarbage()"""
    assert lua.run(code) == "alive finalized"


def test_an_error_in_a_finalizer_is_not_lost_and_stops_no_other(lua):
    output = lua.run("""
        local function make(f) getmetatable(newproxy(true)).__gc = f end
        make(function() io.write('ran') end)
        make(function() error('broken') end)
        local ok, problem = pcall(collectgarbage)
        if not ok then io.stderr:write(problem) end
        collectgarbage()""")
    assert output == "ran"
    assert "test:4: broken" in lua.stderr


def test_at_exit_only_the_finalizers_that_are_left_run():
    made = "ffi.gc(ffi.new('int[1]'), f)" if ON_LUAJIT else "newproxy(true) getmetatable(p).__gc = f"
    code = f"""
        local _, ffi = pcall(require, 'ffi')
        local function make(n)
          local function f() io.write(torch.ones(n):sum(), ' ') end
          local p = {made}
          return p
        end
        local function drop() local p = newproxy(true) getmetatable(p).__gc = function() io.write('dropped ') end end
        kept = {{make(2), make(300000)}}
        drop()
        collectgarbage()"""
    run = th("-e", code)
    assert (run.returncode, run.stdout, run.stderr) == (0, "dropped 300000 2 ", "")


@pytest.mark.luajit
@pytest.mark.parametrize("can_be_interrupted", [False, True])
@pytest.mark.parametrize("when", ["'l'", "'cr'", "'', 97"])
def test_a_hook_disturbs_no_operation(lua, when, can_be_interrupted):
    if can_be_interrupted:
        lua.session.allow_interrupts()
    lua.run(f"""{WORK}
        work() intrude()
        debug.sethook(intrude, {when})
        for _ = 1, 3 do work() end
        debug.sethook()
        assert(intrusions > 3)""")


def test_a_script_gets_its_own_hook_back(lua):
    lua.run("function f() end debug.sethook(f, 'l', 5000) hook, mask, count = debug.gethook() debug.sethook()")
    assert lua.show("hook == f, mask, count") == "true l 5000"


@pytest.mark.luajit
def test_the_finalizer_of_a_metatype_runs_as_lua_closes():
    run = th("-e", "kept = require('ffi').metatype('struct { int n; }', {__gc = function() io.write('ran') end})()")
    assert (run.returncode, run.stdout, run.stderr) == (0, "ran", "")
