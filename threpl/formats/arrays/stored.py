"""What the readers and writers of files of arrays share."""

import contextlib
import threading
import warnings
from collections.abc import Callable, Iterator
from math import prod
from typing import Any, NamedTuple

import numpy as np

from threpl.core.dtypes import Array, Sizes
from threpl.extras import MissingExtra
from threpl.formats.t7.values import FormatError

NOT_NUMBERS = "arrays that do not hold numbers"
_CHUNK = 1 << 22
_WARNINGS = threading.RLock()  # their filters are the whole process's, and workers read files too


class Stored(NamedTuple):
    """An array in a file, whose elements have not been read. Either `read` or `problem` is given."""

    name: str
    type_name: str
    sizes: Sizes
    read: Callable[[], Array] | None = None
    problem: str = ""
    remark: str = ""  # on something odd that does not stop it from being read


@contextlib.contextmanager
def noting_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Keeps a library's warnings from the user."""
    with _WARNINGS, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield caught


@contextlib.contextmanager
def damaged() -> Iterator[None]:
    """Bad bytes make the libraries' readers raise errors of a dozen kinds."""
    try:
        yield
    except (FormatError, MemoryError, MissingExtra):
        raise
    except Exception as error:
        raise FormatError(f"the data is damaged: {str(error)[:200] or type(error).__name__}") from None


def read_elements(file: Any, dtype: np.dtype[Any], sizes: Sizes) -> Array:
    """In pieces, because a member of a zip archive makes a copy of whatever is asked of it."""
    array = np.empty(prod(sizes), dtype)
    target, done = array.view(np.uint8).data, 0
    while done < len(target):
        if not (got := file.readinto(target[done : done + _CHUNK])):
            raise FormatError("the data is truncated")
        done += got
    return array.reshape(sizes)


def write_elements(file: Any, array: Array) -> None:
    """Little-endian and row by row, whatever the strides, without a copy of the whole."""
    flags: Any = ["external_loop", "buffered", "zerosize_ok"]
    little = array.dtype.newbyteorder("<")
    for chunk in np.nditer(array, flags, op_dtypes=[little], order="C", buffersize=_CHUNK // array.itemsize):
        file.write(np.asarray(chunk).tobytes())
