"""HDF5 files, through h5py. `lua/stand_ins/hdf5/` is the other half."""

import contextlib
import os
import weakref
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from threpl import extras
from threpl.bridge.context import Context
from threpl.bridge.crossing import arrays
from threpl.bridge.quirks import LuaTable
from threpl.bridge.services import Refusal
from threpl.bridge.values import decode, encode
from threpl.core.dtypes import Array, Sizes
from threpl.core.errors import shape_text
from threpl.core.tensor import Tensor
from threpl.formats.arrays import hdf5_files
from threpl.formats.hdf5 import Store, open_store

_MODES = ("r", "r+", "w", "w-", "a")
_CACHE_BYTES = 1 << 20  # about what the library keeps for an open file


class Opening:
    """What one call of `hdf5.open` gives."""

    def __init__(self, store: Store, filename: str, mode: str) -> None:
        self.store, self.filename, self.mode = store, filename, mode
        self.is_open = True


class Node:
    """A group or a dataset, which remembers its names for when the file is closed, or has been opened again."""

    def __init__(self, item: Any, opening: Opening, path: str) -> None:
        self._item = item
        self.opening = opening
        self.path = path
        self.is_group = isinstance(item, _h5py().Group)

    def __str__(self) -> str:
        return f"{self.path} in {self.opening.filename}"

    @contextlib.contextmanager
    def using(self, verb: str) -> Iterator[Any]:
        """h5py's object, and the library's failures as messages."""
        if not (self.opening.is_open and self.opening.store.root):
            raise Refusal(f"cannot {verb} {self}: the file is closed")
        try:
            if not self._item.id.valid:
                self._item = self.opening.store.root[encode(self.path)]
            yield self._item
        except (OSError, RuntimeError, ValueError, KeyError, TypeError) as error:
            raise Refusal(f"cannot {verb} {self}: {_reason(error)}") from None


def _h5py() -> Any:
    return extras.need("h5py")


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno:
        return "another program has it open" if isinstance(error, BlockingIOError) else os.strerror(error.errno)
    text = str(error.args[0] if isinstance(error, KeyError) else error)
    if "signature not found" in text:
        return "it is not an HDF5 file"
    return "it is already open: close it first" if "already open" in text else text


def _join(parent: str, name: str) -> str:
    return "/" + "/".join(filter(None, f"{parent}/{name}".split("/")))


def version() -> list[int]:
    return list(_h5py().version.hdf5_version_tuple[:3])


def open_file(context: Context, filename: str, mode: str = "a") -> tuple[Node, str]:
    if mode not in _MODES:
        raise Refusal(f"Unknown mode '{mode}' for hdf5.open(): use one of {', '.join(_MODES)}")
    try:
        if "\0" in filename:
            raise ValueError("the name has a zero byte")
        path = os.path.abspath(os.path.expanduser(filename))
        store = open_store(path, mode)
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot open {filename}: {_reason(error)}") from None
    if store.is_writable:  # the library would write to a Python file after Python has ended
        context.at_exit.append(partial(_abandon, weakref.ref(store)))
    context.values.handles.charge(_CACHE_BYTES)
    return Node(store.root, Opening(store, filename, mode), "/"), path


def _abandon(reference: weakref.ref[Store]) -> None:
    if store := reference():
        store.abandon()


def close_file(root: Node) -> None:
    if root.opening.is_open and root.opening.store.root:
        with root.using("close"):
            root.opening.is_open = False
            root.opening.store.release()


def names(group: Node) -> list[str]:
    """Of the groups and datasets in a group. Links that lead nowhere, and named types, are left out."""
    with group.using("list") as item:
        return [decode(name) for name in item.id if hdf5_files.member(item, name) is not None]


def child(group: Node, name: str) -> tuple[Node, str, bool]:
    """What is at a path below a group, its whole path, and whether it is a group."""
    node = group
    for part in filter(None, name.split("/")):
        if not node.is_group:
            raise Refusal(f"no such child '{part}' of {node}, which is a dataset")
        with node.using("read") as item:
            found = hdf5_files.member(item, encode(part))
        if found is None:
            known = names(node)
            listing = ", ".join(known[:10]) + (", ..." if len(known) > 10 else "") or "nothing"
            raise Refusal(f"no such child '{part}' of {node}, which holds {listing}")
        node = Node(found, node.opening, _join(node.path, part))
    return node, node.path, node.is_group


def _element_type(dataset: Node, stored: np.dtype[Any]) -> np.dtype[Any]:
    """torch-hdf5 goes by the size of an integer, and ignores its sign."""
    if stored.kind in "biu":
        return np.dtype("u1" if stored.itemsize == 1 else f"i{stored.itemsize}")
    if stored.kind == "f":
        return np.dtype("f4" if stored.itemsize <= 4 else "f8")
    raise Refusal(f"cannot read {dataset}: no tensor has elements of type {stored}")


def _fits(values: Array, dtype: np.dtype[Any]) -> bool:
    if dtype.kind == "f" or not values.size or np.can_cast(values.dtype, dtype):
        return True
    limits = np.iinfo(dtype)
    in_range = limits.min <= values.min().item() and values.max().item() <= limits.max
    return in_range and (values.dtype.kind != "f" or not (values % 1).any())


def _read(dataset: Node, item: Any, selection: tuple[slice, ...]) -> object:
    if item.shape is not None and _h5py().check_string_dtype(item.dtype):
        return np.asarray(item[selection], object).tolist()
    dtype = _element_type(dataset, item.dtype.base)
    values = hdf5_files.elements(item, selection)
    # Where torch-hdf5's type would wrap the numbers round, they get one that holds them.
    return arrays.tensor_on(values.astype(dtype, copy=False) if _fits(values, dtype) else values)


def _gather(node: Node, ancestors: tuple[Any, ...]) -> object:
    with node.using("read") as item:
        if not node.is_group:
            return _read(node, item, ())
        if item in ancestors:
            raise Refusal(f"cannot read all of {node}: the group contains itself")
    return {name: _gather(child(node, name)[0], (*ancestors, item)) for name in names(node)}


def read_all(node: Node) -> object:
    return _gather(node, ())


def read_part(dataset: Node, *bounds: float) -> object:
    """`bounds` has the first and the last index of each dimension."""
    with dataset.using("read") as item:
        shape, ranges = item.shape or (), list(zip(bounds[0::2], bounds[1::2]))
        if len(ranges) != len(shape):
            raise Refusal(f"dimension mismatch: {dataset} is {shape_text(shape)}, but got {len(ranges)} range(s)")
        for dim, ((first, last), size) in enumerate(zip(ranges, shape), 1):
            if not 1 <= first <= last + 1 <= size + 1:
                span = f"{{{first:.14g}, {last:.14g}}}"
                raise Refusal(f"range {span} is outside dimension {dim} of {dataset}, which is {shape_text(shape)}")
        return _read(dataset, item, tuple([slice(int(first) - 1, int(last)) for first, last in ranges]))


def sizes(dataset: Node) -> list[int]:
    with dataset.using("read") as item:
        return list(item.shape or ())


def type_name(dataset: Node) -> str:
    with dataset.using("read") as item:
        return f"torch.{arrays.tensor_on(np.zeros(0, _element_type(dataset, item.dtype.base))).dtype}Tensor"


def _layout(shape: Sizes, chunks: list[int], level: int | None, grows: bool) -> dict[str, object]:
    if chunks and len(chunks) != len(shape):
        raise ValueError(f"the chunks are {shape_text(chunks)}, but the tensor is {shape_text(shape)}")
    if not chunks and level is None and not grows:
        return {}
    fitted = tuple([max(min(chunk, size), 1) for chunk, size in zip(chunks, shape)])
    return {"chunks": fitted or True, "maxshape": (None, *shape[1:]), "compression": level}


def _check_append(dataset: Any, values: Array) -> None:
    if not isinstance(dataset, _h5py().Dataset):
        raise TypeError("it is a group")
    if not values.size:
        return
    if not dataset.shape or values.shape[1:] != dataset.shape[1:]:
        raise ValueError(f"it is {shape_text(dataset.shape or ())}, and the tensor is {shape_text(values.shape)}")
    if dataset.maxshape[0] is not None and dataset.maxshape[0] < len(dataset) + len(values):
        raise ValueError("its size is fixed. To let a dataset grow, write it with DataSetOptions:setChunked")
    if dataset.dtype.kind not in "iuf" or not _fits(values, dataset.dtype):
        raise ValueError(f"its type, {dataset.dtype}, cannot hold the tensor's values")


def _make_groups(file: Any, path: str) -> None:
    current = ""
    for part in filter(None, path.split("/")):
        current += "/" + part
        found = file.get(encode(current))
        if found is None:
            file.create_group(encode(current))
        elif not isinstance(found, _h5py().Group):
            raise TypeError(f"{current} is a dataset, not a group")


def write(context: Context, group: Node, entries: LuaTable, appends: bool, chunks: LuaTable, level: int | None) -> None:
    """`entries` alternates paths with tensors, or with false for a group. All of them are written, or none."""
    flat, chunk_sizes = context.values.sequence(entries), context.values.sequence(chunks)
    verb, opening = "append to" if appends else "write", group.opening
    with group.using("write") as item:
        if opening.mode == "r":
            raise ValueError("the file was opened with mode 'r'")
    with Node(item, opening, _join(group.path, decode(flat[0]))).using(verb), opening.store.changing() as file:
        for name, x in zip(flat[0::2], flat[1::2]):
            path = _join(group.path, decode(name))
            with Node(file, opening, path).using(verb):
                _make_groups(file, path.rpartition("/")[0] if isinstance(x, Tensor) else path)
                if not isinstance(x, Tensor):
                    continue
                existing = file.get(encode(path))
                if existing is None:
                    file.create_dataset(encode(path), data=x.array, **_layout(x.sizes, chunk_sizes, level, appends))
                elif not appends:
                    raise ValueError("it exists already. Open the file with mode 'w' to start afresh")
                else:
                    _check_append(existing, x.array)
                    if x.count:
                        existing.resize(len(existing) + x.sizes[0], axis=0)
                        existing[-x.sizes[0] :] = x.array
