import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import th

from threpl.bridge.interpreter import LuaError


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("nothing.here", "LUA_PATH"),
        ("cunn", "--cpu-as-gpu"),
        ("cudnn.convert", "CPU option"),
        ("qtwidget", "image.save"),
        ("pl.xml", "part of Penlight"),
        ("./absent", "relative to"),
    ],
)
def test_a_missing_module_gets_one_line_of_advice(lua, name, advice):
    message = lua.error(f"\nrequire '{name}'")
    assert message.startswith(f"test:2: module '{name}' not found: ")
    assert advice in message and "\n" not in message


def test_a_module_beside_a_script_in_another_folder_is_pointed_out(lua):
    put("src/main.lua", "require 'helper'")
    put("src/helper.lua", "")
    assert "require './helper'" in lua.error("dofile 'src/main.lua'")


def test_a_failing_module_keeps_its_traceback_runs_once_and_can_be_retried(lua):
    put("broken.lua", "runs = (runs or 0) + 1\nlocal function inner() error('boom') end\ninner()")
    with pytest.raises(LuaError) as caught:
        lua.run("require 'broken'")
    assert caught.value.message.endswith("broken.lua:2: boom")
    assert "broken.lua:3" in caught.value.traceback and "test:1" in caught.value.traceback
    put("broken.lua", "return 'mended ' .. ...")
    assert lua.show("runs, require 'broken'") == "1 mended broken"


def test_modules_that_require_each_other_are_reported(lua):
    put("a.lua", "return require 'b'")
    put("b.lua", "return require 'a'")
    assert "loop or previous error loading module 'a'" in lua.error("require 'a'")


def test_luas_own_ways_to_define_a_module(lua):
    put("old.lua", "module(..., package.seeall)\nanswer = 42")
    put("silent.lua", "loads = (loads or 0) + 1")
    lua.run("package.preload.early = function() return 1 end")
    lua.run("table.insert(package.loaders, function(name) return name == 'late' and function() return 2 end end)")
    assert lua.show("require('old').answer, require 'silent', require 'silent', loads") == "42 true true 1"
    assert lua.show("require 'early', require 'late'") == "1 2"


def test_relative_names_find_scripts_folders_and_data(lua):
    put("pkg/main.lua", "return {require './one', require './two', require('./three').n, (require '../four.lua')}")
    put("pkg/one.lua", "return 1")
    put("pkg/two/init.lua", "return 2")
    put("pkg/three.json", '{"n": 3}')
    put("four.lua", "return 4")
    assert lua.show("unpack(dofile 'pkg/main.lua')") == "1 2 3 4"
    assert lua.show("require 'pkg/two', require 'four.lua'") == "2 4"


def test_a_saved_object_can_be_required(lua):
    lua.run("torch.save('weights.th', torch.Tensor{1, 2})")
    assert lua.show("require './weights'") == "2[1 2]"


def test_bad_json_is_reported_with_its_file(lua):
    put("settings.json", "{\n,}")
    assert "settings.json: Expected object key string" in lua.error("require './settings'")


def test_a_leftover_torch7_shadows_nothing_but_the_users_modules_load(tmp_path):
    for name in ("torch/init", "paths/init", "sys/init", "xlua/init", "pl/path", "cjson", "lfs", "libcutorch"):
        put(tmp_path / f"old/{name}.lua", "error('leftover')")
    put(tmp_path / "old/cutorch/init.lua", "require 'libcutorch'")
    put(tmp_path / "old/mine.lua", "return 'mine'")
    put(tmp_path / "old/pl/seq.lua", "return {name = require('pl.path').basename('a/seq')}")
    code = """for name in ('torch paths sys xlua pl pl.path cjson lfs'):gmatch('%S+') do require(name) end
        io.write(require 'mine', ' ', seq.name, ' ', select(2, pcall(require, 'cutorch')))"""
    done = th("-e", code, env={"LUA_PATH": f"{tmp_path}/old/?.lua;{tmp_path}/old/?/init.lua"})
    assert done.stdout.startswith("mine seq ") and "--cpu-as-gpu" in done.stdout, done.stderr


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_users_c_module_loads_but_a_leftover_one_does_not(tmp_path):
    body = "(void *L) { lua_pushnumber(L, 42); return 1; }"
    opens = "".join(f"int luaopen_{name}{body}" for name in ("native", "lfs", "libtorch"))
    put(tmp_path / "native.c", "void lua_pushnumber(void *, double);" + opens)
    flags = ["-shared", "-fPIC", "-Wl,-undefined,dynamic_lookup" if Path("/System").exists() else "-O0"]
    subprocess.run(["cc", *flags, "native.c", "-o", "native.so"], cwd=tmp_path, check=True)
    for name in ("lfs", "libtorch"):
        shutil.copy(tmp_path / "native.so", tmp_path / f"{name}.so")
    code = "io.write(require 'native', type(require 'lfs'), tostring((pcall(require, 'libtorch'))))"
    assert th("-e", code, env={"LUA_CPATH": f"{tmp_path}/?.so"}).stdout == "42tablefalse"


def test_import_includes_deferred_classes_and_keeps_existing_globals(lua):
    lua.run("ones = 'mine'; import 'torch'")
    assert lua.show("ones, zeros(1), torch.type(Timer()), class == require 'pl.class'") == "mine 1[0] torch.Timer true"
    lua.run("package.preload.other = function() return {ones = 'theirs'} end; import('other', true)")
    assert lua.show("ones") == "theirs"
