"""The groups and datasets of HDF5 files. `formats/hdf5.py` keeps a file open for changes."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from threpl import extras
from threpl.core.dtypes import Array
from threpl.formats.arrays.stored import NOT_NUMBERS, Stored, damaged

SIGNATURE = b"\x89HDF"
_ELSEWHERE = "arrays that lie in other files"


def member(group: Any, name: bytes) -> Any:
    """The group or the dataset. None for a link that leads nowhere, and for a named type."""
    h5py, found = extras.need("h5py"), group.get(name)
    return found if isinstance(found, h5py.Group | h5py.Dataset) else None


def elements(dataset: Any, selection: tuple[slice, ...] = ()) -> Array:
    """A dataset that has no shape at all is empty."""
    return np.zeros(0, dataset.dtype.base) if dataset.shape is None else np.asarray(dataset[selection])


def _read(dataset: Any) -> Array:
    with damaged():
        return elements(dataset)


def stored(name: str, dataset: Any) -> Stored:
    dtype = dataset.dtype.base  # an element may be an array itself
    sizes = (0,) if dataset.shape is None else dataset.shape + dataset.dtype.shape
    if dataset.external or dataset.is_virtual:
        return Stored(name, dtype.name, sizes, problem=_ELSEWHERE)
    if dtype.kind not in "biufc":
        return Stored(name, dtype.name, sizes, problem=NOT_NUMBERS)
    return Stored(name, dtype.name, sizes, partial(_read, dataset))


@contextlib.contextmanager
def opened(path: str) -> Iterator[Any]:
    """The top group."""
    h5py = extras.need("h5py")
    with damaged():
        file = h5py.File(path, "r")
    with file:
        yield file


def _walk(item: Any, path: tuple[str, ...], seen: set[Any]) -> Iterator[Stored]:
    h5py, name = extras.need("h5py"), ".".join(path)
    if item.attrs:
        yield Stored(name or "the top level", "", (), problem="attributes")
    if isinstance(item, h5py.Dataset):
        yield stored(name, item)
    elif item in seen:
        yield Stored(name, "", (), problem="further names of a group")
    else:
        seen.add(item)
        for key in item.id:
            inner = (*path, key.decode(errors="surrogateescape"))
            if item.id.links.get_info(key).type == h5py.h5l.TYPE_EXTERNAL:
                yield Stored(".".join(inner), "", (), problem=_ELSEWHERE)
            elif (found := member(item, key)) is not None:
                yield from _walk(found, inner, seen)


def list_arrays(top: Any) -> list[Stored]:
    """A name is a path with dots."""
    with damaged():
        return list(_walk(top, (), set()))


def write(file: Any, arrays: Mapping[str, Array]) -> None:
    with extras.need("h5py").File(file, "w") as target:
        for name, array in arrays.items():
            target[name] = array
