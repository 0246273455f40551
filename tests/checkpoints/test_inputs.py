"""`--input`, and where the flags of `--convert` may stand."""

import numpy as np
import pytest

import threpl
from threpl import flags
from threpl.checkpoints import inputs

pytestmark = pytest.mark.python


@pytest.mark.parametrize(
    "line",
    [
        "--force -l a --input 2 --input x.t7 --convert m.t7 m.py",
        "--convert m.t7 m.py --input 2 -l a --input=x.t7 --force",
        "--input 2 --convert m.t7 --force -la m.py --input x.t7",
        "--convert m.t7 --force -la --input 2 --input x.t7 -- m.py",
    ],
)
def test_flags_stand_anywhere(line):
    options = flags.parse(line.split())
    assert (options.rest, options.inputs, options.libraries) == (["m.t7", "m.py"], ["2", "x.t7"], ["a"])
    assert options.force


def test_a_script_keeps_its_own_flags():
    assert flags.parse(["train.lua", "--input", "2"]).rest == ["train.lua", "--input", "2"]


def test_sizes_give_the_same_numbers_each_time():
    first, second = inputs.read(["2x3", "2x3"])
    assert first.shape == (2, 3) and not np.array_equal(first, second)
    assert np.array_equal(inputs.read(["2x3"]), first)


def test_files_keep_their_nesting_and_types(tmp_path):
    indices = np.array([3, 1])
    threpl.save([indices, [np.ones(1, np.float32)]], tmp_path / "x.t7")
    np.save(tmp_path / "x.npy", indices)
    (a, (b,)), c = inputs.read([str(tmp_path / "x.t7"), str(tmp_path / "x.npy")])
    assert (a.tolist(), c.tolist(), a.dtype, b.dtype) == ([3, 1], [3, 1], np.int64, np.float32)


@pytest.mark.parametrize(("value", "why"), [("2x0", "neither sizes"), ("2,3", "neither"), ("x.t7", "should hold")])
def test_bad_values_are_named(value, why, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    threpl.save({"a": 1}, "x.t7")
    with pytest.raises(ValueError, match=f"--input {value}.*{why}"):
        inputs.read([value])
