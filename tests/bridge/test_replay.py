"""Recorded calls against the Python core: the same bits on fresh data, and no replay where one would be wrong."""

import random
import re

import pytest
from helpers import th
from random_calls import ELEMENTWISE, PRELUDE, call

pytestmark = pytest.mark.luajit

# With no other shortcut, and little patience. A recording that fails its rehearsal is safe, but shows a fault.
EAGER = """
replays = 0
local call = require 'threpl.call'
local bind = call.bindReplay
function call.bindShortcut() end
function call.bindReplay(recorder, kinds)
  local steps = require 'threpl.fast.memory.steps'
  if replays == 0 then
    local run = steps.run
    function steps.run(program)
      local hasEnded = run(program)
      replays = replays + (hasEnded and 1 or 0)
      if program.agrees and not (hasEnded and program.agrees()) then io.stderr:write('differs: ', current, '\\n') end
      return hasEnded
    end
    replays, require('threpl.fast.memory.replay').patience = 1, 2
  end
  return bind(recorder, kinds)
end
"""

# The last runs of a case meet NaN and infinities.
REPEATS = """
local plain, run = T, 0
function T(name, ...)
  local x = plain(name, ...)
  return run > 11 and (name == 'Float' or name == 'Double') and x:apply(odd) or x
end
function train(layer, x)
  layer:type(x:type()):zeroGradParameters()
  local y = layer:forward(x):clone()
  local scale = x:size(1) % 2 == 0 and 0.5 or torch.uniform()
  return y, layer:backward(x, y, scale), select(2, layer:parameters()), layer.running_var
end
function judge(loss, x, target) return loss:type(x:type()):forward(x, target), loss:backward(x, target) end
function repeated(number, f)
  current = number
  for i = 1, 13 do
    run = i
    if i < 9 then torch.manualSeed(i) pcall(f) else case(number * 13 + i, f) end
  end
end
"""

OF_ROWS = ["PReLU()", "SoftPlus()", "SoftMax()", "LogSoftMax()", "Normalize(2)", "SoftShrink()", "Euclidean(W,2)"]
OF_ROWS += ["BatchNormalization(W)", "BatchNormalization(W,0.1,0.3,false)", "TemporalConvolution(W,3,2)"]
OF_ROWS += ["TemporalMaxPooling(2)", "PReLU(W)", "WeightedEuclidean(W,2)"]
OF_PICTURES = ["BatchNormalization(2)", "CrossMapLRN(3)", "UpSamplingNearest(2)", "UpSamplingBilinear(2)", "SoftMax()"]
OF_PICTURES += ["MaxPooling(K,2,S,S,P,P)", "MaxPooling(3,K,2,2):ceil()", "AveragePooling(K,2,S,S,P,P)"]
OF_PICTURES += ["ReflectionPadding(P,1,2,-1)", "ReplicationPadding(K,P,1,S)", "AdaptiveMaxPooling(2,K)"]
OF_PICTURES += ["FractionalMaxPooling(2,2,K,2)", "DilatedConvolution(2,3,2,2,1,1,P,P,2,S)"]
OF_PICTURES += [
    "Convolution(2,K,3,K,S,S,P,P)",
    "FullConvolution(2,3,K,2,S,S,P,0)",
]
CRITERIA = ["Abs", "MSE", "SmoothL1", "DistKLDiv", "Margin", "SoftMargin", "HingeEmbedding"]


def recurring_call(rng):
    real, name = rng.choice(["Float", "Double"]), rng.choice(["Float", "Double", "Byte", "Int", "Long"])
    rows, columns = (rng.choice([2, 3, 5, 13, 20]) for _ in range(2))
    dim, flag = rng.randint(1, 2), rng.choice(["true", "false"])

    def tensor(*sizes, kind=real):
        return f"T('{kind}',{rng.randrange(8)},{','.join(map(str, sizes or (rows, columns)))})"

    def settled(layer):
        values = {"W": columns, "K": rng.randint(2, 3), "S": dim, "P": rng.randint(0, 1)}
        return re.sub(r"\b[WKSP]\b", lambda letter: str(values[letter[0]]), layer)

    x, any_x, length = tensor(), tensor(kind=name), (rows, columns)[dim - 1]
    places = f"{tensor(3, kind='Long')}:random({length + (rng.random() < 0.2)})"
    slices = tensor(*((3, columns), (rows, 3))[dim - 1], kind=name)
    pictures = tensor(*rng.choice([[], [1], [3]]), 2, rng.choice([4, 7]), rng.choice([4, 5, 14]))
    picture = tensor(3, rows, columns, kind=rng.choice([real, real, "Byte"]))
    mode = rng.choice(["'simple'", "'bilinear'"])
    result = rng.choice(["", f"{tensor()},"])
    return rng.choice(
        [
            *[f"return train(nn.{settled(rng.choice(OF_ROWS))}, {x})"] * 3,
            *[f"return train(nn.Spatial{settled(rng.choice(OF_PICTURES))}, {pictures})"] * 5,
            f"return train(nn.TemporalConvolution({columns},4,{dim}), {tensor(3, rows, columns)})",
            f"return train(nn.UpSampling(2,'linear'), {tensor(2, 1, 2, 3, 3)})",
            f"return torch.bmm({tensor(3, rows, columns)},{tensor(3, columns, 2)}), {x} * {tensor(columns)}",
            f"return judge(nn.{rng.choice(CRITERIA)}Criterion(), {x}, {tensor()})",
            f"return judge(nn.BCECriterion(), {x}:sigmoid():mul(1.001), {tensor()})",
            f"return judge(nn.MultiMarginCriterion({dim}), {x}, {tensor(rows, kind='Long')}:random({columns}))",
            f"local x = {any_x} return x:prod({dim}), x:sum({dim}), x:cumsum({dim}), x:sum(), x:trace(), x:max()",
            f"local x = {tensor(3, rows, columns)} return x:sum({dim + 1}), x:var({dim}), x:norm(1.5,{dim}), x:mean()",
            f"return torch.tril({result}{x},{dim - 1}), torch.diag({any_x}), torch.diag({tensor(rows)},-1)",
            f"return torch.renorm({result}{x},{dim},{dim},3), torch.eye({rows}), torch.linspace(0,{dim},{columns})",
            f"return {any_x}:index({dim},{places}), {any_x}:indexFill({dim},{places},2)",
            f"return {any_x}:indexCopy({dim},{places},{slices}), {any_x}:indexAdd({dim},{places},{slices})",
            f"local x = {x} return x:ge(-5):all(), x:gt(5):any(), x:equal(x:clone():clamp(-6,6)), x:std({dim},{flag})",
            f"return image.scale({picture},{rows + 2},{columns // 2 + 1},{mode}), image.flip({picture},{dim + 1})",
            f"return image.rotate({picture},{rng.uniform(-4, 4)},{mode}), image.translate({picture},1,-1)",
            f"return image.rotate({picture},torch.uniform(-4,4),{mode}), image.crop({picture},1,0,{columns},2)",
            f"return torch.conv2({tensor(2, 5, 6)},{tensor(*rng.choice([[], [3]]), 2, dim, 3)},'{rng.choice('FV')}')",
            f"return torch.histc({x},4), torch.bhistc({x},3,-1,{dim})",
            f"return torch.repeatTensor({any_x},{dim},2), image.convolve({tensor(3, rows, 5)},{tensor(3, 3)},'same')",
            f"return image.{rng.choice(['rgb2hsv', 'rgb2hsl', 'rgb2y', 'rgb2yuv', 'hsl2rgb'])}({picture})",
        ]
    )


def compare(calls, tmp_path):
    """Gives the number of replays."""
    script = tmp_path / "calls.lua"
    cases = [f"repeated({i}, function() {code} end)" for i, code in enumerate(calls)]
    script.write_text(EAGER + PRELUDE + ELEMENTWISE + REPEATS + "\n".join([*cases, "print(replays)"]))
    replayed, core = (th(script, env={"THREPL_SHORTCUTS": switch}) for switch in "10")
    assert [calls[int(line.split()[1])] if "differs" in line else line for line in replayed.stderr.splitlines()] == []
    assert (replayed.returncode, core.returncode, core.stderr) == (0, 0, "")
    assert core.stdout.count("\ntrue") > 2.5 * len(calls)
    (*left, replays), (*right, _) = (run.stdout.replace("-nan", "nan").splitlines() for run in (replayed, core))
    assert {calls[i // 5] for i, (a, b) in enumerate(zip(left, right, strict=True)) if a != b} == set()
    return int(replays)


@pytest.mark.parametrize("seed", range(1))
def test_replays_have_the_bits_of_the_core(seed, tmp_path):
    rng = random.Random(seed)
    calls = [recurring_call(rng) for _ in range(130)] + [call(rng) for _ in range(60)]
    assert compare(calls, tmp_path) > 10 * len(calls)


@pytest.fixture
def often(lua):
    lua.run("function often(f) for _ = 1, 100 do f() end end")
    return lua


def test_a_result_that_overlaps_its_operand_is_left_to_the_core(often):
    often.run("""
        local result, x, both = torch.Tensor(3, 3), torch.ones(3, 3), torch.range(1, 12):view(4, 3)
        often(function() torch.tril(result, x) end)
        shifted = torch.tril(both:narrow(1, 2, 3), both:narrow(1, 1, 3)):clone():view(9)""")
    assert often.show("shifted") == "9[1 0 0 4 5 0 7 8 9]"


def test_a_storage_that_has_shrunk_is_not_read(often):
    often.run("x = torch.ones(3, 3) often(function() x:trace() end) x:storage():resize(4)")
    assert "out of bounds of its storage" in often.show("select(2, pcall(x.trace, x))")


def test_a_bad_index_changes_nothing_after_many_good_ones(often):
    often.run("""
        x, rows, terms = torch.zeros(2, 2), torch.LongTensor{1, 1}, torch.ones(2, 2)
        often(function() x:indexAdd(1, rows, terms) end)
        rows[2] = 3""")
    assert "index out of range" in often.show("select(2, pcall(x.indexAdd, x, 1, rows, terms))")
    assert often.show("x:view(4)") == "4[200 200 0 0]"


def test_each_replay_gives_a_tensor_of_its_own(often):
    often.run("often(function() torch.eye(2):fill(7) end)")
    assert often.show("torch.eye(2):view(4), torch.eye(1):view(1)") == "4[1 0 0 1] 1[1]"


def test_recordings_take_bounded_memory(lua):
    lua.run("""
        require('threpl.fast.memory.replay').patience = 1
        collectgarbage()
        local before = collectgarbage('count')
        for i = 1, 120 do torch.linspace(0, i, 60000) end -- each would keep half a megabyte
        require('threpl.fast.memory.replay').patience = 100
        for i = 1, 30000 do torch.linspace(0, i, 2) end
        collectgarbage()
        assert(collectgarbage('count') - before < 18 * 1024)""")
