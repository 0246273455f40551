"""Whatever a program does, the outcome is a result or a Lua error. Each runs in a process of its own."""

from pathlib import Path

import pytest
from helpers import th

CALLS = Path(__file__).with_name("calls.lua")


@pytest.mark.parametrize(
    ("group", "rounds"),
    [("torch", 15), ("tensors", 12), ("storages", 10), ("nn", 15), ("image", 30), ("libraries", 10)],
)
def test_wrong_arguments_give_lua_errors(group, rounds, tmp_path):
    run = th(CALLS, group, 1, rounds, cwd=tmp_path)
    assert run.returncode == 0
    assert "Warning" not in run.stderr
    assert [line for line in run.stdout.splitlines() if line.startswith("FAULT")] == []
    assert int(run.stdout.splitlines()[-1]) > 1000


RUNAWAYS = [
    ("local function f() return 1 + f() end f()", "stack overflow"),
    ("local function f() ('a'):gsub('a', f) end f()", "stack overflow"),
    ("local function f() coroutine.wrap(f)() end f()", "stack overflow"),
    ("local function f() assert(coroutine.resume(coroutine.create(f))) end f()", "stack overflow"),
    ("local function f() torch.ones(1):apply(f) end f()", "stack overflow"),
    ("local C = torch.class('C') function C:__init() _G.C() end _G.C()", "stack overflow"),
    ("local t = {} t[1] = t torch.Tensor(t)", "nested"),
    ("local t = {} t[1] = t require('cjson').encode(t)", "nesting"),
    ("local t = {} t[1] = t require('nn').FlattenTable():forward(t)", "stack overflow"),
    ("torch.Tensor(2^31, 2^31, 2^31)", "not enough memory"),
    ("torch.ones(1):expand(2^50):clone()", "not enough memory"),
    ("torch.ones(3):repeatTensor(2^40, 2^40)", "not enough memory"),
    ("torch.ones(2, 2):bhistc(2^62)", "size overflows"),
    ("torch.randperm(2^50)", "not enough memory"),
    ("require('image').getSize('a\\0b')", "zero byte"),
    ("torch.setmetatable({}, 'torch.DoubleTensor'):fill(1)", "invalid arguments"),
]


def test_pcall_catches_what_is_too_deep_or_too_large():
    program = "".join(
        f"print(select(2, pcall(function() {code} end)):gsub('\\n', ' '):sub(-300))\n" for code, _ in RUNAWAYS
    )
    run = th("-e", program)
    assert (run.returncode, run.stderr) == (0, "")
    for (code, phrase), message in zip(RUNAWAYS, run.stdout.splitlines(), strict=True):
        assert phrase in message, code


def test_a_subscript_that_changes_its_tensor_stays_inside_the_storage():
    run = th(
        "-e",
        """local x, small = torch.ones(1000, 2), torch.Tensor(torch.Storage(1), 1, 1, 2^40, 1, 1)
        local function change(_, i) x:set(small) return i == 1 and 1 or nil end
        pcall(function() x[{1000, setmetatable({}, {__index = change})}] = 5 end)
        io.write(small[1][1])""",
    )
    assert (run.returncode, run.stdout) == (0, "0")


def test_a_coroutine_that_nothing_else_holds_may_call_python():
    run = th(
        "-e",
        """print(coroutine.resume(coroutine.create(function()
          local total = 0
          for i = 1, 20 do
            total = total + torch.Tensor{{{1, 2}}, {{3, i}}}:prod()
            collectgarbage()
          end
          return total
        end)))""",
    )
    assert run.stdout.split() == ["true", "1260"]


def test_an_error_in_a_wrapped_coroutine_names_both_places(lua):
    message = lua.error("local step = coroutine.wrap(function() error('x') end)\nstep()")
    assert message == "test:2: test:1: x"
