"""What differs on Windows, and with a lupa that was built against the system's Lua, as far as Linux can play them."""

import sys
from types import SimpleNamespace

import pytest

from threpl import system
from threpl.bridge import runtime


def test_paths_takes_backslashes_only_on_windows(lua):
    ask = r"print(paths.basename([[C:\data\a.t7]], 't7'), paths.dirname([[C:\data\a.t7]]), paths.dirname([[C:\a]]))"
    assert lua.run(ask).split() == [r"C:\data\a", ".", "."]
    assert lua.run(rf"package.config = '\\' {ask}").split() == ["a", "C:/data", "C:/"]


@pytest.mark.python
def test_a_command_is_quoted_for_the_systems_shell(monkeypatch):
    words = [r"C:\Program Files\python.exe", "-m", "pip"]
    assert system.command_line(words) == r"'C:\Program Files\python.exe' -m pip"
    monkeypatch.setattr(system, "os", SimpleNamespace(name="nt"))
    assert system.command_line(words) == r'"C:\Program Files\python.exe" -m pip'


@pytest.mark.python
@pytest.mark.parametrize("name", ["posix", "nt"])
def test_an_editors_command_is_split_by_the_systems_rules(monkeypatch, name):
    monkeypatch.setattr(system, "os", SimpleNamespace(name=name))
    words = [r"C:\Program Files\Editor\code.cmd", "--wait", r"C:\o'neil\#1"]
    assert system.command_words(system.command_line(words)) == words
    assert system.default_editor() == {"posix": "vi", "nt": "notepad"}[name]


@pytest.mark.python
@pytest.mark.parametrize(("built", "name"), [("LuaJIT 2.1.17", "luajit21"), ("Lua 5.1", "lua51"), ("Lua 5.4", None)])
def test_a_lupa_on_the_systems_lua(monkeypatch, built, name):
    module = SimpleNamespace(LuaRuntime=lambda: SimpleNamespace(lua_implementation=built))
    for bundled in runtime.RUNTIMES:
        monkeypatch.setitem(sys.modules, f"lupa.{bundled}", None)
    monkeypatch.setitem(sys.modules, "lupa.lua", module)
    monkeypatch.delenv("THREPL_LUA", raising=False)
    if name:
        assert runtime.load.__wrapped__() == (name, module)
    else:
        with pytest.raises(runtime.NoRuntime, match="no luajit21 or lua51"):
            runtime.load.__wrapped__()
