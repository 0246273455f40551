"""Compiled code gives a vararg function its arguments, though it can be left for Ctrl-C at each function's entry."""

import pytest
from helpers import th

# The closure keeps the loop from being compiled, and os.clock ends a trace, so that traces start and end inside it.
SCRIPT = """
local flag
local function same(x) return x end
local function second(a, b, ...) if flag then a.v = 1 else a.v = 2 end return same(b) end
local function forward(a, b) return second(a, b) end
local function run()
   local wrong, t = 0, {}
   for i = 1, 5000 do
      local _ = function() end
      flag = i % 2 == 0
      local answer = forward(t, i)
      os.clock()
      if answer ~= i then wrong = wrong + 1 end
   end
   print('wrong', wrong)
end
assert(pcall(run))
"""


@pytest.mark.luajit
def test_a_side_trace_keeps_the_named_parameters(tmp_path):
    script = tmp_path / "varargs.lua"
    script.write_text(SCRIPT)
    result = th(script)
    assert (result.stdout.split()[:2], result.stderr) == (["wrong", "0"], "")
