"""Choosing and starting one of lupa's Lua runtimes."""

from __future__ import annotations

import functools
import importlib
import os
from types import ModuleType
from typing import Any, NoReturn

import lupa

# In order of preference. lupa's default, Lua 5.5, has integers and no `unpack`, which breaks Torch code.
RUNTIMES = ("luajit21", "lua51")


class NoRuntime(Exception):
    """The Lua that was asked for cannot be had."""


@functools.cache
def load_module() -> ModuleType:
    """The runtime named in THREPL_LUA, else the best that lupa has here.

    A process gets only one: both export the same C symbols, for the sake of C modules.
    """
    name = os.environ.get("THREPL_LUA")
    name = "luajit21" if name == "luajit" else name
    if name and name not in RUNTIMES:
        raise NoRuntime(f"THREPL_LUA is '{name}', but must be one of: {', '.join(RUNTIMES)}")
    for candidate in (name,) if name else RUNTIMES:
        try:
            with lupa.allow_lua_module_loading():  # lets C modules on LUA_CPATH find Lua's symbols
                return importlib.import_module(f"lupa.{candidate}")
        except ImportError:
            continue
    raise NoRuntime(f"this installation of lupa has no {name or ' or '.join(RUNTIMES)} runtime")


def _no_attributes(_owner: object, name: object, _setting: bool) -> NoReturn:
    raise AttributeError(name)


def start(module: ModuleType) -> Any:
    return module.LuaRuntime(
        encoding=None,  # Lua strings are bytes
        unpack_returned_tuples=True,
        register_eval=False,
        register_builtins=False,
        attribute_filter=_no_attributes,
    )
