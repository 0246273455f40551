"""Pooling layers: special values, indices and older files."""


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
