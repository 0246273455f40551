"""`pairs` and `next` have one order in every process, and allow what Lua's own allow."""

import pytest
from helpers import th

WALKS = ["pairs(t)", "next, t"]
SIZES = [6, 100]  # below and above the size at which tables stop sharing their orders

PROGRAM = """
for i = 1, tonumber(arg[1]) do local _ = 'garbage' .. i end
collectgarbage('setpause', 100 + arg[1] % 100)
require 'nngraph'
torch.manualSeed(1)
local t = {}
for i = 1, 200 do t['key' .. torch.random(1e6)], t[torch.random(1e6)] = i, i end
for key in pairs(t) do io.write(key, ' ') end
for key in next, t do io.write(key, ' ') end
io.write(table.concat(tablex.keys(t), ' '), require('cjson').encode{plus = 1, minus = 2, times = 3, loop = 4})
local graph = loadstring([[local x = nn.Identity()() -- a node notes the name of the source that made it
   return {nn.gModule({x}, {nn.CAddTable(){nn.Linear(2, 2)(x), nn.Tanh()(x), nn.Sigmoid()(x), x}})}]], '=graph')()
io.write(torch.serialize({t, graph}, 'ascii'))
"""


def test_a_seeded_program_repeats_itself(tmp_path):
    outputs = []
    for name, garbage in ("a.lua", 0), ("another name.lua", 5017):
        (tmp_path / name).write_text(PROGRAM)
        done = th(tmp_path / name, garbage)
        assert done.returncode == 0, done.stderr
        outputs.append(done.stdout)
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("walk", WALKS)
def test_the_order(lua, walk):
    code = f"""local t = {{'x', false, b = 1, [true] = 1, a = false,
           [print] = 1, [false] = 1, [0] = 1, [2.5] = 1, B = 1}}
        for key in {walk} do io.write(key == print and 'print' or tostring(key), ' ') end"""
    assert lua.run(code) == "0 1 2 2.5 B a b false true print "


@pytest.mark.parametrize("size", SIZES)
def test_each_key_comes_once_whatever_is_cleared_and_asked_meanwhile(lua, size):
    lua.run(f"""
        local pool, t = {{true, false, print, {{}}, {{}}, torch.ones(1), 0, -1, 0.5}}, {{}}
        for i = 1, {size} do table.insert(pool, i) table.insert(pool, 'k' .. i) end
        local function any() return pool[torch.random(#pool)] end
        local function list(...) local keys = {{}} for key in ... do keys[#keys + 1] = key end return keys end
        for round = 1, 300 do
           for _ = 1, torch.random(0, {size}) do t[any()] = round end
           if round % 3 == 0 then t[0], t[1] = nil, nil end
           if round % 5 == 0 then
              local a, b = list(next, t), list(pairs(t))
              for i = 1, math.max(#a, #b) do assert(rawequal(a[i], b[i]), 'the two differ') end
           end
           local due, step = {{}}, round % 2 == 0 and next or pairs(t)
           for _, key in ipairs(pool) do due[key] = t[key] end
           for key, value in step, t do
              assert(due[key] == value, 'twice, or cleared')
              due[key] = nil
              local other, action = any(), torch.random(round % 4 == 0 and 8 or 40)
              if action <= 4 or round % 7 == 0 then t[key] = nil end
              if action == 5 then t[other], due[other] = nil, nil end
              if action == 6 and t[other] then t[other], due[other] = -round, due[other] and -round end
              if action == 2 or action == 7 then next(t) end
              if action == 3 then list(pairs(t)) end
              if action == 4 then list(next, t) end
           end
           for _, key in ipairs(pool) do assert(due[key] == nil, 'missed') end
        end""")


def test_a_list_stays_in_order_after_it_has_been_a_queue(lua):
    lua.run("""t = {} for i = 1, 100 do t[i] = i end
        for _ = 1, 50 do t[next(t)] = nil end
        for i = 1, 50 do t[i] = i end""")
    assert lua.run("for i in next, t do io.write(i, ' ') end").split() == [str(i) for i in range(1, 101)]


def test_next_goes_on_from_any_key(lua):
    assert lua.run("t = {a = 1, b = 2, c = 3} t.b = nil io.write(next(t, 'b'))") == "c3"
    assert lua.show("pairs{}({x = 1})") == "x 1"
    assert "invalid key" in lua.error("next(t, 'z')")


def test_asking_for_any_key_does_not_search_a_large_table(lua):
    code = """local t, steps = {}, 0
        for i = 1, 2000 do t['k' .. i] = i end
        if jit then jit.off() end
        debug.sethook(function() steps = steps + 1 end, '', 1000)
        for i = 1, 2000 do t[next(t)], t['a' .. i] = nil, i end
        debug.sethook()
        io.write(steps)"""
    assert int(lua.run(code)) < 2000  # thousands of instructions; a search each time would take over 20,000


@pytest.mark.parametrize("walk", WALKS)
def test_a_walk_keeps_nothing_alive(lua, walk):
    lua.run(f"""alive = setmetatable({{}}, {{__mode = 'v'}})
        local t = {{name = 1}}
        t[{{t}}], alive[1] = 1, t
        for _ in {walk} do end""")
    assert lua.run("collectgarbage() collectgarbage() io.write(tostring(alive[1]))") == "nil"


def test_they_are_saved_by_name(lua):
    lua.run("local next, pairs = next, pairs function f(t) for k in pairs(t) do return k .. next(t) end end")
    assert lua.show("torch.deserialize(torch.serialize(f)){b = 1, a = 1}") == "aa"


def test_a_hash_of_tds_has_that_order_too(lua):
    code = "for key in pairs(require('tds').Hash{d = 1, a = 1, e = 1, c = 1, b = 1}) do io.write(key) end"
    assert lua.run(code) == "abcde"


def test_a_hot_loop_over_lists_skips_nothing_after_it_has_met_another_table(lua):
    lua.run("""lists = {{1}, {1, 2}, {1, 2, 3}, {1, 2, 3, 4}, {1, 2, 3, 4, 5, 6}}
        source = [[local first, switch = ...
        for i = 1, 600 do
            local t, count = i == switch and {one = 1} or lists[i < switch and first or i % #lists + 1], 0
            for _ in pairs(t) do count = count + 1 end
            assert(count == math.max(#t, 1))
        end]]""")
    lua.run("for first = 1, #lists do for switch = 20, 400, 5 do loadstring(source)(first, switch) end end")
