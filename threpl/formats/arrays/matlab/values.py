"""What a MATLAB variable can be. Numbers are a nameless `Stored`, with MATLAB's class and sizes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from threpl.core.dtypes import Array, Sizes
from threpl.formats.arrays.stored import NOT_NUMBERS, Stored


class Text(NamedTuple):
    codes: Array  # of its characters, with a line in each row


class Cells(NamedTuple):
    items: list[Value]  # column by column


class Structs(NamedTuple):
    sizes: Sizes
    records: list[dict[str, Value]]  # column by column


Value = Stored | Text | Cells | Structs


def numbers(dtype: np.dtype[Any], sizes: Sizes, read: Callable[[], Array]) -> Stored:
    return Stored("", dtype.name, sizes, read)


def function_handle() -> Stored:
    return Stored("", "", (), problem="function handles")


def opaque(class_name: str) -> Stored:
    """Such as a string, a table or a datetime, whose layout is not published."""
    return Stored("", "", (), problem=f"objects of MATLAB's class {class_name}")


def flattened(name: str, value: Value) -> Iterator[Stored]:
    """The arrays in a variable. A name is a path with dots, through structs and cells."""
    if isinstance(value, Structs):
        for i, record in enumerate(value.records):
            for field, item in record.items():
                yield from flattened(f"{name}.{i}.{field}" if len(value.records) > 1 else f"{name}.{field}", item)
    elif isinstance(value, Cells):
        for i, item in enumerate(value.items):
            yield from flattened(f"{name}.{i}", item)
    elif isinstance(value, Text):
        yield Stored(name, "", (), problem=NOT_NUMBERS)
    else:
        yield value._replace(name=name)
