"""`--convert` loses nobody's work."""

import os
from pathlib import Path

import numpy as np
import pytest
from helpers import th
from scipy.io import savemat

from threpl.checkpoints import commands

WRITTEN = ["model.py", "model.safetensors", "model.json"]


@pytest.fixture(autouse=True)
def model(lua, command):
    lua.run("require 'nn' torch.save('m.t7', {model = nn.Linear(2, 2), epoch = 3})")


def folder():
    return {path.name: path.is_file() and path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("name", WRITTEN)
@pytest.mark.parametrize("edit", [lambda old: old + b"\n", lambda old: old[:-1], lambda old: old[:-1] + b"\1"])
def test_an_edited_file_is_kept_unless_forced(command, name, edit):
    command("m.t7", "model.py")
    fresh = folder()
    Path(name).write_bytes(edit(fresh[name]))
    edited = folder()
    assert f"{name} exists with other contents" in command("m.t7", "model.py", status=1)
    assert folder() == edited
    assert commands.convert("m.t7", "model.py", is_forced=True) == 0
    assert folder() == fresh


@pytest.mark.parametrize("name", WRITTEN)
def test_converting_again_restores_what_is_missing(command, name):
    command("m.t7", "model.py")
    fresh = folder()
    os.remove(name)
    command("m.t7", "model.py")
    assert folder() == fresh


def test_the_flag():
    for name in WRITTEN[:2]:
        Path(name).write_text("mine")
    before, refused = folder(), th("--convert", "m.t7", "model.py")
    assert (refused.returncode, folder()) == (1, before)
    assert "model.py and model.safetensors exist with other contents" in refused.stderr
    assert th("--convert", "m.t7", "model.py", "--force").returncode == 0
    assert "nn.Linear(2, 2" in Path("model.py").read_text()
    assert "--force goes with --convert" in th("--force", "--inspect", "m.t7").stderr


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_file_behind_a_link_is_kept(command, link):
    Path("tuned").write_text("mine")
    link("tuned", "model.safetensors")
    assert "other contents" in command("m.t7", "model.py", status=1)
    assert Path("tuned").read_text() == "mine"


@pytest.mark.parametrize(
    ("obstruct", "target", "message"),
    [
        (lambda: os.mkdir("model.py"), "model.py", "model.py is a folder"),
        (lambda: os.mkdir("model.safetensors"), "model.py", "model.safetensors is a folder"),
        (lambda: os.mkdir("model.npz"), "model.npz", "cannot write model.npz"),
        (lambda: os.symlink("model.py", "model.safetensors"), "model.py", "links to one file"),
        (lambda: os.link("m.t7", "model.safetensors"), "model.py", "written over, as model.safetensors"),
        (lambda: os.symlink("m.t7", "model.py"), "model.py", "written over, as model.py"),
        (lambda: os.symlink("m.t7", "model.npz"), "model.npz", "written over, as model.npz"),
    ],
)
def test_what_force_does_not_allow(capsys, obstruct, target, message):
    obstruct()
    before = folder()
    assert commands.convert("m.t7", target, is_forced=True) == 1
    assert message in capsys.readouterr().err
    assert folder() == before


def test_a_file_of_arrays_is_not_converted_onto_itself(command):
    savemat("a.mat", {"x": np.eye(2), "title": "would be left behind"})
    before = folder()
    assert "written over" in command("a.mat", "a.mat", status=1)
    assert folder() == before
