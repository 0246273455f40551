import colorsys

import pytest

VALUES = [
    ("scale(x, 5, 1)", "1x5[2.5 3 3.5 4 4.5]"),
    ("scale(x:byte(), 1, 1)", "1x1[4]"),
    ("scale(x[{{}, {1}}], 3, 2, 'bicubic')", "2x3[1 1 1 4 4 4]"),
    ("scale(x, '5x2', 'bicubic')", "2x5[1 1.5 2 2.5 3 4 4.5 5 5.5 6]"),
    ("scale(torch.Tensor(1, 2), x, 'simple')", "1x2[1 2]"),
    ("crop(x, 'br', 2, 1)", "1x2[5 6]"),
    ("crop(nil, x:long(), 1, 0, 2, 2)", "2x1[2 5]"),
    ("crop(torch.Tensor(1, 2), x, 1, 1)", "1x2[5 6]"),
    ("translate(x, -1, 1)", "2x3[0 0 0 2 3 0]"),
    ("translate(x, 0, -3)", "2x3[0 0 0 0 0 0]"),
    ("hflip(x, x)", "2x3[3 2 1 6 5 4]"),
    ("vflip(x:t())", "3x2[3 6 2 5 1 4]"),
    ("rotate(x, x, math.pi)", "2x3[6 5 4 3 2 1]"),
    ("rotate(x:byte(), math.pi, 'bilinear')", "2x3[6 5 4 3 2 1]"),
    ("polar(x)[1]", "3[5 5 5]"),
    ("warp(x, torch.Tensor{{{0.5, 9}}, {{0.5, 0}}}, 'bilinear', false, 'pad', -1)", "1x2[3 -1]"),
    ("warp(x:byte(), torch.ones(2, 1, 3), 'lanczos')", "1x3[5 6 6]"),
    ("affinetransform(x, -torch.eye(2), 'bicubic')", "2x3[6 5 4 3 2 1]"),
    ("convolve(x, torch.FloatTensor{{1, 0, 0}}, 'same')", "2x3[2 3 0 5 6 0]"),
    ("dilate(x:eq(1), torch.Tensor{{1, 1, 0}})", "2x3[1 1 0 0 0 0]"),
    ("erode(x:gt(1))", "2x3[0 0 1 0 0 1]"),
    ("gaussianpyramid(x, {1, 0.7})[1]", "2x3[1 2 3 4 5 6]"),
    ("rgb2y(torch.ByteTensor{{{255}}, {{0}}, {{0}}})", "1x1x1[76]"),
    ("rgb2hsv(torch.ByteTensor{{{0}}, {{255}}, {{0}}, {{7}}})", "4x1x1[85 255 255 7]"),
    ("y2jet(torch.ByteTensor{1, 2})", "3x1x2[128 128 255 0 128 0]"),
    ("minmax{tensor = x, min = 2, max = 4, saturate = true}", "2x3[0 0 0.5 1 1 1]"),
    ("toDisplayTensor{input = torch.Tensor{{{0}}, {{2}}, {{4}}, {{1}}}, nrow = 3}", "2x3[0 0.5 1 0.25 1 1]"),
    ("drawRect(torch.ByteTensor(3, 3, 4):zero(), 2, 1, 9, 3)[1]", "3x4[0 255 255 255 0 255 0 0 0 255 255 255]"),
    ("drawText(torch.zeros(3, 2, 3), 'T', -2, 0, {wrap = false})[1]", "2x3[1 1 1 1 0 0]"),
    (
        "drawText(torch.zeros(3, 1, 3), 'T', 1, -2, {bg = {255, 0, 0}, color = {0, 0, 0}, wrap = false})[1]",
        "1x3[0 1 1]",
    ),
]

MISUSES = [
    ("scale(torch.ones(1, 3, 2, 2), 4)", "image.scale: expected an HxW or KxHxW tensor, got a tensor of size 1x3x2x2"),
    ("scale(x, 'big')", "got 'big'"),
    ("scale(x, 0/0, 2)", "the width should be finite"),
    ("scale(x:long(), 2, 2)", ":float()"),
    ("scale(torch.Tensor(2, 4, 4), rgb)", "depths do not match"),
    ("crop(x, 1, 0, 4, 2)", "outside bounds"),
    ("crop(x, 2, 0, 1, 2)", "empty"),
    ("flip(x, 3)", "at least 3 dimensions"),
    ("rotate(x)", "a number for theta"),
    ("warp(x, x)", "2xHxW, got 2x3"),
    ("warp(x, torch.zeros(2, 1, 1) / 0)", "NaN"),
    ("rgb2hsv(x)", "3xHxW"),
    ("rgb2yuv(rgb:byte())", "not supported for whole numbers"),
    ("y2jet(x - 1)", "counted from 1"),
    ("toDisplayTensor{x, x:t()}", "image 2 to be the size of the first"),
    ("drawText(rgb, 'a', 1, 1, {color = 'red'})", "a colour such as"),
]


@pytest.mark.parametrize(("call", "expected"), VALUES)
def test_values(image, call, expected):
    assert image.show(f"image.{call}") == expected


@pytest.mark.parametrize(("call", "phrase"), MISUSES)
def test_misuse(image, call, phrase):
    message = image.error(f"image.{call}")
    assert message.startswith("test:1: ") and phrase in message


def test_a_result_never_shares_memory_with_its_source(image):
    image.run("""for _, y in ipairs{image.scale(x, 3, 2), image.scale(x, 3, 2, 'simple'), image.crop(x, 0, 0, 3, 2),
        image.translate(x, 0, 0), image.toDisplayTensor(x), image.gaussianpyramid(x, {1})[1]} do y:zero() end""")
    assert image.show("x") == "2x3[1 2 3 4 5 6]"


@pytest.mark.parametrize("space", ["hsv", "hsl", "yuv", "lab"])
@pytest.mark.parametrize("kind", ["float", "double"])
def test_colour_spaces_are_reversible(image, space, kind):
    assert float(image.show(f"image.{space}2rgb(image.rgb2{space}(rgb:{kind}())):double():dist(rgb)")) < 1e-2


def test_hues_agree_with_the_standard_library(image):
    def pixels(expression):
        numbers = image.show(f"{expression}:permute(2, 3, 1)").partition("[")[2][:-1].split()
        return zip(*[map(float, numbers)] * 3)

    for rgb, hsv, (h, s, light) in zip(*map(pixels, ["rgb", "image.rgb2hsv(rgb)", "image.rgb2hsl(rgb)"])):
        assert hsv == pytest.approx(colorsys.rgb_to_hsv(*rgb))
        assert (h, light, s) == pytest.approx(colorsys.rgb_to_hls(*rgb))


def test_every_printable_character_has_its_own_glyph(image):
    image.run("""local seen = {}
        for code = 33, 127 do
           local cell = image.drawText(torch.zeros(3, 8, 7), string.char(code), 0, 0)[1]
           local pixels = table.concat(cell:view(-1):totable())
           assert(cell:sum() > 0 and not seen[pixels], code)
           seen[pixels] = true
        end""")
