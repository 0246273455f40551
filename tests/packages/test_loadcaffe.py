"""Caffe models, written here field by field, against NumPy."""

import struct

import numpy as np
import pytest
from helpers import th
from scipy.ndimage import uniform_filter
from scipy.signal import correlate

KINDS = {"Convolution": 4, "ReLU": 18, "Pooling": 17, "InnerProduct": 14, "Softmax": 20, "Dropout": 6, "Slice": 33}
KINDS |= {"Data": 5, "SoftmaxWithLoss": 21, "Split": 22, "Flatten": 8}
SETTINGS = {"LRN": (18, 118), "Convolution": (10, 106), "Pooling": (19, 121), "Dropout": (12, 108)}
SETTINGS |= {"InnerProduct": (17, 117), "Softmax": (39, 125), "ReLU": (30, 123), "Flatten": (0, 135)}
SETTINGS |= {"PReLU": (0, 131), "BatchNorm": (0, 139), "Scale": (0, 142), "Input": (0, 143)}
TRAIN, TEST = {1: 0}, {1: 1}
RANDOM = np.random.default_rng(0)
WEIGHT, BIAS = RANDOM.normal(size=(4, 1, 3, 2)).astype("f"), RANDOM.normal(size=4).astype("f")
MATRIX, X = RANDOM.normal(size=(3, 36)).astype("f"), RANDOM.normal(size=(2, 7, 6))


def varint(n):
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)


def field(number, value):
    if isinstance(value, list):
        return b"".join(field(number, item) for item in value)
    if isinstance(value, dict):
        return field(number, b"".join(field(*pair) for pair in value.items()))
    if isinstance(value, int):
        return varint(number << 3) + varint(value % 2**64)
    if isinstance(value, float):
        return varint(number << 3 | 5) + struct.pack("<f", value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def blob(array, is_old):
    if is_old:
        sizes = b"".join(field(i, size) for i, size in enumerate((1, 1, 1, *array.shape)[-4:], 1))
    else:
        sizes = field(7, field(1, b"".join(map(varint, array.shape))))
    return sizes + field(8 if array.dtype == float else 5, array.tobytes())


def layer(is_old, name, kind, bottom, blobs=(), settings=None, top=None, include=(), exclude=()):
    numbers = (4, 5, 2, 3, 32, 33, 6) if is_old else (1, 2, 3, 4, 8, 9, 7)
    parts = [name.encode(), KINDS[kind] if is_old else kind.encode(), bottom.encode().split()]
    parts += [(top or name).encode().split(), list(include), list(exclude), [blob(b, is_old) for b in blobs]]
    body = b"".join(map(field, numbers, parts))
    if settings:
        body += field(SETTINGS[kind][not is_old], settings)
    return field(2 if is_old else 100, body)


def model(is_old):
    return field(1, b"net") + b"".join(
        layer(is_old, *arguments)
        for arguments in [
            ("conv1", "Convolution", "data", [WEIGHT, BIAS], {5: 2}),
            ("relu1", "ReLU", "conv1"),
            ("pool1", "Pooling", "relu1", [], {2: 2, 3: 2}),
            ("drop", "Dropout", "pool1", [], {1: 0.3}),
            ("fc", "InnerProduct", "drop", [MATRIX]),
            ("prob", "Softmax", "fc"),
        ]
    )


@pytest.mark.parametrize("is_old", [True, False])
def test_a_model_gives_caffes_answer(lua, tmp_path, is_old):
    (tmp_path / "m.caffemodel").write_bytes(model(is_old))
    np.save(tmp_path / "x.npy", X)
    printed = lua.run("""net = require('loadcaffe').load('m.prototxt', 'm.caffemodel', 'nn') net:evaluate()
        local npy = require 'npy4th'
        npy.savenpy('y.npy', net:forward(npy.loadnpy('x.npy')))""")
    assert printed.startswith("Successfully loaded m.caffemodel\t\nconv1: 4 1 3 2")
    assert lua.show("#net, net:get(1).name, net:get(4).p, net:get(5).name") == "7 conv1 0.3 torch_view"
    planes = np.array([correlate(X[i // 2], WEIGHT[i, 0], "valid") + BIAS[i] for i in range(4)]).clip(0)
    pooled = np.pad(planes, ((0, 0), (0, 1), (0, 1))).reshape(4, 3, 2, 3, 2).max(axis=(2, 4))  # Caffe rounds up
    scores = np.exp(MATRIX @ pooled.ravel())
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), scores / scores.sum(), 1e-6)


@pytest.mark.parametrize(("region", "window"), [(0, (3, 1, 1)), (1, (1, 3, 3))])
def test_local_response_normalisation(lua, tmp_path, region, window):
    unused = layer(False, "fc", "InnerProduct", "norm", [MATRIX])
    (tmp_path / "m").write_bytes(layer(False, "norm", "LRN", "data", [], {1: 3, 2: 0.5, 4: region}) + unused)
    np.save(tmp_path / "x.npy", X)
    lua.run("""local npy, norm = require 'npy4th', require('loadcaffe').load('p', 'm'):get(1)
        npy.savenpy('y.npy', norm:forward(npy.loadnpy('x.npy')))""")
    expected = X / (1 + 0.5 * uniform_filter(X**2, window, mode="constant")) ** 0.75
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), expected)


def test_a_layer_that_cannot_be_had_is_never_skipped(lua, tmp_path):
    (tmp_path / "m").write_bytes(model(False) + layer(False, "sum", "Eltwise", "prob"))
    assert "warning: the layer 'sum' is a Eltwise" in lua.run("net = require('loadcaffe').load('p', 'm')")
    assert "the Caffe layer 'sum'" in lua.error("net:forward(torch.ones(2, 7, 6))")


@pytest.mark.parametrize("contents", [b"", b"<html>Not found</html>", model(True)[:-60], model(False)[:90]])
def test_a_damaged_model_is_refused(lua, tmp_path, contents):
    (tmp_path / "m").write_bytes(contents)
    assert "m is not a whole Caffe model" in lua.error("require('loadcaffe').load('p', 'm')")


def test_the_first_format_is_named(lua, tmp_path):
    (tmp_path / "m").write_bytes(field(2, field(1, {1: b"conv1", 2: b"conv"})))
    assert "upgrade_net_proto_binary" in lua.error("require('loadcaffe').load('p', 'm')")


@pytest.fixture
def load(lua, tmp_path):
    """Loads layers as `net`, and gives what that prints."""

    def run(*layers):
        (tmp_path / "m").write_bytes(b"".join(layers))
        return lua.run("net = require('loadcaffe').load('p', 'm')")

    return run


def unit(is_old=False, name="unit", bottom="data"):
    """A convolution that changes nothing."""
    return layer(is_old, name, "Convolution", bottom, [np.eye(2, dtype="f").reshape(2, 2, 1, 1)])


def windows(kernel, stride, pad, is_average, rounded):
    """Pooling by Caffe's formulas. A mean counts the padding, but not what lies beyond it."""
    spans = []
    for size, k, s, p in zip(X.shape[1:], kernel, stride, pad):
        starts = [i * s - p for i in range(int(rounded((size + 2 * p - k) / s)) + 1)]
        spans.append([(start, min(start + k, size + p)) for start in starts if start < size])
    out = np.empty((2, *map(len, spans)))
    for i, (top, bottom) in enumerate(spans[0]):
        for j, (left, right) in enumerate(spans[1]):
            cells = X[:, max(top, 0) : bottom, max(left, 0) : right]
            out[:, i, j] = cells.sum((1, 2)) / (bottom - top) / (right - left) if is_average else cells.max((1, 2))
    return out


def correlated(stride=(1, 1), pad=(0, 0), dilation=(1, 1), bias=BIAS):
    spread = np.zeros((4, 2 * dilation[0] + 1, dilation[1] + 1))
    spread[:, :: dilation[0], :: dilation[1]] = WEIGHT[:, 0]
    padded = np.pad(X, [(0, 0), *zip(pad, pad)])
    planes = np.array([correlate(padded[i // 2], spread[i], "valid") + bias[i] for i in range(4)])
    return planes[:, :: stride[0], :: stride[1]]


TWO, OTHER, ROWS = np.float32([0.5, -3]), np.float32([2, 8]), RANDOM.normal(size=(2, 7)).astype("f")
WIDE = RANDOM.normal(size=(3, X.size)).astype("f")
BY_PLANE, BY_OTHER = TWO[:, None, None], OTHER[:, None, None]
IN_BOTH_FORMATS = [
    ("Convolution", [WEIGHT, BIAS], {5: 2, 3: 1, 6: 2, 11: 3, 12: 2}, correlated((2, 2), (1, 1))),
    ("Convolution", [WEIGHT, BIAS], {5: 2, 3: [2, 1], 4: [3, 2], 6: [1, 2]}, correlated((1, 2), (2, 1))),
    ("Convolution", [WEIGHT, BIAS], {5: 2, 9: 2, 13: 3, 14: 1, 16: -3}, correlated((3, 1), (2, 0))),
    ("Convolution", [WEIGHT], {5: 2, 2: 0, 18: [2, 3]}, correlated(dilation=(2, 3), bias=[0] * 4)),
    ("InnerProduct", [WIDE.T.copy(), BIAS[:3]], {1: 3, 6: 1}, WIDE @ X.ravel() + BIAS[:3]),
    ("InnerProduct", [WIDE.astype(float)], {2: 0}, WIDE @ X.ravel()),
    ("Pooling", [], {2: 2, 3: 2, 13: 1}, windows((2, 2), (2, 2), (0, 0), False, np.floor)),
    ("Pooling", [], {2: 2, 3: 2, 4: 1}, windows((2, 2), (2, 2), (1, 1), False, np.ceil)),
    ("Pooling", [], {1: 1, 2: 3, 3: 2, 4: 1}, windows((3, 3), (2, 2), (1, 1), True, np.ceil)),
    ("Pooling", [], {1: 1, 5: 4, 6: 3, 7: 3, 8: 2, 9: 1}, windows((4, 3), (3, 2), (1, 0), True, np.ceil)),
    ("Pooling", [], {1: 1, 12: 1}, X.mean((1, 2), keepdims=True)),
    ("ReLU", [], {1: -0.25}, np.where(X > 0, X, -X / 4)),
    ("Softmax", [], {2: -3}, np.exp(X) / np.exp(X).sum(0)),
    ("Flatten", [], {}, X.ravel()),
]
IN_THE_NEW_FORMAT = [
    ("LRN", [], {1: 1, 2: 0.5, 3: 2.0, 5: 3.0}, X / (3 + X**2 / 2) ** 2),
    ("PReLU", [TWO], {}, np.where(X > 0, X, X * BY_PLANE)),
    ("PReLU", [np.array(0.5, "f")], {2: 1}, np.where(X > 0, X, X / 2)),
    ("BatchNorm", [TWO, OTHER, np.float32([4])], {3: 0.5}, (X - BY_PLANE / 4) / np.sqrt(BY_OTHER / 4 + 0.5)),
    ("BatchNorm", [TWO, OTHER, np.float32([0])], {3: 4.0}, X / 2),
    ("Scale", [TWO, OTHER], {4: 1}, X * BY_PLANE + BY_OTHER),
    ("Scale", [ROWS], {2: 2}, X * ROWS[..., None]),
    ("Scale", [ROWS[0]], {1: -2}, X * ROWS[0, :, None]),
    ("Scale", [X], {2: -1}, X * X),
    ("Scale", [np.array(3, "f")], {1: 0, 2: 0}, X * 3),
]


def assert_gives(lua, tmp_path, x, expected):
    """For a sample, and for batches of one and two."""
    for copies in (), (1,), (2,):
        np.save(tmp_path / "x.npy", np.broadcast_to(x, copies + x.shape))
        lua.run("local npy = require 'npy4th' npy.savenpy('y.npy', net:forward(npy.loadnpy('x.npy')))")
        has_batch_norm = "BatchNormalization" in lua.show("tostring(net)")  # which always gives a batch
        wanted = np.broadcast_to(expected, (copies or (1,) * has_batch_norm) + expected.shape)
        np.testing.assert_allclose(np.load(tmp_path / "y.npy"), wanted, 1e-6, strict=True)


@pytest.mark.parametrize(
    ("is_old", "kind", "blobs", "settings", "expected"),
    [(True, *row) for row in IN_BOTH_FORMATS] + [(False, *row) for row in IN_BOTH_FORMATS + IN_THE_NEW_FORMAT],
)
def test_a_setting_is_obeyed(lua, load, tmp_path, is_old, kind, blobs, settings, expected):
    assert "warning" not in load(unit(is_old), layer(is_old, "it", kind, "unit", blobs, settings))
    assert_gives(lua, tmp_path, X, expected)


def test_layers_on_vectors(lua, load, tmp_path):
    load(
        layer(False, "data", "Input", "", [], {1: {1: [1, 7]}}),
        layer(False, "fc", "InnerProduct", "data", [ROWS], {2: 0}),
        layer(False, "bn", "BatchNorm", "fc", [TWO, OTHER, np.float32([1])], top="fc"),
        layer(False, "scale", "Scale", "fc", [OTHER, TWO], {4: 1}, top="fc"),
        layer(False, "prelu", "PReLU", "fc", [TWO], top="fc"),
    )
    x = X[0, :, 0]
    y = (ROWS @ x - TWO) / np.sqrt(OTHER.astype(float) + 1e-5) * OTHER + TWO
    assert_gives(lua, tmp_path, x, np.where(y > 0, y, y * TWO))
    assert lua.show("net:get(2).bias, net:get(3).momentum") == "nil 0.001"


def test_batch_norm_can_use_the_batchs_statistics(lua, load):
    load(layer(False, "bn", "BatchNorm", "data", [TWO, OTHER, np.float32([1])], {1: 0, 3: 3.0}))
    assert lua.show("net:forward(torch.range(1, 7, 2):view(1, 2, 1, 2))") == "1x2x1x2[-0.5 0.5 -0.5 0.5]"


@pytest.mark.parametrize(
    ("kind", "blobs", "settings", "message"),
    [
        ("Convolution", [WEIGHT], {16: 2}, "axis: 2"),
        ("Convolution", [WEIGHT], {5: 3}, "group: 3"),
        ("Convolution", [WEIGHT], {6: [1, 1, 1]}, "stride: [1, 1, 1]"),
        ("Convolution", [WEIGHT], {13: 2}, "stride_h and stride_w: [2, 0]"),
        ("Convolution", [WEIGHT], {4: 5}, "do not fit its settings: 4x1x3x2"),
        ("Convolution", [WEIGHT, BIAS], {2: 0}, "do not fit its settings: 4x1x3x2, 4"),
        ("InnerProduct", [WIDE], {5: 2}, "axis: 2"),
        ("Pooling", [], {1: 2, 2: 2}, "pool: STOCHASTIC"),
        ("Pooling", [], {2: 3, 4: 2}, "pad: 2"),
        ("Pooling", [], {2: 3, 13: 2}, "number 13 of its pooling_param"),
        ("LRN", [], {1: 4}, "local_size: 4"),
        ("Dropout", [], {2: 0}, "number 2 of its dropout_param"),
        ("Softmax", [], {2: -1}, "axis: -1"),
        ("Flatten", [], {2: 2}, "end_axis: 2"),
        ("Scale", [TWO], {1: 0}, "axis: 0"),
        ("BatchNorm", [TWO] * 5, {}, "do not fit"),
        ("PReLU", [], {}, "do not fit its settings: none"),
    ],
)
def test_a_setting_is_refused_by_name(lua, load, kind, blobs, settings, message):
    assert message in load(unit(), layer(False, "it", kind, "unit", blobs, settings))
    assert message in lua.error("net:forward(torch.ones(2, 7, 6))")


def names(lua):
    return lua.run("for _, layer in ipairs(net.modules) do io.write(layer.name, ' ') end").split()


@pytest.mark.parametrize("is_old", [True, False])
def test_a_snapshot_of_training(lua, load, is_old):
    printed = load(
        layer(is_old, "in", "Data", "", top="data label", include=[TRAIN]),
        layer(is_old, "cut", "Slice", "label", top="a b"),
        layer(is_old, "shrink", "Pooling", "data", [], {2: 1}, include=[TRAIN]),
        unit(is_old, bottom="shrink"),
        layer(is_old, "squash", "Flatten", "a"),
        layer(is_old, "clip", "ReLU", "unit", top="unit", exclude=[TEST]),
        layer(is_old, "drop", "Dropout", "unit", top="unit", include=[TRAIN]),
        layer(is_old, "both", "Split", "unit", top="left right"),
        layer(is_old, "loss", "SoftmaxWithLoss", "left squash", include=[TRAIN]),
        layer(is_old, "prob", "Softmax", "right"),
    )
    assert "warning" not in printed
    assert names(lua) == ["shrink", "unit", "drop", "loss"]
    assert lua.show("net:get(2).weight") == "2x2x1x1[1 0 0 1]"


def test_a_model_with_both_phases_gives_that_of_testing(lua, load):
    rules = {
        "train": TRAIN,
        "test": TEST,
        "staged": {4: b"deploy"},
        "other": {4: b"val"},
        "unstaged": {5: b"deploy"},
        "high": {2: 3},
        "low": {3: 2},
    }
    scales = [layer(False, name, "Scale", "x", [TWO], top="x", include=[rule]) for name, rule in rules.items()]
    load(field(6, {2: 2, 3: b"deploy"}), *scales)
    assert names(lua) == ["test", "staged", "low"]


def test_a_branch_keeps_its_weights_and_a_slice_of_the_data_is_not_skipped(lua, load):
    printed = load(layer(False, "cut", "Slice", "data", top="a b"), unit(False, "one", "a"), unit(False, "two", "b"))
    assert "'cut' is a Slice" in printed
    assert "'two' starts a branch" in printed
    assert lua.show("net:get(2).weight, net:get(3).layer.weight") == "2x2x1x1[1 0 0 1] 2x2x1x1[1 0 0 1]"


def test_gradients_pass_through_scale_and_prelu(lua, load):
    load(layer(False, "s", "Scale", "data", [TWO, OTHER], {4: 1}), layer(False, "p", "PReLU", "s", [TWO]))
    lua.run("""torch.manualSeed(1)
        for _, x in ipairs {torch.Tensor(2, 2, 3), torch.Tensor(3, 2, 2, 3)} do
           assert(nn.Jacobian.testJacobian(net, x, -20, 20) < 1e-5)
        end""")


def test_cudnns_softmax_goes_over_the_channels(tmp_path):
    (tmp_path / "m").write_bytes(unit() + layer(False, "prob", "Softmax", "unit"))
    code = "print(require('loadcaffe').load('p', 'm', 'cudnn'):forward(torch.ones(1, 2, 2, 2):cuda()):mean())"
    assert th("--cpu-as-gpu", "-e", code, cwd=tmp_path).stdout.split()[-1] == "0.5"
