"""Arrays that compute as NumPy's do, on copies, and note on a tape how to do the same again.

They never become NumPy's own, so no element can reach a result, or steer the function, without the tape's knowing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, NoReturn

import numpy as np
from numpy._core import umath
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.lib.stride_tricks import as_strided

from threpl.bridge.shortcuts.recording import loops
from threpl.bridge.shortcuts.recording.tape import (
    MOST_ELEMENTS,
    Place,
    Region,
    Tape,
    Unrecordable,
    require,
    temporary,
)
from threpl.core.dtypes import Array, Sizes
from threpl.core.memory import RecordedArray

_DESCRIPTIONS = frozenset({"shape", "dtype", "ndim", "size", "itemsize", "nbytes", "strides", "flags"})
_REDUCTIONS = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}
_REDUCTIONS |= {"all": np.logical_and, "any": np.logical_or}
_CREATORS = (np.empty, np.zeros, np.asarray)
_QUICK_POWERS = {(int, -1): np.reciprocal, (int, 2): np.square, (float, 0.5): np.sqrt}  # as NumPy's `**` has them


def address(x: Array) -> int:
    return x.__array_interface__["data"][0]


def _refuse(*_: object, **__: object) -> NoReturn:
    raise Unrecordable


class Number:
    """A Python number that came from an element, and so takes the type of any array that it meets."""

    __hash__ = None  # type: ignore[assignment]
    __array__ = __float__ = __int__ = __index__ = __format__ = __repr__ = _refuse

    def __init__(self, cell: Recorded) -> None:
        self.cell = cell

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(plain(self))

    def __bool__(self) -> bool:
        return bool(self.cell)

    def __neg__(self) -> Number:
        require(self.cell.dtype.kind == "f")
        return Number(-self.cell)

    def __abs__(self) -> Number:
        require(self.cell.dtype.kind == "f")
        return Number(abs(self.cell))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return self.cell.__array_ufunc__(ufunc, method, *inputs, **options)


def _arithmetic(ufunc: np.ufunc, is_reflected: bool) -> Callable[[Number, Any], Any]:
    def method(self: Number, other: Any) -> Any:
        is_plain = type(other) in (int, float, Number)
        operands = self.cell if is_plain else self, other.cell if type(other) is Number else other
        if is_plain and ufunc is np.divide:
            require(operands[not is_reflected])  # Python would raise
        result = ufunc(*operands[:: -1 if is_reflected else 1])
        if not is_plain:
            return result
        require(result.dtype.kind in "bf")  # Python's whole numbers never overflow
        return bool(result) if result.dtype.kind == "b" else Number(result)

    return method


for _name, _ufunc in {"add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide}.items():
    setattr(Number, f"__{_name}__", _arithmetic(_ufunc, False))
    setattr(Number, f"__r{_name}__", _arithmetic(_ufunc, True))
for _name, _word in {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}.items():
    setattr(Number, f"__{_name}__", _arithmetic(getattr(np, _word), False))
for _name, _ufunc in {"eq": np.equal, "ne": np.not_equal}.items():
    setattr(Number, f"__{_name}__", _arithmetic(_ufunc, False))


def plain(value: Any) -> Any:
    """What the function would have had in the place of a stand-in."""
    if type(value) is Number:
        return value.cell.values.item()
    if type(value) is Recorded:
        return value.values[()] if value.is_scalar else value.values
    return value


def is_recorded(value: object) -> bool:
    return type(value) in (Recorded, Number)


def _type_of(value: Any) -> Any:
    """As `resolve_dtypes` takes it."""
    value = plain(value)
    return type(value) if type(value) in (int, float) else np.asarray(value).dtype


class _Extreme:
    """The place of an array's largest or smallest element, which is good only for reading that element."""

    __hash__ = None  # type: ignore[assignment]
    __array__ = __index__ = __bool__ = __eq__ = _refuse

    def __init__(self, of: Recorded, ufunc: np.ufunc) -> None:
        self.of, self.ufunc = of, ufunc


class Recorded(RecordedArray, NDArrayOperatorsMixin):
    """`values` lies in a copy of the region, which starts at the address `origin`."""

    functions: ClassVar[dict[Any, Callable[..., Any]]] = {}  # NumPy's, from `functions.py`
    __hash__ = None  # type: ignore[assignment]
    __array__ = __float__ = __int__ = __index__ = __format__ = _refuse

    def __init__(self, tape: Tape, values: Array, region: Region, origin: int, is_scalar: bool = False) -> None:
        self.tape, self.values, self.region, self.origin, self.is_scalar = tape, values, region, origin, is_scalar

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` sends the function the same way as an array would."""
        return type(plain(self))

    def __getattr__(self, name: str) -> Any:
        if name in _DESCRIPTIONS:
            return getattr(self.values, name)
        if name in ("T", "mT"):
            return self.viewing(getattr(self.values, name))
        if name in _REDUCTIONS:
            return lambda axis=None, *rest, **options: self._fold(name, axis, *rest, **options)
        if name in ("transpose", "swapaxes", "squeeze", "view", "diagonal", "reshape", "ravel"):
            return lambda *arguments: self.viewing(getattr(self.values, name)(*arguments))
        if name in ("take", "repeat"):
            return lambda *arguments, **options: getattr(np, name)(self, *arguments, **options)
        raise AttributeError(name) if name.startswith("__") else Unrecordable

    @property
    def place(self) -> Place:
        x = self.values
        require(x.size)
        return Place(self.region, address(x) - self.origin, x.shape, x.strides, x.dtype)

    def fresh(self, values: Any) -> Recorded:
        """For an array or a scalar that NumPy has just made. The caller records how."""
        array = np.asarray(values)
        require(array.size <= MOST_ELEMENTS and min(array.strides, default=0) >= 0)
        return Recorded(self.tape, array, Region(array.nbytes), address(array), array is not values)

    def place_of(self, value: Any, dtype: np.dtype[Any]) -> Place:
        """Of any operand. A constant is given the type at once."""
        if type(value) is Number:
            require(dtype.kind == "f" or value.cell.dtype == dtype)
            return value.cell.place
        if type(value) is Recorded:
            return value.place
        if isinstance(value, np.ndarray):  # one copy is enough of what it repeats
            value = value[tuple([slice(None if stride else 1) for stride in value.strides])].astype(dtype)
        return self.tape.constant(np.asarray(value, dtype))

    def viewing(self, values: Array) -> Recorded:
        """For a view of these values, or else a row-major copy of them in another shape."""
        require(type(values) is np.ndarray and not self.is_scalar)
        if not values.size or 0 <= address(values) - self.origin < self.region.size:
            return Recorded(self.tape, values, self.region, self.origin)
        require(values.flags.c_contiguous and values.dtype == self.dtype)
        copy = self.fresh(values)
        loops.assign(self.tape, self.place, copy.viewing(values.reshape(self.shape)).place)
        return copy

    def restrided(self, shape: Sequence[int], strides: Sequence[int], offset: int = 0) -> Any:
        return self.viewing(as_strided(self.values[offset:] if offset else self.values, shape, strides))

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Recorded]:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        answer = bool(self.values)
        self.tape.expect(self.astype(bool).place, answer)
        return answer

    def argmax(self) -> _Extreme:
        return _Extreme(self, np.maximum)

    def argmin(self) -> _Extreme:
        return _Extreme(self, np.minimum)

    def item(self, *index: Any) -> Number:
        if index and type(index[0]) is _Extreme:
            require(index[0].of is self)
            return index[0].ufunc.reduce(self, None).item()
        require(self.dtype.kind != "b" and len(index) <= 1 and (index or self.size == 1))
        cell = self if self.is_scalar else self.ravel()[index or 0]
        return Number(cell.astype(np.float64) if self.dtype.kind == "f" else cell)

    def _copy_as(self, values: Any) -> Recorded:
        copy = self.fresh(values)
        loops.assign(self.tape, self.place, copy.place)
        return copy

    def copy(self, order: Any = "C") -> Recorded:
        return self._copy_as(plain(self).copy(order))

    def flatten(self) -> Recorded:
        return self.copy().reshape(-1)

    def astype(self, dtype: Any, order: Any = "K", copy: bool = True) -> Recorded:
        values = plain(self).astype(dtype, order, copy=copy)
        return self if values is self.values else self._copy_as(values)

    def clip(self, low: Any, high: Any, out: Any = None) -> Any:
        require(low is not None and high is not None)
        return umath.clip(self, low, high, out=out)  # type: ignore[attr-defined]

    def fill(self, value: Any) -> None:
        self[...] = value

    def _fold(self, name: str, axis: Any, *rest: Any, **options: Any) -> Any:
        if name not in ("sum", "prod"):
            rest = (bool if name in ("all", "any") else None, *rest)
        return _REDUCTIONS[name].reduce(self, axis, *rest, **options)

    def __pow__(self, exponent: Any) -> Any:
        require(not self.is_scalar and not is_recorded(exponent) and self.dtype.kind == "f")
        quick = type(exponent) in (int, float) and _QUICK_POWERS.get((type(exponent), exponent))
        return quick(self) if quick else np.power(self, exponent)

    __ipow__ = _refuse

    def __getitem__(self, key: Any) -> Recorded:
        key = key if type(key) is tuple else (key,)
        if not _is_basic(key):
            return self.functions["pick"](self, key)
        part = self.viewing(self.values[key if ... in key else (*key, ...)])
        return part if part.ndim or ... in key else part._copy_as(part.values[()])

    def __setitem__(self, key: Any, value: Any) -> None:
        key = key if type(key) is tuple else (key,)
        if not _is_basic(key):
            self.functions["put"](self, key, value)
            return
        part = self.viewing(self.values[key if ... in key else (*key, ...)])
        if part.size:
            loops.assign(self.tape, self.place_of(value, self.dtype), part.place)
        part.values[...] = plain(value)

    def __array_function__(self, function: Any, _types: object, arguments: Any, options: Any) -> Any:
        if function in _CREATORS:  # called with `like=`
            require(not any(map(is_recorded, arguments)))
            result = self.fresh(function(*arguments, **options).copy("K"))
            if function is not np.empty:
                result[...] = 0 if function is np.zeros else result.values
            return result
        return self.functions.get(function, _refuse)(*arguments, **options)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        (out,) = options.pop("out", (None,))
        require(out is None or type(out) is Recorded)
        if out is not None and out.is_scalar:  # `+=` makes a new one
            out = None
        if method == "at":
            return self.functions["at"](ufunc, *inputs)
        if "where" in options:
            require(method == "__call__")
            condition = options.pop("where")
            np.copyto(out, ufunc(*inputs, **options), where=condition)
            return out
        if method == "outer":
            first, second = inputs
            method, inputs = "__call__", (first[(..., *[None] * second.ndim)], second)
        require(method in ("__call__", "reduce", "accumulate"))
        record: Any = {"__call__": self._call, "reduce": self._reduce, "accumulate": self._accumulate}[method]
        into = {} if out is None else {"out": out.values}
        values = getattr(ufunc, method)(*map(plain, inputs), **into, **options)
        result = self.fresh(values) if out is None else out
        record(ufunc, inputs, result.place, **options)
        return result

    def _call(
        self,
        ufunc: Any,
        inputs: Sequence[Any],
        target: Place,
        dtype: Any = None,
        casting: Any = None,
        order: Any = None,
    ) -> None:
        fixed = {"signature": (*[None] * ufunc.nin, np.dtype(dtype))} if dtype else {}
        types = ufunc.resolve_dtypes((*map(_type_of, inputs), None), casting=casting or "same_kind", **fixed)
        if not ufunc.signature:
            loops.elementwise(self.tape, ufunc, types, list(map(self.place_of, inputs, types)), target)
            return
        require(ufunc in (np.matmul, np.vecdot))
        require(all(type(x) is Recorded or x.flags.c_contiguous for x in inputs))  # a layout chooses BLAS's routine
        a, b = (x.place if type(x) is Recorded else self.tape.constant(x) for x in inputs)
        loops.multiply(self.tape, ufunc, a, b, target)

    def _reduce(
        self,
        ufunc: np.ufunc,
        inputs: Sequence[Any],
        target: Place,
        axis: Any = 0,
        dtype: Any = None,
        keepdims: bool = False,
        initial: Any = None,
    ) -> None:
        (x,) = inputs
        require(type(x) is Recorded and not is_recorded(initial))
        require(target.dtype == ufunc.reduce(np.ones(1, x.dtype), dtype=dtype).dtype)
        dims: Sizes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
        if keepdims:
            target = target.transposed([a for a in range(x.ndim) if a not in dims])
        first = ufunc.identity if initial is None else initial
        start = None if first is None else self.place_of(first, target.dtype)
        loops.reduce(self.tape, ufunc, x.place, dims, start, target)

    def _accumulate(
        self, ufunc: np.ufunc, inputs: Sequence[Any], target: Place, axis: int = 0, dtype: Any = None
    ) -> None:
        (x,) = inputs
        require(type(x) is Recorded and target.dtype == ufunc.accumulate(np.ones(1, x.dtype), dtype=dtype).dtype)
        result = temporary(target.shape, target.dtype) if x.place.may_overlap(target) else target
        loops.accumulate(self.tape, ufunc, x.place, axis % x.ndim, result)
        if result is not target:
            loops.assign(self.tape, result, target)


def _is_basic(key: tuple[Any, ...]) -> bool:
    return all(
        part is None or part is ... or type(part) in (int, slice) or issubclass(type(part), np.integer) for part in key
    )
