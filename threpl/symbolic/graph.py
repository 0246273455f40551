"""Variables, the operations that connect them, and walks over the result. Nothing here recurses."""

from __future__ import annotations

import functools
import itertools
import os
import sys
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType, SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.errors import Position
from threpl.symbolic.errors import GraphTypeError
from threpl.symbolic.types import accept, dtype_name, literal, numbers, type_text

_PACKAGE = os.path.dirname(__file__) + os.sep

#: The user's `file:line`, when that is not on Python's stack.
foreign_place: ContextVar[str | None] = ContextVar("foreign_place", default=None)
serial_numbers = itertools.count()


def _users_place() -> str:
    if (place := foreign_place.get()) is not None:
        return place
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""


@dataclass(frozen=True)
class TensorType:
    """An element type and a rank. Calling it makes a placeholder, whose `broadcastable` dimensions have size 1."""

    dtype: str
    broadcastable: tuple[bool, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "dtype", dtype_name(self.dtype))
        object.__setattr__(self, "broadcastable", tuple(map(bool, self.broadcastable)))

    def __call__(self, name: str | None = None) -> Variable:
        if not isinstance(name, str | None):
            raise GraphTypeError("a variable's name should be a string; its value is given when a function is called")
        return Variable(self, name, _users_place())

    def __repr__(self) -> str:
        return type_text(self.dtype, len(self.broadcastable))


@functools.cache
def tensor_type(dtype: str, ndim: int) -> TensorType:
    return TensorType(dtype, (False,) * ndim)


class Variable:
    """A tensor that is not known yet: a placeholder, or a result of its `owner`. `methods.py` adds the operators."""

    __array_priority__ = 1000  # so that `array * variable` is ours to answer
    owner: Node | None = None
    stacking: ClassVar[Callable[..., Variable]]  # makes one variable of a list of them
    length: int | None = None  # of a vector such as a shape, where it is known while building

    def __init__(self, type: TensorType, name: str | None = None, place: str = "") -> None:
        self.type, self.name, self.place = type, name, place
        self.dtype, self.ndim, self.broadcastable = type.dtype, len(type.broadcastable), type.broadcastable

    @functools.cached_property
    def tag(self) -> SimpleNamespace:
        """For the user's own notes."""
        return SimpleNamespace()

    def __getstate__(self) -> dict[str, Any]:
        """What `eval` has compiled refers back to this variable, and could not be loaded before it."""
        return {name: value for name, value in vars(self).items() if name != "evaluators"}

    @functools.cached_property
    def evaluators(self) -> dict[tuple[Variable, ...], Callable[..., Any]]:
        return {}

    def label(self) -> str:
        """How messages refer to this variable."""
        return f"'{self.name}'" if self.name else f"the {self.type}" + f" made at {self.place}" * bool(self.place)

    def made_by(self, op: Op) -> Node | None:
        return self.owner if self.owner and self.owner.op is op else None

    if TYPE_CHECKING:

        def _operator(self, other: Any = None, /) -> Variable: ...

        __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __pow__ = __neg__ = _operator
        __lt__ = __le__ = __gt__ = __ge__ = __and__ = __getitem__ = _operator

        def __getattr__(self, name: str) -> Any: ...


class Constant(Variable):
    def __init__(self, data: Array, name: str | None = None) -> None:
        super().__init__(tensor_type(data.dtype.name, data.ndim), name)
        self.data = self.value = data
        self.length = len(data) if data.ndim == 1 else None


class SharedVariable(Variable):
    """A variable with a value of its own, which every function that uses it reads, and may update."""

    def __init__(self, value: Array, name: str | None = None, allow_downcast: bool | None = None) -> None:
        super().__init__(tensor_type(value.dtype.name, value.ndim), name, _users_place())
        self.storage, self.allow_downcast = value, allow_downcast
        self.default_update: Variable | None = None
        self.serial_number = next(serial_numbers)

    def get_value(self, borrow: bool = False, return_internal_type: bool = False) -> Array:
        """A copy of the value, or with `borrow` the array itself."""
        return self.storage if borrow else self.storage.copy()

    def set_value(self, value: Any, borrow: bool = False) -> None:
        """Replaces the value by a copy of one with the same rank, or with `borrow` by the array itself."""
        array = accept(value, self.dtype, self.ndim, f"the value for {self.label()}", self.allow_downcast)
        self.storage = array if borrow else array.copy()


def shared(
    value: Any,
    name: str | None = None,
    strict: bool = False,
    allow_downcast: bool | None = None,
    *,
    borrow: bool = False,
    broadcastable: Sequence[bool] | None = None,
) -> SharedVariable:
    """A variable that holds a copy of `value`, or with `borrow` the array itself until it is next updated."""
    array = numbers(value, "the value of a shared variable")
    return SharedVariable(array if borrow else array.copy(), name, allow_downcast)


def constant(value: Any, name: str | None = None, *, dtype: Any = None) -> Constant:
    """A variable whose value is fixed."""
    if dtype is None:
        return Constant(literal(value), name)
    with np.errstate(all="ignore"):
        return Constant(numbers(value, "a constant").astype(dtype_name(dtype)), name)


def as_variable(value: Any) -> Variable:
    if isinstance(value, Variable):
        return value
    if isinstance(value, list | tuple) and any(isinstance(item, Variable) for item in value):
        return Variable.stacking(value)
    return constant(value)


class Node:
    """One use of an operation. `settings` are its hashable arguments that are not tensors."""

    __slots__ = ("inputs", "op", "outputs", "place", "settings")

    def __init__(
        self, op: Op, inputs: Iterable[Variable], types: Iterable[TensorType], settings: dict[str, Any], place: str = ""
    ) -> None:
        self.op, self.inputs, self.settings, self.place = op, tuple(inputs), settings, place or _users_place()
        self.outputs = tuple([Variable(type, None, self.place) for type in types])
        for output in self.outputs:
            output.owner = self

    def on(self, inputs: Sequence[Variable]) -> Node:
        """The same operation on other inputs of the same types."""
        if all(new is old for new, old in zip(inputs, self.inputs)):
            return self
        node = Node(self.op, inputs, [output.type for output in self.outputs], self.settings, self.place)
        for new, old in zip(node.outputs, self.outputs):
            new.name = old.name
        return node


class Op:
    """An operation, declared as its value and its gradient.

    `value(*arrays, **settings)` never changes its arguments, which may be NumPy scalars.
    `gradient(g, y, *inputs, **settings)` builds the gradient of the first input, or a tuple for the first few, from
    the result `y` and its gradient `g`. It uses operations itself, so it has a gradient too. None stands for zero.
    """

    named: ClassVar[dict[str, Op]] = {}

    def __init__(
        self, name: str, value: Callable[..., Any], gradient: Callable[..., Any] | None = None, *, fresh: bool = False
    ) -> None:
        self.name, self.value, self.gradient = name, value, gradient
        self.fresh = fresh  # whether the result is sure to share no memory with an argument
        Op.named[name] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _op_named, (self.name,)

    def apply(self, inputs: Iterable[Variable], dtype: str, ndim: int, /, **settings: Any) -> Variable:
        return Node(self, inputs, [tensor_type(dtype, ndim)], settings).outputs[0]

    def kernel(self, node: Node) -> Callable[..., Any]:
        return functools.partial(self.value, **node.settings) if node.settings else self.value

    def pull_back(self, node: Node, gradients: Sequence[Variable | None]) -> Sequence[Variable | None]:
        """The gradients of a node's inputs, from those of its outputs."""
        found = self.gradient and self.gradient(gradients[0], node.outputs[0], *node.inputs, **node.settings)
        return found if isinstance(found, tuple | list) else (found,)

    def show(self, node: Node, operands: Sequence[str], base: int) -> str:
        """A node as text, for a language that counts from `base`."""
        settings = [f"{name}={_setting_text(value, base)}" for name, value in node.settings.items()]
        return f"{self.name}({', '.join([*operands, *settings])})"


def _op_named(name: str) -> Op:
    return Op.named[name]


def _setting_text(value: object, base: int) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(_setting_text(item, base) for item in value)})"
    return str(value + base if isinstance(value, Position) else value)


def walk(
    outputs: Iterable[Variable],
    stop: Container[Variable] = (),
    inputs_of: Callable[[Node], Sequence[Variable]] = lambda node: node.inputs,
) -> list[Node]:
    """The nodes that compute `outputs`, each after those it reads. Variables in `stop` count as given."""
    order: list[Node] = []
    seen: set[Node] = set()
    pending: list[Variable | Node] = [*reversed(list(outputs))]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            order.append(item)
        elif item.owner and item.owner not in seen and item not in stop:
            seen.add(item.owner)
            pending.append(item.owner)
            pending += inputs_of(item.owner)[::-1]
    return order


def ancestors(outputs: Iterable[Variable], stop: Container[Variable] = ()) -> dict[Variable, None]:
    """`outputs` and every variable that they are computed from, as an ordered set."""
    outputs = list(outputs)
    return dict.fromkeys([x for node in walk(outputs, stop) for x in node.inputs] + outputs)


def substitute(outputs: Sequence[Variable], replacements: Mapping[Variable, Variable]) -> list[Variable]:
    """`outputs` computed with some variables replaced by others of the same type."""
    new = dict(replacements)
    for node in walk(outputs, replacements):
        for old, output in zip(node.outputs, node.on([new.get(x, x) for x in node.inputs]).outputs):
            new.setdefault(old, output)
    return [new.get(output, output) for output in outputs]


def listed(value: Any) -> list[Any]:
    """Arguments that take several variables also take one, or None."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def is_number(x: Variable, number: float) -> bool:
    return isinstance(x, Constant) and x.ndim == 0 and bool(np.equal(x.data, number))
