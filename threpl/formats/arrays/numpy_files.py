"""`.npy` and `.npz` files. `np.load` is avoided: it allocates whatever a header asks for."""

import contextlib
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from math import prod
from typing import Any

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.tensor import MAX_RANK
from threpl.formats.arrays.stored import NOT_NUMBERS, Stored, damaged, noting_warnings, read_elements
from threpl.formats.t7.values import FormatError

NPY, NPZ = b"\x93NUMPY", b"PK"  # how each starts
_BEST_DEFLATION = 1032  # to one
_Opener = Callable[[], contextlib.AbstractContextManager[Any]]


def _stored(name: str, size: int, open_member: _Opener) -> Stored:
    with damaged(), noting_warnings(), open_member() as file:
        is_first_version = np.lib.format.read_magic(file) == (1, 0)
        header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
        sizes, by_column, dtype = header(file)
        start = file.tell()
    if len(sizes) > MAX_RANK or not all(0 <= length < 2**53 and type(length) is int for length in sizes):
        raise FormatError(f"the data is damaged: an array of sizes {str(sizes)[:200]}")
    if dtype.hasobject:
        return Stored(name, "object", sizes, problem="pickled objects, which are never loaded")
    if dtype.kind not in "biufc":
        return Stored(name, dtype.name, sizes, problem=NOT_NUMBERS)
    if (needed := prod(sizes) * dtype.itemsize) > size - start:
        raise FormatError(f"the data is truncated or damaged: {needed} bytes of elements cannot fit in {size - start}")
    remark = f"{size - start - needed} bytes after {name or 'the array'} were not read" if needed < size - start else ""

    def read() -> Array:
        with damaged(), open_member() as file:
            file.read(start)
            return read_elements(file, dtype, sizes[::-1]).T if by_column else read_elements(file, dtype, sizes)

    return Stored(name, dtype.name, sizes, read, remark=remark)


def list_npy(file: Any, size: int) -> list[Stored]:
    def rewind() -> contextlib.AbstractContextManager[Any]:
        file.seek(0)
        return contextlib.nullcontext(file)

    return [_stored("", size, rewind)]


def list_npz(file: Any, size: int) -> list[Stored]:
    with damaged():
        archive = zipfile.ZipFile(file)
    members = archive.infolist()
    if any(member.filename.endswith("data.pkl") for member in members):
        raise FormatError("it is a PyTorch checkpoint, which is a pickle: save its state_dict as .safetensors or .npz")
    if sum(member.file_size for member in members) > size * _BEST_DEFLATION:
        raise FormatError("the data is damaged: the archive declares more data than it can hold")
    return [
        _stored(member.filename.removesuffix(".npy"), member.file_size, partial(archive.open, member))
        if member.filename.endswith(".npy")
        else Stored(member.filename, "", (), problem="not an array")
        for member in members
    ]


def write_npy(file: Any, arrays: Mapping[str, Array]) -> None:
    (array,) = arrays.values()
    np.lib.format.write_array(file, array, allow_pickle=False)


def write_npz(file: Any, arrays: Mapping[str, Array]) -> None:
    """`np.savez` takes names as keywords, and so cannot have an array called `file`."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
