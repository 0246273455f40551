import os
from pathlib import Path


def test_attributes_of_a_file_and_of_a_link_to_it(lua):
    Path("f").write_text("abc")
    os.chmod("f", 0o640)
    lua.run("lfs.touch('f', 10, 20); lfs.link('f', 'l', true); a = lfs.attributes('l')")
    assert lua.show("a.mode, a.size, a.permissions, a.access, a.modification") == "file 3 rw-r----- 10 20"
    assert lua.show("lfs.symlinkattributes('l', 'mode'), lfs.symlinkattributes('l', {}).target") == "link f"


def test_failures(lua):
    assert lua.show("lfs.attributes('x')") == "nil cannot obtain information from file 'x': No such file or directory 2"
    assert lua.show("lfs.mkdir('a/b')") == "nil No such file or directory 2"
    assert lua.error("lfs.dir('x')") == "test:1: cannot open x: No such file or directory"
    assert "invalid attribute name 'colour'" in lua.error("lfs.attributes('.', 'colour')")


def test_chdir_moves_every_package(lua):
    lua.run("lfs.mkdir('d'); lfs.chdir('d'); io.open('f', 'w'):close()")
    assert lua.show("List(lfs.dir('.')), paths.basename(paths.cwd())") == "{.,..,f} d"


def test_a_folder_is_locked_once(lua):
    assert lua.run("lock = lfs.lock_dir('.'); io.write((select(2, lfs.lock_dir('.'))))") == "File exists"
    lua.run("lock:free()")
    assert os.listdir() == []
