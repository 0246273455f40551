"""MATLAB's files. Those that MATLAB itself wrote are read where SciPy has installed them."""

import re
import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io.matlab
from scipy.io import loadmat, savemat

from threpl.checkpoints import commands

WRITTEN_BY_MATLAB = Path(scipy.io.matlab.__file__).parent / "tests" / "data"
DAMAGED = ("bad_mi", "corrupted_zlib", "debigged", "malformed")
MATRIX = "3x5[1 2 3 4 5 2 0 0 0 0 3 0 0 0 0] torch.DoubleTensor"


@pytest.fixture
def matio(lua):
    lua.run("matio = require 'matio' matio.use_lua_strings = true")
    return lua


def samples(pattern):
    return sorted(WRITTEN_BY_MATLAB.glob(pattern)) or pytest.skip("SciPy was installed without its tests")


def test_files_are_read(lua, tmp_path):
    x = np.arange(6.0).reshape(2, 3)
    savemat(tmp_path / "a.mat", {"x": x, "n": np.uint16([[60000]]), "s": {"name": "ab"}})
    lua.run("matio = require 'matio' a, b = matio.load('a.mat'), require('mattorch').load('a.mat')")
    assert lua.show("a.x, b.x, a.n, a.s.name") == "2x3[0 1 2 3 4 5] 3x2[0 3 1 4 2 5] 1x1[60000] 1x2[97 98]"
    assert lua.show("matio.load('a.mat', 'x')") == "2x3[0 1 2 3 4 5]"
    assert "Could not find variable with name: y" in lua.run("assert(matio.load('a.mat', {'x', 'y'}).x)")


def test_files_are_written(lua, tmp_path):
    lua.run("""local x = torch.range(0, 5):view(2, 3)
        require('matio').save('a.mat', {x = x, about = {name = 'ab'}})
        require('mattorch').save('b.mat', x)""")
    a, b = (loadmat(tmp_path / name, simplify_cells=True) for name in ("a.mat", "b.mat"))
    assert a["x"].tolist() == b["x"].T.tolist() == [[0, 1, 2], [3, 4, 5]]
    assert a["about"] == {"name": "ab"}
    assert "must start with a letter" in lua.error("require('matio').save('a.mat', {about = {_hidden = 1}})")


@pytest.mark.parametrize(
    ("name", "shown", "expected"),
    [
        ("testmatrix", "x, x:type()", MATRIX),
        ("testsparse", "x, x:type()", MATRIX),
        ("testminus", "x / 2", "1x1[-0.5]"),
        ("test3dmatrix", "x[2][3] / 4", "4[1.5 3 4.5 6]"),
        ("testcell", "#x, x[4] / 2", "4 1x3[0.5 1 1.5]"),
        ("testcellnest", "x[2][3][2] / 2", "1x1[2.5]"),
        ("teststructarr", "#x, #x[1], x[1][1].one / 2, x[1][2].two", "1 2 1x1[0.5] number 2"),
        ("teststructnest", "x.one / 2, x.two.three", "1x1[0.5] number 3"),
        ("teststringarray", "x == 'one  \\ntwo  \\nthree'", "true"),
        ("testunicode", "x:match('すべての人間')", "すべての人間"),
        ("testobject", "x.expr", "x"),
    ],
)
def test_what_matlab_wrote(matio, name, shown, expected):
    for path in samples(f"{name}_*.mat"):
        matio.run(f"x = matio.load([[{path}]], '{name}')")
        assert matio.show(shown) == expected, path.name


def test_each_file_of_matlabs_loads_or_is_called_damaged(matio, capsys):
    for path in samples("*.mat"):
        is_damaged = path.name.startswith(DAMAGED)
        assert commands.inspect([str(path)]) == is_damaged, path.name
        if is_damaged:
            assert "damaged" in matio.error(f"matio.load([[{path}]])")
            assert "damaged" in capsys.readouterr().err
        else:
            printed = matio.run(f"matio.load([[{path}]])")
            assert re.fullmatch(r"(warning: .* (complex numbers|function handles)\t\n)*", printed), path.name


def test_version_4_holds_doubles_however_they_are_stored(matio, tmp_path):
    (tmp_path / "a.mat").write_bytes(struct.pack("<5i", 50, 1, 2, 0, 2) + b"y\0\1\xc8")
    assert matio.show("matio.load('a.mat', 'y') / 2") == "1x2[0.5 100]"


def test_text_is_utf8(matio, tmp_path):
    savemat(tmp_path / "a.mat", {"word": "añ日", "rows": np.array(["é", "a"])})
    assert matio.show("matio.load('a.mat', 'word')") == "añ日"
    matio.run("matio.use_lua_strings = false x = matio.load('a.mat')")
    assert matio.show("x.word:storage():string(), x.rows") == "añ日 2x2[-61 -87 97 32]"


def test_what_no_tensor_holds_is_named(matio, tmp_path):
    savemat(tmp_path / "a.mat", {"s": {"z": 1j, "x": 2.0}, "huge": np.uint64(2**63)})
    printed = matio.run("x = matio.load('a.mat')")
    assert "without s.z, since Torch7 has nothing for complex numbers" in printed
    assert matio.show("x.s.x, x.s.z, x.huge") == "1x1[2] nil nil"
    assert "too large for a LongTensor" in matio.error("matio.load('a.mat', 'huge')")


@pytest.fixture
def version_7_3(tmp_path):
    def put(group, name, class_name, data, **attributes):
        item = group.create_group(name) if data is None else group.create_dataset(name, data=np.transpose(data))
        item.attrs.update(attributes | ({"MATLAB_class": np.bytes_(class_name)} if class_name else {}))
        return item

    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        held = [put(file, f"#refs#/{i}", "double", [[float(i)]]).ref for i in range(6)]
        references = np.array(held, h5py.ref_dtype).reshape(2, 3)
        put(file, "x", "single", np.float32([[1, 2, 3], [4, 5, 6]]))
        put(file, "word", "char", np.frombuffer("añ😀".encode("utf-16-le"), "<u2")[None])
        put(file, "none", "double", np.uint64([0, 3]), MATLAB_empty=1)
        put(file, "cells", "cell", references)
        put(put(file, "one", "struct", None), "cells", "cell", references)
        put(put(file, "many", "struct", None), "n", "", references)
        put(file, "z", "double", np.array([[(1, 2)]], [("real", float), ("imag", float)]))
        put(file, "when", "datetime", np.uint32([[1, 2]]), MATLAB_object_decode=3)
        put(file, "thin", "double", None, MATLAB_sparse=2).update(data=[7.0, 8.0], ir=[1, 0], jc=[0, 1, 1, 2])
    with open(tmp_path / "a.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def test_version_7_3(matio, version_7_3):
    printed = matio.run("a = matio.load('a.mat')")
    assert re.findall("nothing for (.*)\t", printed) == ["objects of MATLAB's class datetime", "complex numbers"]
    assert matio.show("a.x, a.x:type(), a.word") == "2x3[1 2 3 4 5 6] torch.FloatTensor añ😀"
    assert matio.show("a.thin, a.none:dim(), a['#refs#']") == "2x3[0 0 8 7 0 0] 0 nil"
    assert matio.show("#a.cells, a.cells[2], a.one.cells[3]") == "6 1x1[3] 1x1[1]"
    assert matio.show("#a.many, #a.many[1], a.many[2][1].n") == "2 3 1x1[3]"


def test_the_command_line_reads_version_7_3_alike(version_7_3, tmp_path):
    assert commands.convert(str(tmp_path / "a.mat"), str(tmp_path / "a.npz")) == 0
    arrays = np.load(tmp_path / "a.npz")
    assert (arrays["x"].shape, arrays["many.1.n"].item(), arrays["z"].item()) == ((2, 3), 3, 1 + 2j)


def test_octaves_text_is_named(matio, tmp_path):
    (tmp_path / "a.mat").write_text("# Created by Octave 6.1.0\n# name: x\n# type: scalar\n1\n")
    assert "save it there with -v7" in matio.error("matio.load('a.mat')")
