from pathlib import Path


def test_named_values_stay_in_their_columns(lua):
    lua.run("require 'optim' log = optim.Logger('a.log') log:add{b = 'x', a = 1} log:add{b = 'y'}")
    assert Path("a.log").read_text() == "a\tb\t\n 1.0000e+00\tx\t\n\ty\t\n"


def test_a_bad_row_writes_nothing(lua):
    lua.run("require 'optim' log = optim.Logger('a.log'):setNames{'a', 'b'} log:add{b = 'y', a = 'x'}")
    assert "can only log numbers and strings, but 2 is a table" in lua.error("log:add{1, {}}")
    assert "there is no column 3" in lua.error("log:add{1, 2, 3}")
    assert Path("a.log").read_text() == "a\tb\t\nx\ty\t\n"


def test_folders_are_made_without_a_shell(lua):
    lua.run("require 'optim' optim.Logger('$(echo x) `y`/deep/a.log')")
    assert Path("$(echo x) `y`/deep/a.log").is_file()
    assert "cannot write" in lua.error("optim.Logger('$(echo x) `y`/deep')")
