"""`threpl.Session`."""

from __future__ import annotations

import gc
import os
import weakref
from typing import Any

from threpl.api import exports, tensor  # noqa: F401  the first gives Tensor its methods
from threpl.api.handle import unwrap
from threpl.bridge.crossing.link import Side
from threpl.bridge.interpreter import LuaError
from threpl.core.tensor import Tensor
from threpl.embedding.gate import Gate

_HOSTS: weakref.WeakKeyDictionary[Host, None] = weakref.WeakKeyDictionary()  # in the order of their making


class Host(Side):
    """The conversions of a program that drives Lua. The session and its objects keep this alive, and it keeps Lua."""

    copies_tables = False
    copies_containers = True

    def __init__(self, gate: Gate) -> None:
        super().__init__(gate.link)
        self.gate = gate
        _HOSTS[self] = None

    def __del__(self) -> None:
        self.gate.close_if_idle()

    def from_tensor(self, x: Tensor) -> tensor.Tensor:
        return tensor.wrap(x)

    def to_tensor(self, value: Any) -> Tensor | None:
        return unwrap(value) if isinstance(value, tensor.Tensor) else super().to_tensor(value)


class Session:
    """A Lua state of its own, with everything that `th` gives a script.

        lua = threpl.Session()
        model = lua["torch"].load("model.t7")
        scores = model.forward(array)

    `lua[name]` is a global variable. Tensors and arrays cross without a copy. Lists and dicts become tables,
    and tables come back as `LuaObject`s. An error in Lua raises `LuaError`.
    """

    def __init__(self) -> None:
        self._host = Host(Gate())

    def _run(self, request: str, *arguments: object) -> Any:
        try:
            return self._host.call(request, arguments, {})
        except LuaError as error:
            if error.exit_status != 0:
                raise
        return None

    def run(self, code: str, *arguments: object) -> Any:
        """Run statements, which see the arguments as `...`. Gives what they `return`."""
        return self._run("run", _text(code, "code"), *arguments)

    def run_file(self, path: str | os.PathLike[str], *arguments: str | float | os.PathLike[str]) -> Any:
        """Run a script as `th` does, with the arguments as text in `arg`. Gives what it returns."""
        return self._run("runFile", os.fsencode(path), [str(argument) for argument in arguments])

    def eval(self, expression: str, *arguments: object) -> Any:
        """The value of an expression, or a tuple of several. It sees the arguments as `...`."""
        return self._host.call("eval", (_text(expression, "expression"), *arguments), {})

    def require(self, name: str) -> Any:
        """Load a Lua package, and give it."""
        return self._host.call("require", (_text(name, "name"),), {})

    def to_python(self, value: object) -> Any:
        """A copy of a plain table as lists and dicts, to any depth. Tensors in it are still shared."""
        return self._host.request("same", value, copies=True)[0]

    def __getitem__(self, name: str) -> Any:
        (value,) = self._host.request("getGlobal", _text(name, "name"))
        if value is None:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: object) -> None:
        self._host.request("setGlobal", _text(name, "name"), value)

    def __delitem__(self, name: str) -> None:
        self[name] = None

    def __contains__(self, name: str) -> bool:
        return self._host.request("getGlobal", _text(name, "name"))[0] is not None

    __iter__ = None  # or Python would try lua[0], lua[1], ...

    def close(self) -> None:
        """End the Lua state, which closes its files. Tensors that Python holds stay valid, and `LuaObject`s do not."""
        if not self._host.gate.closed:
            self._host.gate.close()
            gc.collect()  # Lua and Python refer to each other

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def host_of(session: Session) -> Host:
    return session._host


def open_hosts() -> list[Host]:
    """The newest first."""
    return [host for host in reversed(list(_HOSTS)) if not host.gate.closed]


def _text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"the {what} must be a str, not {type(value).__name__}")
    return value
