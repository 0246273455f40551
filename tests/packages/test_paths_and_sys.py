import os
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("paths.basename('/'), paths.basename('a//b//'), paths.basename('a.tar.gz', 'gz')", " b a.tar"),
        ("paths.dirname('a/b/'), paths.dirname('/'), paths.dirname('')", "a / ."),
        ("paths.concat('//a', '..', '..', 'b/', 3)", "/b/3"),
        ("paths.mkdir('.')", "nil .: File exists 17"),
        ("paths.filep('/dev/null'), paths.filep('a\\0b'), paths.dir('a\\0b')", "true false nil"),
        ("paths.findprogram('no such program')", "nil"),
        ("sys.execute('echo out; (echo err >&2)')", "out\nerr"),
        ("sys.fexecute('printf \"a\\\\nb\"', '*l'), sys.fexecute('true')", "a "),
    ],
)
def test_values(lua, call, expected):
    assert lua.show(call) == expected


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("paths.concat('a', nil)", "bad argument #2 to 'concat' (string expected, got nil)"),
        ("paths.basename({})", "bad argument #1 to 'basename' (string expected, got table)"),
        ("paths.files('.', 3)", "function expected"),
        ("paths.dofile('absent.lua')", "absent.lua"),
        ("sys.toc()", "sys.tic() first"),
        ("sys.execute('a\\0')", "zero byte"),
    ],
)
def test_bad_arguments(lua, code, words):
    assert words in lua.error(code)


def test_names_that_are_not_utf8_survive(lua):
    os.mkdir("d")
    try:
        Path(os.fsdecode(b"d/caf\xe9")).touch()
    except OSError:
        pytest.skip("this file system refuses such names")
    assert lua.show("paths.iterfiles('d')() == 'caf\\233'") == "true"


@pytest.mark.parametrize("victim", ["tree", "tree/link", "tree/link/"])
def test_rmall_never_follows_a_link(lua, victim):
    lua.run(
        "paths.mkdir('kept'); paths.mkdir('tree'); file.write('kept/f', ''); lfs.link('../kept', 'tree/link', true)"
    )
    assert lua.show(f"paths.rmall('{victim}', 'yes')") == "true"
    assert os.listdir("kept") == ["f"] and not os.path.lexists("tree/link")


def test_a_temporary_file_is_removed_at_exit(lua):
    name = Path(lua.show("paths.tmpname()"))
    assert not name.exists()
    name.touch()
    lua.session.close()
    assert not name.exists()


def test_ls_expands_wildcards_and_runs_nothing(lua):
    os.mkdir("my data")
    for name in ("my data/x", "a.png", "b.png"):
        Path(name).touch()
    assert lua.show("sys.ls('my data'), sys.ls('*.png')") == "x a.png\nb.png"
    lua.run("sys.ls('nothing; touch made')")
    assert not Path("made").exists()


def test_fpath_names_the_calling_file(lua):
    Path("here.lua").write_text("folder, name = sys.fpath()")
    lua.run("dofile 'here.lua'")
    assert lua.show("folder, name") == f"{os.getcwd()} here.lua"
