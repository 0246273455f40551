"""Where elements lie: with the host, in NumPy's arrays, or on a GPU, in arrays that only behave like those.

The core computes on both kinds with the same NumPy calls. `threpl/gpu/` has the second kind.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    import numpy as np

    from threpl.core.dtypes import Array, Sizes
    from threpl.core.tensor import Tensor


class FarArray:
    """Elements that the host cannot reach. They cross only through these methods, never by a silent conversion."""

    __slots__ = ()

    def fetch(self) -> Array:
        """A copy on the host, once the device has finished its work."""
        raise NotImplementedError

    def recall(self) -> Array:
        """The same for reading only, with no wait if the elements are unchanged since they last crossed."""
        raise NotImplementedError

    def receive(self, values: Array) -> None:
        """Copies from a host array of this shape and type."""
        raise NotImplementedError

    def strided(self, sizes: Sizes, strides: Sizes, offset: int) -> Array:
        """A view of a storage's elements. Strides count elements."""
        raise NotImplementedError

    def lend(self) -> Any:
        """The device's own kind of tensor on these elements, for users' code to keep."""
        raise NotImplementedError

    def from_zero(self) -> Array:
        """Numbers that count from 1, as Longs that count from 0."""
        raise NotImplementedError


class RecordedArray:
    """Stands for one of the host's arrays while `bridge/shortcuts/recording/` follows what a function does with it.

    It answers most of NumPy's calls, but cannot be written into a plain array or become a Python number. So a function
    that is to be recorded makes its results with `np.empty_like` and its kin, and its numbers with `item`.
    """

    def restrided(self, shape: Sequence[int], strides: Sequence[int], offset: int = 0) -> Array:
        """Another view from the first element, or from a later one of a vector. Strides count bytes."""
        raise NotImplementedError


class Backend(Protocol):
    def allocate(self, dtype: np.dtype[Any], count: int, zeroed: bool) -> Array: ...

    def by_host(self, function: Callable[..., Any], name: str) -> Callable[..., Any]:
        """A function on NumPy's arrays, as one on the device's. Each call counts as a trip of that name."""

    def borrow(self, value: object) -> Tensor | None:
        """A tensor on the memory of one of the device's own kind, or None for any other value."""

    def weigh(self, size: int) -> int:
        """What new memory of this many bytes counts for, in bringing Lua's next collection nearer."""


class Memory:
    """With no `backend`, its arrays are NumPy's. A process has one GPU, as it has one Lua."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.backend: Backend | None = None


HOST, GPU = Memory("host"), Memory("gpu")


def on_host(values: Any) -> Array:
    return values.fetch() if isinstance(values, FarArray) else values


def recalled(values: Any) -> Array:
    """For checking indices, which must not reach a GPU unchecked: a bad one ends the process's use of it."""
    return values.recall() if isinstance(values, FarArray) else values
