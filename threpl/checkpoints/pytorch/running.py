"""`threpl.to_pytorch`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from threpl import extras
from threpl.formats.layers.gpu import Treatment
from threpl.formats.stream import Stream
from threpl.formats.t7 import loading
from threpl.formats.t7.values import Dict, FormatError

if TYPE_CHECKING:
    from threpl.checkpoints.pytorch.program import Program

__all__ = ["to_pytorch"]


def read(path: str | os.PathLike[str]) -> Any:
    with open(name := os.fsdecode(path), "rb") as file:
        return loading.load(Stream(file, name), Treatment.RENAME)


def instance(program: Program) -> Any:
    """The module for a program's `default` model."""
    torch, name = extras.need("torch"), program.default
    namespace: dict[str, Any] = {"__name__": "converted_model"}
    exec(compile(program.bare_source(), "<converted model>", "exec"), namespace)  # the file's names are only text in it
    with torch.random.fork_rng(devices=[]):  # layers draw weights as they are built
        model = namespace["MODELS"][name]()
    return namespace["fill"](model, lambda key: torch.as_tensor(program.arrays[f"{name}.{key}" if name else key]))


def built(root: Any, name: str | None) -> Any:
    from threpl.checkpoints.pytorch.program import Program

    extras.need("torch")
    program = Program(root, only=name)
    if missing := program.translation.report():
        raise FormatError(f"there is no PyTorch rule for {'; '.join(missing)}")
    if program.default is None:
        raise ValueError(f"the file holds several models, so name one of {', '.join(map(repr, program.models))}")
    return instance(program)


def to_pytorch(path: str | os.PathLike[str], name: str | None = None) -> Any:
    """The `torch.nn.Module` that `threpl --convert` would write. If the file holds several, `name` picks one."""
    return built(read(path), name)


class Table(Dict):
    """A Lua table from `load_lua`, whose entries are attributes too. Users' pickles name it, so it cannot move."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self:
            raise AttributeError(name)
        return self[name]
