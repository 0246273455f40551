"""The `hdf5` package, checked against h5py."""

import sys

import h5py
import numpy as np
import pytest


@pytest.fixture
def h5(lua):
    with h5py.File("in.h5", "w") as file:
        file["train/x"] = np.arange(12, dtype="f4").reshape(3, 4)
        file["train/name"] = ["a", "é"]
        file["dangling"] = h5py.SoftLink("/nowhere")
    lua.run("require 'hdf5' f = hdf5.open('in.h5', 'r') out = hdf5.open([[it's é \"new\".h5]], 'w')")
    yield lua
    lua.run("f:close() out:close()")


def written(lua):
    lua.run("out:close()")
    return h5py.File('it\'s é "new".h5')


def test_reading(h5):
    h5.run("x = f:read('/train/x')")
    assert h5.show("x:all():type(), x:getTensorFactory()():type()") == "torch.FloatTensor torch.FloatTensor"
    assert h5.show("x:partial({2, 3}, {1, 2}), x:partial(3, {4, 4}), x:partial({2, 1}, 1)") == "2x2[4 5 8 9] 1x1[11] []"
    assert h5.show("unpack(f:read('train'):read('x'):dataspaceSize())") == "3 4"
    assert (
        h5.show("f:all().train.x:sum(), f:all().train.name[2], next(f:read()._children)")
        == "66 é train [HDF5Group /train]"
    )


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.array([7], "u4"), "Int 1[7]"),
        (np.array([7], ">u2"), "Short 1[7]"),
        (np.array([7], "i1"), "Byte 1[7]"),
        (np.array([-7], "i1"), "Char 1[-7]"),
        (np.array([40000], "u2"), "Int 1[40000]"),
        (np.array([2**31], "u4"), "Long 1[2147483648]"),
        (np.array([True]), "Byte 1[1]"),
        (np.array([0.5], "f2"), "Float 1[0.5]"),
        (np.float64(2), "Double 1[2]"),
        (h5py.Empty("f4"), "Float []"),
    ],
)
def test_types_are_torch_hdf5s_unless_numbers_would_wrap(lua, values, expected):
    with h5py.File("types.h5", "w") as file:
        file["x"] = values
    lua.run("local f = require('hdf5').open('types.h5', 'r') x = f:read('x'):all() f:close()")
    assert lua.show("x:type():match('%u%l+'), x") == expected


def test_writing(h5):
    h5.run("""
        out:write('/a/b', torch.range(1, 6):view(2, 3):t():short())
        out:write('/', {a = {c = torch.CharTensor{-1}}, empty = {}, torch.Tensor()})
        out:write('packed', torch.zeros(10, 3), hdf5.DataSetOptions():setChunked(4, 32):setDeflate(2))""")
    with written(h5) as file:
        assert (file["a/b"][...].tolist(), file["a/b"].dtype) == ([[1, 4], [2, 5], [3, 6]], np.int16)
        assert (file["a/c"][0], len(file["empty"]), file["1"].shape) == (-1, 0, (0,))
        assert (file["packed"].chunks, file["packed"].compression_opts) == ((4, 3), 2)


def test_appending(h5):
    h5.run("""
        out:write('a', torch.ones(1, 2), hdf5.DataSetOptions():setChunked(8, 2))
        local a = out:read('a')
        out:append('/', {a = torch.zeros(2, 2), b = torch.IntTensor{1}})
        out:append('b', torch.Tensor{2, 3})
        assert(a:dataspaceSize()[1] == 3)""")
    assert "cannot hold the tensor's values" in h5.error("out:append('b', torch.Tensor{0.5})")
    assert "it is 3x2, and the tensor is 1x3" in h5.error("out:append('a', torch.ones(1, 3))")
    with written(h5) as file:
        assert (file["a"][:, 0].tolist(), file["b"][...].tolist()) == ([1, 0, 0], [1, 2, 3])


def test_a_write_that_fails_leaves_nothing(h5):
    h5.run("out:write('z', torch.ones(1)) out:append('grows', torch.ones(1))")
    assert "exists already" in h5.error("out:write('/', {a = {b = torch.ones(1)}, z = torch.zeros(1)})")
    assert "setChunked" in h5.error("out:append('/', {grows = torch.ones(1), z = torch.zeros(1)})")
    with written(h5) as file:
        assert {name: item[...].tolist() for name, item in file.items()} == {"grows": [1], "z": [1]}


def test_errors_name_the_cause(h5):
    for code, expected in {
        "f:read('train/y')": "no such child 'y' of /train in in.h5, which holds name, x",
        "f:read {{}}": "expected a path",
        "f:read('train/x/y')": "which is a dataset",
        "f:read('train/x'):partial({1, 4}, 1)": "range {1, 4} is outside dimension 1 of /train/x in in.h5",
        "f:read('train/x'):partial(0 / 0, 1)": "is outside dimension 1",
        "f:read('train/x'):partial(1)": "dimension mismatch",
        "f:read('train/x'):partial({1}, 1)": "bad argument #1 to 'partial'",
        "f:write('y', torch.ones(1))": "opened with mode 'r'",
        "out:write('y', {n = 1})": "cannot write y/n: expected a tensor or a table of them, got number",
        "local t = {} t.t = t out:write('y', t)": "contains itself",
        "out:write('y', torch.ones(2), hdf5.DataSetOptions():setChunked(1, 1))": "the chunks are 1x1",
        "hdf5.DataSetOptions():setChunked(0)": "positive whole number",
        "hdf5.open('absent.h5', 'r')": "cannot open absent.h5: No such file or directory",
        "hdf5.open('in.h5', 'w')": "already open",
        "hdf5.open('in.h5', 'rw')": "Unknown mode 'rw'",
        "io.open('text', 'w'):close() hdf5.open('text', 'r')": "not an HDF5 file",
        "local x = f:read('train/x') f:close() x:all()": "cannot read /train/x in in.h5: the file is closed",
    }.items():
        message = h5.error(code)
        assert message.startswith("test:1: ") and expected in message, code


def test_an_object_that_holds_an_open_file_can_be_saved(h5):
    h5.run("copy = torch.deserialize(torch.serialize {file = f, x = f:read('train/x')})")
    assert h5.show("copy.file:read('train/x'):all():sum(), copy.x:partial(1, 2)") == "66 1x1[1]"


def test_help(h5):
    assert "'w-'" in h5.run("help(hdf5.open)") and "{first, last}" in h5.run("help(hdf5.HDF5DataSet.partial)")


def test_without_h5py_the_message_has_the_install_command(lua, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert lua.error("require 'hdf5'").endswith("-m pip install h5py")
    assert lua.show("hdf5") == "nil"
