"""Turning a kernel into Lua that calls the same loops of NumPy in the same order, and so gives the same bits.

The kernel runs on stand-ins, which note each ufunc. Where it branches on a number, it runs again for the other branch.
A branch that does anything else is left to Python. `lua/runtime/threpl/fast/memory/maps.lua` wraps the result.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy._core import umath
from numpy.lib.mixins import NDArrayOperatorsMixin

from threpl.bridge.shortcuts import native
from threpl.core.dtypes import DType

_MOST_BRANCHES = 16
_MOST_CONVERTED = 50_000  # Lua converts by a loop of its own, which NumPy's overtakes here
_MOST_TEMPORARIES = 12  # as in `native.lua`


class Untraceable(Exception):
    pass


class _Run:
    """One way through a kernel. `choices` has the answers to its first questions."""

    def __init__(self, choices: list[bool], functions: dict[str, str]) -> None:
        self.choices, self._functions = choices, functions
        self.conditions: dict[str, bool] = {}
        self.lines: list[str] = []
        self.temporaries = self.cells = 0
        self.is_by_rows = self.converts = False

    def ask(self, condition: str) -> bool:
        if condition not in self.conditions:
            if len(self.conditions) == len(self.choices):
                self.choices.append(True)
            self.conditions[condition] = self.choices[len(self.conditions)]
        return self.conditions[condition]

    def test(self, among: Callable[[str], bool] = bool) -> str:
        parts = [f"({text})" if holds else f"not ({text})" for text, holds in self.conditions.items() if among(text)]
        return " and ".join(parts) or "true"

    def call(self, maker: str, *arguments: object) -> None:
        name = self._functions.setdefault(maker, f"f{len(self._functions)}")
        self.lines.append(f"{name}({', '.join(map(str, arguments))})")

    def fresh(self, dtype: np.dtype[Any], is_single: bool = False) -> _Lane:
        if is_single:
            self.cells += 1
            return _Lane(self, dtype, f"CELLS + {8 * self.cells}", "0")
        self.temporaries += 1
        if self.temporaries > _MOST_TEMPORARIES:
            raise Untraceable
        return _Lane(self, dtype, f"CELLS + {self.temporaries} * SPACING", str(dtype.itemsize))

    def held(self, value: Any, dtype: np.dtype[Any]) -> _Lane:
        """An operand in memory, in the type that a loop needs."""
        if isinstance(value, _Lane):
            return value if value.dtype == dtype else self.convert(value, self.fresh(dtype, value.step == "0"))
        if not isinstance(value, _Number | int | float) or dtype.kind not in "iuf" or dtype.char == "e":
            raise Untraceable
        cell = self.fresh(dtype, is_single=True)
        self.lines.append(f"as.{dtype.name}[{8 * self.cells // dtype.itemsize}] = {_text(value)}")
        return cell

    def convert(self, source: _Lane, target: _Lane) -> _Lane:
        maker = f"mover({source.itemsize})"
        if source.dtype != target.dtype:
            if not {source.dtype.name, target.dtype.name} <= {*native.CONVERTED} or target.dtype.kind == "b":
                raise Untraceable
            maker = f"converter('{source.dtype}', {source.itemsize}, '{target.dtype}', {target.itemsize})"
            self.converts = True
        self.call(maker, 1 if target.step == "0" else "n", source, target)
        return target

    def loop(self, ufunc: np.ufunc, types: Sequence[np.dtype[Any]]) -> str:
        letters = "".join(dtype.char for dtype in types)
        if not (found := native.loop(ufunc, f"{letters[:-1]}->{letters[-1]}")):
            raise Untraceable
        return f"loop{len(types)}({found[0]}, {found[1]})"

    def apply(self, ufunc: np.ufunc, inputs: Sequence[Any], out: _Lane | None, dtype: Any) -> _Lane:
        lanes = [x for x in inputs if isinstance(x, _Lane)]
        if not lanes:
            raise Untraceable
        numbers = [x.type(1) if isinstance(x, _Number) else x for x in inputs if not isinstance(x, _Lane)]
        common = np.dtype(dtype) if dtype else np.result_type(*[x.dtype for x in lanes], *numbers)
        *_, result_type = types = ufunc.resolve_dtypes((common,) * ufunc.nin + (None,))
        is_single = all(x.step == "0" for x in lanes) and (out is None or out.step == "0")
        operands = list(map(self.held, inputs, types))
        result = out if out is not None and out.dtype == result_type else self.fresh(result_type, is_single)
        self.call(self.loop(ufunc, types), 1 if is_single else "n", *operands, result)
        return result if out is None or result is out else self.convert(result, out)

    def reduce(self, ufunc: np.ufunc, x: _Lane) -> _Lane:
        """Along the last axis, which makes the program run on one row at a time."""
        self.is_by_rows = True
        start = self.held(ufunc.identity, x.dtype) if ufunc.identity is not None else None
        total = self.convert(x, self.fresh(x.dtype, is_single=True)) if start is None else start
        self.call(self.loop(ufunc, [x.dtype] * 3), "n", total, x, total)
        return total


def _text(value: Any) -> str:
    return value.text if isinstance(value, _Number) else repr(float(value)).replace("inf", "(1 / 0)")


class _Number:
    """A number, or a boolean, that only Lua will know."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, run: _Run, text: str, kind: type) -> None:
        self._run, self.text, self.type = run, text, kind

    def __bool__(self) -> bool:
        return self._run.ask(self.text if self.type is bool else f"{self.text} ~= 0")

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise Untraceable

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or len(inputs) > 1 or options.keys() != {"dtype"}:
            return NotImplemented  # a lane among the operands may still take it
        return ufunc(self._run.held(self, np.dtype(options["dtype"])))


def _define(name: str, template: str, is_question: bool) -> None:
    def method(self: _Number, other: Any) -> Any:
        if not isinstance(other, _Number | int | float):
            return NotImplemented
        text = template.format(self.text, _text(other))
        return self._run.ask(text) if is_question else _Number(self._run, f"({text})", float)

    setattr(_Number, f"__{name}__", method)


for _name, _sign in {"eq": "==", "ne": "~=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define(_name, f"{{}} {_sign} {{}}", is_question=True)
for _name, _sign in {"add": "+", "sub": "-", "mul": "*", "truediv": "/"}.items():
    _define(_name, f"{{0}} {_sign} {{1}}", is_question=False)
    _define(f"r{_name}", f"{{1}} {_sign} {{0}}", is_question=False)


class _Lane(NDArrayOperatorsMixin):
    """A run of elements: the Lua for its address, and for its step in bytes, which is 0 for a single value."""

    shape = ()  # the same for every lane, as the caller has checked

    def __init__(self, run: _Run, dtype: np.dtype[Any], place: str, step: str) -> None:
        self._run, self.dtype, self.place, self.step = run, dtype, place, step
        self.itemsize, self.size = dtype.itemsize, _Number(run, "count", int)

    def __str__(self) -> str:
        return f"{self.place}, {self.step}"

    def __bool__(self) -> NoReturn:
        raise Untraceable

    @property
    def ndim(self) -> int:
        for rank in (1, 2):
            if self._run.ask(f"rank == {rank}"):
                return rank
        raise Untraceable

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> _Lane:
        if method == "reduce" and options.get("keepdims") and options["axis"] == self.ndim - 1:
            return self._run.reduce(ufunc, inputs[0])
        if method != "__call__" or not options.keys() <= {"out", "dtype"}:
            raise Untraceable
        return self._run.apply(ufunc, inputs, options.get("out", [None])[0], options.get("dtype"))

    def __array_function__(self, function: Any, _types: object, arguments: Any, options: object) -> Any:
        if function is np.empty_like and options == {"order": "C"}:
            return self._run.fresh(self.dtype)
        if function is not np.may_share_memory:
            raise Untraceable
        return self._run.ask(" == ".join(x.place for x in arguments))  # operands are identical, or have no common cell

    def __setitem__(self, _everything: object, value: Any) -> None:
        self._run.convert(value if isinstance(value, _Lane) else self._run.held(value, self.dtype), self)

    def fill(self, value: Any) -> None:
        self[...] = value

    def copy(self) -> _Lane:
        return self._run.convert(self, self._run.fresh(self.dtype))

    def astype(self, dtype: Any, copy: bool = True) -> _Lane:
        return self.copy() if copy and dtype == self.dtype else self._run.held(self, np.dtype(dtype))

    def view(self, dtype: Any) -> _Lane:
        return _Lane(self._run, np.dtype(dtype), self.place, self.step)

    def clip(self, low: Any, high: Any, out: _Lane | None = None) -> _Lane:
        return self._run.apply(umath.clip, (self, low, high), out, None)  # type: ignore[attr-defined]


def _stand_in(run: _Run, number: int, kind: DType | str, element: DType | None) -> Any:
    if isinstance(kind, DType):
        return _Lane(run, kind.numpy, f"p{number}", f"s{number}")
    if kind == "nil":
        return None
    return _Number(run, f"v{number}", bool if kind == "boolean" else int if element and not element.is_float else float)


def _is_known_early(condition: str) -> bool:
    """Before the operands' addresses are."""
    return not condition.startswith("p")


def program(
    kernel: Callable[..., object], operands: Sequence[tuple[DType | str, DType | None]]
) -> dict[str, object] | None:
    """Operand `i` is a tensor at `p<i>` with steps of `s<i>` bytes, or else the value `v<i>`."""
    functions: dict[str, str] = {}
    traced: list[_Run] = []
    refused: list[_Run] = []
    waiting: list[list[bool]] = [[]]
    while waiting and len(traced) + len(refused) < _MOST_BRANCHES:
        known = len(choices := waiting.pop())
        run = _Run(choices, functions)
        try:
            kernel(*[_stand_in(run, number, *operand) for number, operand in enumerate(operands, 1)])
            traced.append(run)
        except Exception:  # whatever the stand-ins cannot do, or the kernel refuses, is the core's to answer
            refused.append(run)
        waiting += [[*choices[:i], False] for i in range(known, len(choices))]
    if waiting or not traced:
        return None
    limits = [f"count > {_MOST_CONVERTED} and {run.test(_is_known_early)}" for run in traced if run.converts]
    branches = [f"if {run.test()} then {' '.join(run.lines)}" for run in traced]
    return {
        "functions": " ".join(f"local {name} = {maker}" for maker, name in functions.items()),
        "body": " else".join(branches) + " end",
        "refused": " or ".join([run.test(_is_known_early) for run in refused] + limits) or "false",
        "isByRows": any(run.is_by_rows for run in traced),
    }
