"""The methods of storages."""

import contextlib
import ctypes
import os
import weakref
from collections.abc import Sequence

import numpy as np

from threpl import system
from threpl.bridge.signatures import (
    CONSTRUCTOR,
    EVERY_TYPE,
    METAMETHOD,
    METHOD,
    NAME,
    SUBSCRIPT,
    Form,
    Operation,
    operation,
)
from threpl.core.dtypes import BYTE, CHAR, DType, Number
from threpl.core.errors import TensorError
from threpl.core.memory import HOST, on_host
from threpl.core.shortcuts import Shortcut
from threpl.core.storage import Storage, map_file, transfer
from threpl.core.torch7 import subscripts
from threpl.formats import printing


def _method(
    name: str, summary: str, *forms: Form, types: Sequence[DType] = EVERY_TYPE, syntax: str = NAME
) -> Operation:
    return operation(name, summary, *forms, types=types, styles=[METHOD], syntax=syntax)


def _check_on_host(dtype: DType, wish: str) -> None:
    if dtype.memory is not HOST:
        raise TensorError("a {}Storage cannot be {}", dtype, wish)


def _mapped(dtype: DType, name: str, shared: bool, size: int, in_memory: bool) -> Storage:
    _check_on_host(dtype, "mapped from a file")
    if not (shared and in_memory):
        return map_file(dtype, name, shared, size)
    path = system.shared_memory_path(name)
    storage = map_file(dtype, path, shared, size)
    weakref.finalize(storage.data, _remove, path)  # the name lasts only as long as the memory is in use
    return storage


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)


def _at_address(dtype: DType, size: int, address: int) -> Storage:
    _check_on_host(dtype, "put at an address")
    # A second number is usually a slip for a tensor's sizes, and must not crash the process.
    if size < 1 or not system.is_readable(address, size * dtype.itemsize):
        template = "a storage has one dimension, so a second number is an address: {} elements at {} cannot be read"
        raise TensorError(template, size, address)
    memory = (ctypes.c_char * (size * dtype.itemsize)).from_address(address)
    return Storage(np.frombuffer(memoryview(memory), dtype.numpy), fixed="memory that belongs to something else")


def _resize(storage: Storage, size: int) -> Storage:
    storage.resize(size)
    return storage


def _fill(storage: Storage, value: Number) -> Storage:
    storage.data.fill(value)
    return storage


def _copy(storage: Storage, source: Storage) -> Storage:
    if len(storage) != len(source):
        raise TensorError("size mismatch: the storages have {} and {} elements", len(storage), len(source))
    transfer(storage.data, source.data)
    return storage


def _set_string(storage: Storage, text: bytes) -> Storage:
    storage.resize(len(text))
    storage.data[:] = np.frombuffer(text, storage.data.dtype)
    return storage


OPERATIONS = [
    _method(
        "new",
        "Makes a storage: zeroed at a size, from a table, as a window on another, or mapped from a file.",
        Form(
            "allocator:Allocator, _:dtype, size:int?=0",
            lambda _, dtype, size: Storage.zeros(dtype, size),
            shortcut=Shortcut("memory.allocation.storage"),
        ),
        Form(
            "allocator:Allocator, _:dtype, values:numbers, ...",
            lambda _, dtype, values: Storage.holding(dtype, np.array(values, np.float64)),
            shortcut=Shortcut("memory.tables.storage"),
        ),
        Form("other:Storage, offset:index?=1, size:int?=nil", Storage.window),
        Form("_:dtype, file:path, shared:bool?=false, size:int?=0, sharedMemory:bool?=false", _mapped),
        Form("_:dtype, size:int, address:int", _at_address),
        syntax=CONSTRUCTOR,
    ),
    _method(
        "size", "The number of elements.", Form("s:Storage, ...", len, shortcut=Shortcut("geometry.questions.length"))
    ),
    _method("elementSize", "The bytes in one element.", Form("s:Storage, ...", lambda s: s.dtype.itemsize)),
    _method("resize", "Changes the size, keeping the first elements.", Form("s:targetStorage, size:int, ...", _resize)),
    _method(
        "fill",
        "Sets every element to a value.",
        Form("s:targetStorage, value:cell, ...", _fill, shortcut=Shortcut("memory.elements.fill_cells")),
    ),
    _method(
        "copy",
        "Copies a storage of any type and the same size.",
        Form("s:targetStorage, source:AnyStorage, ...", _copy, shortcut=Shortcut("memory.elements.copy_cells")),
    ),
    _method(
        "totable",
        "The elements, as a Lua table.",
        Form("s:Storage, ...", lambda s: on_host(s.data), shortcut=Shortcut("memory.tables.of_storage", 2**26)),
    ),
    _method(
        "string",
        "The bytes as a Lua string; or, given a string, resizes s to hold it.",
        Form("s:Storage", lambda s: s.data.tobytes()),
        Form("s:targetStorage, text:bytes", _set_string),
        types=[BYTE, CHAR],
    ),
    _method("__tostring__", "", Form("s:Storage, ...", printing.text), syntax=METAMETHOD),
    _method(
        "_get",
        "",
        Form("s:Storage, index:index", subscripts.get_cell, shortcut=Shortcut("memory.elements.get_cell")),
        syntax=SUBSCRIPT,
    ),
    _method(
        "_set",
        "",
        Form("s:Storage, index:index, value:cell", subscripts.set_cell, shortcut=Shortcut("memory.elements.set_cell")),
        syntax=SUBSCRIPT,
    ),
]
