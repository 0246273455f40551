"""Pooling layers: special values, indices and older files."""

import pytest


def test_nan_is_never_the_maximum(lua):
    lua.run("""require 'nn' local nan = 0 / 0
        m, x = nn.SpatialMaxPooling(2, 1), torch.Tensor {{{nan, 3, 4, nan, nan, nan, -math.huge, -math.huge}}}""")
    assert lua.show("m:forward(x), m.indices") == "1x1x4[3 4 -inf -inf] 1x1x4[2 3 0 0]"
    assert lua.show("m:backward(x, torch.ones(1, 1, 4))") == "1x1x8[0 1 1 0 0 0 0 0]"
    assert lua.show("nn.SpatialMaxUnpooling(m):backward(m.output, torch.range(1, 8):view(1, 1, 8))") == "1x1x4[2 3 0 0]"


def test_indices_survive_a_conversion_and_are_checked(lua):
    lua.run("""require 'nn' m, x = nn.SpatialMaxPooling(2, 1), torch.Tensor {{{1, 2}}}
        m:forward(x) m:float() x, g = x:float(), torch.FloatTensor {{{5}}}""")
    assert lua.show("m:backward(x, g)") == "1x1x2[0 5]"
    assert "do not fit planes of 2 elements" in lua.error("m.indices:fill(3) m:backward(x, g)")


def test_older_files_lack_padding_and_rounding_and_sum(lua):
    lua.run("""require 'nn' x = torch.range(1, 6):view(1, 2, 3)
        function old(m)
           m.padW, m.padH, m.ceil_mode, m.count_include_pad, m.divide, m.indices = nil
           return m
        end""")
    assert lua.show("old(nn.SpatialMaxPooling(2, 2)):forward(x)") == "1x1x1[5]"
    lua.run("m = old(nn.SpatialAveragePooling(2, 2))")
    assert lua.show("m, m:forward(x)") == "nn.SpatialAveragePooling(2x2, 1,1) 1x1x2[12 16]"
    assert lua.show("m:backward(x, torch.ones(1, 1, 2))") == "1x2x3[1 2 1 1 2 1]"


def test_fractional_windows_move_unless_fixed(lua):
    lua.run("""require 'nn' torch.manualSeed(1)
        local m, x = nn.SpatialFractionalMaxPooling(2, 2, 7, 7), torch.randn(6, 12, 12)
        local first = m:forward(x):clone()
        assert(m:fixPoolingRegions():forward(x):equal(first))
        assert(not m:fixPoolingRegions(false):forward(x):equal(first))""")


@pytest.mark.parametrize("kind", ["float", "double"])
@pytest.mark.parametrize("window", ["2, 2", "3, 2, 1, 2"])
@pytest.mark.parametrize("special", ["-0.0", "2 ^ -1074", "2 ^ -149", "-3e38", "0 / 0", "-math.huge", "math.huge"])
def test_small_inputs_pool_as_strided_ones_do(lua, kind, window, special):
    """On LuaJIT the first stays in Lua, unless it is not finite. Both have many ties."""
    lua.run(f"""require 'nn' torch.manualSeed(1)
        local x = torch.Tensor(2, 3, 7, 8):random(4):add(-3):{kind}()
        x[x:eq(1)] = {special}
        for _, input in ipairs {{x, x[1]}} do
           local a, b = nn.SpatialMaxPooling({window}):{kind}(), nn.SpatialMaxPooling({window}):{kind}()
           local strided = input:transpose(1, 3):contiguous():transpose(1, 3)
           assert(a:forward(input):equal(b:forward(strided)) and a.indices:equal(b.indices))
           local gradient = a.output:clone():random(9)
           local other = gradient:transpose(1, 3):contiguous():transpose(1, 3)
           assert(a:backward(input, gradient):equal(b:backward(strided, other)))
        end""")
