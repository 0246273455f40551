"""Where the bundled Lua packages, and the services behind them, lie: each in the folder of its kind."""

import functools
import os

LUA_ROOT = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "lua")
KINDS = ("runtime", "torch7", "stand_ins")
_SERVICES = os.path.join(os.path.dirname(os.path.abspath(__file__)), "services")


def _kinds_by_name(root: str) -> dict[str, str]:
    return {os.path.splitext(name)[0]: kind for kind in KINDS for name in os.listdir(os.path.join(root, kind))}


@functools.cache
def lua_folders() -> dict[str, str]:
    """For each package, the folder in which `require` finds it."""
    return {package: os.path.join(LUA_ROOT, kind) for package, kind in _kinds_by_name(LUA_ROOT).items()}


@functools.cache
def service_module(name: str) -> str:
    """The module that Lua's `call.service(name)` stands for."""
    return f"threpl.{name}" if "." in name else f"threpl.bridge.services.{_kinds_by_name(_SERVICES)[name]}.{name}"
