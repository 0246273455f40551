"""A layer on its way to PyTorch: the call that will build it, and the arrays that will fill it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from threpl.checkpoints.pytorch.sharing import OWN, Sharing
from threpl.core.dtypes import Array

WIDTH = 120
INDENT = "    "


class Code(str):
    """Text that is written as it is, and so must never come from a file."""


class Call:
    """Arguments that are calls are the module's children. An option that is None is left out."""

    def __init__(self, function: str, /, *arguments: Any, **options: Any) -> None:
        self.function, self.arguments = function, arguments
        self.options = {name: value for name, value in options.items() if value is not None}
        self.children = [(str(i), call) for i, call in enumerate(a for a in arguments if isinstance(a, Call))]
        self.parameters: dict[str, Array] = {}
        self.buffers: dict[str, Array] = {}
        self.sharing: Sharing = OWN  # of its output
        self.is_frozen = False
        self.twins: list[Call] = []  # the calls for one module of Lua's, whose outputs overwrite each other
        self.pooling: Call | None = None  # whose maxima it undoes

    def with_parameters(self, **arrays: Array | None) -> Call:
        self.parameters |= {name: array for name, array in arrays.items() if array is not None}
        return self

    def with_buffers(self, **arrays: Array | None) -> Call:
        self.buffers |= {name: array for name, array in arrays.items() if array is not None}
        return self

    def giving(self, sharing: Sharing) -> Call:
        self.sharing = sharing
        return self

    def frozen(self) -> Call:
        self.is_frozen = True
        return self

    def walk(self, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Call]]:
        """In the order of PyTorch's `state_dict`."""
        yield path, self
        for name, child in self.children:
            yield from child.walk((*path, name))

    def text(self, indent: str, lead: int = 0) -> str:
        """`lead` characters come between the indent and the call."""
        inner = indent + INDENT
        parts = [a.text(inner) if isinstance(a, Call) else literal(a) for a in self.arguments]
        parts += [f"{name}={literal(value)}" for name, value in self.options.items()]
        ending = ")" + ".requires_grad_(False)" * (self.is_frozen and any(c.parameters for _, c in self.walk()))
        line = f"{self.function}({', '.join(parts)}{ending}"
        is_list = sum(isinstance(a, Call) for a in self.arguments) > 2 or "\n" in line
        if not is_list and len(indent) + lead + len(line) < WIDTH:
            return line
        return "".join([f"{self.function}(\n", *(f"{inner}{part},\n" for part in parts), indent, ending])


def literal(value: Any) -> str:
    if type(value) is tuple:
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if type(value) is list:
        return f"[{', '.join(map(literal, value))}]"
    if type(value) is dict:
        return f"{{{', '.join(f'{literal(key)}: {literal(item)}' for key, item in value.items())}}}"
    if type(value) is float and not math.isfinite(value):
        return f'float("{value}")'
    if type(value) is str:
        text = repr(value)
        return text if '"' in value or "'" in value else f'"{text[1:-1]}"'
    return value if type(value) is Code else repr(value)


def class_body(base: str, methods: dict[str, list[str]]) -> str:
    """All of a class but `class` and its name."""
    texts = (f"\n{INDENT * 2}".join([f"{INDENT}def {head}:", *lines]) for head, lines in methods.items())
    return f"({base}):\n" + "\n\n".join(texts)
