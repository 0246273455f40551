"""Torch7's File classes: typed reading and writing on disk, in memory and through pipes."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from threpl.bridge.context import Context
from threpl.bridge.services import Refusal
from threpl.core.dtypes import BY_NAME, CHAR, Array, DType, Number
from threpl.core.shortcuts import shortcut
from threpl.core.storage import Storage
from threpl.formats.storage_file import StorageFile
from threpl.formats.stream import ShortRead, Stream

_FILE_WEIGHT = 1 << 18  # what Lua's collector is told, so that dropped files are closed long before descriptors run out


class _Window:
    """The next bytes of a file, in which LuaJIT reads or writes by itself."""

    def __init__(self) -> None:
        self.memory = np.zeros(16 + 4096, np.uint8)
        self._places = self.memory[:16].view(np.int32).data  # Lua's place, its two limits, and whether it is text
        self._bytes = self.memory[16:].data

    def open(self, stream: Stream, for_writing: bool) -> None:
        self._places[3] = not stream.binary
        if for_writing:
            self._places[2] = len(self._bytes)
        else:
            data, at = stream.buffered()
            size = self._places[1] = min(len(data) - at, len(self._bytes))
            self._bytes[:size] = data[at : at + size]

    def settle(self, stream: Stream) -> None:
        used, was_writing = self._places[0], self._places[2]
        self._places[0] = self._places[1] = self._places[2] = 0
        if used and was_writing:
            stream.write_bytes(self._bytes[:used])
        elif used:
            stream.read_bytes(used)


class File:
    open = False  # until `__init__` has run, which a subclass may not get to

    def __init__(self, stream: Stream, mode: str) -> None:
        self._stream = stream
        self.readable, self.writable = "r" in mode, "w" in mode
        self.open = self.buffered = True
        self.quiet = self.has_error = False
        self.is_watched = False  # whether a script has the storage of a MemoryFile
        self.window: _Window | None = None
        self.process: Any = None
        self.losses: list[str] = []  # where a failure goes that no Lua code is there to get
        self.objects: Any = None  # the state of readObject and writeObject

    def stream(self, action: str = "") -> Stream:
        if not self.open:
            raise Refusal("attempt to use a closed file")
        if action == "read" and not self.readable:
            raise Refusal("attempt to read in a write-only file")
        if action == "write" and not self.writable:
            raise Refusal("attempt to write in a read-only file")
        if self.window:
            self.window.settle(self._stream)
        return self._stream

    def open_window(self, for_writing: bool) -> None:
        stream = self._stream
        is_usual = stream.is_native() if stream.binary else stream.auto_spacing
        if self.window and is_usual and self.buffered and not (for_writing and self.is_watched):
            self.window.open(stream, for_writing)

    def fail(self, message: str) -> None:
        self.has_error = True
        if not self.quiet:
            raise Refusal(f"{message} (in {self._stream.name})")

    def flush(self) -> None:
        if self.open and self.writable:
            self.stream().file.flush()

    @contextlib.contextmanager
    def _unattended(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.losses.append(f"{self._stream.name} was never closed, and its end was not written: {error.strerror}")
            self.open = False
            with contextlib.suppress(OSError):
                self._stream.file.close()

    def flush_unattended(self) -> None:
        with self._unattended():
            self.flush()

    def close(self) -> None:
        with contextlib.ExitStack() as steps:  # each is taken, in reverse, even if another fails
            if self.process:
                steps.callback(self.process.wait)
            steps.callback(self._stream.file.close)
            steps.callback(vars(self).update, open=False, objects=None)
            self.stream()

    def __del__(self) -> None:
        if self.open:
            with self._unattended():
                self.close()


def _follow(context: Context, file: File, quiet: bool) -> File:
    file.quiet, file.losses = quiet, context.losses
    context.open_files.add(file)
    context.values.handles.charge(_FILE_WEIGHT)
    return file


def _check_mode(mode: str, allowed: tuple[str, ...] = ("r", "w", "rw")) -> None:
    if mode not in allowed:
        raise Refusal(f"file mode should be {' or '.join(map(repr, allowed))}, not {mode!r}")


def cannot_open(name: str, mode: str, error: OSError | ValueError) -> Refusal:
    return Refusal(f"cannot open <{name}> in mode {mode}: {getattr(error, 'strerror', error)}")


def _writing_mode(name: str) -> str:
    """An object that holds functions is read back, to be sealed."""
    return "w+b" if not os.path.exists(name) or (os.path.isfile(name) and os.access(name, os.R_OK)) else "wb"


def DiskFile(context: Context, name: str, mode: str = "r", quiet: bool = False) -> File | None:
    _check_mode(mode)
    try:
        how = {"r": "rb", "w": _writing_mode(name), "rw": "r+b" if os.path.exists(name) else "w+b"}[mode]
        file = File(Stream(open(name, how), name), mode)  # noqa: SIM115
    except (OSError, ValueError) as error:
        if quiet:
            return None
        raise cannot_open(name, mode, error) from None
    return _follow(context, file, quiet)


def MemoryFile(context: Context, first: Storage | str = "rw", mode: str = "rw") -> File:
    storage, mode = (first, mode) if isinstance(first, Storage) else (Storage.zeros(CHAR, 1), first)
    if storage.dtype is not CHAR:
        raise Refusal(f"expected a CharStorage, got a {storage.dtype}Storage")
    _check_mode(mode)
    file = File(Stream(StorageFile(storage, on_growth=context.values.handles.charge), "a MemoryFile"), mode)
    file.is_watched = storage is first
    return file


def PipeFile(context: Context, command: str, mode: str = "r", quiet: bool = False) -> File:
    import subprocess

    _check_mode(mode, ("r", "w"))
    pipe: dict[str, Any] = {"stdout" if mode == "r" else "stdin": subprocess.PIPE}
    process = subprocess.Popen(command, shell=True, **pipe)
    file = File(Stream(process.stdout or process.stdin, command), mode)
    file.process = process
    return _follow(context, file, quiet)


def flag(file: File, name: str) -> object:
    return getattr(file if hasattr(file, name) else file._stream, name)


def window(file: File) -> int:
    file.window = _Window()
    return file.window.memory.ctypes.data


def set_flag(file: File, name: str, value: bool) -> None:
    if name == "buffered" and file.open:
        file.stream()  # which closes the window
    setattr(file if hasattr(file, name) else file.stream(), name, value)


def set_byte_order(file: File, order: str) -> None:
    file.stream().set_layout(order, file.stream().long_size)


def is_little_endian() -> bool:
    return sys.byteorder == "little"


def longSize(file: File, size: int) -> None:
    if size not in (0, 4, 8):
        raise Refusal(f"Invalid long size specified: {size} is not 0, 4 or 8")
    file.stream().set_layout(file.stream().byte_order, size or 8)


def synchronize(file: File) -> None:
    file.stream()
    file.flush()


def close(file: File) -> None:
    file.close()


def storage(file: File) -> Storage:
    memory = file.stream().file
    if not isinstance(memory, StorageFile):
        raise Refusal("only a MemoryFile has a storage")
    file.is_watched = True
    return memory.trimmed()


def position(file: File) -> int:
    return file.stream().tell() + 1


def seek(file: File, place: int, from_end: bool = False) -> None:
    if place < 1:
        raise Refusal("position has to be greater than 0!")
    try:
        file.stream().seek(place - 1, 2 * from_end)
    except OSError:
        file.fail("unable to seek at end of file" if from_end else f"unable to seek to position {place}")


def _storage_of(dtype: DType, value: Storage) -> Storage:
    if value.dtype is not dtype:
        raise Refusal(f"number, or {dtype}Storage expected, got a {value.dtype}Storage")
    return value


def _read_array(file: File, dtype: DType, count: int) -> Array:
    try:
        return file.stream("read").read_array(dtype, count)
    except ShortRead as short:
        file.fail(str(short))
        return short.values


@shortcut("memory.files.read")
def read(file: File, type_name: str, wanted: int | Storage | None) -> Number | Storage:
    """One number; a new storage of that many; or into a storage, giving the count."""
    dtype = BY_NAME[type_name]
    if isinstance(wanted, int):
        return Storage(_read_array(file, dtype, wanted))
    if wanted is not None:
        values = _read_array(file, dtype, len(_storage_of(dtype, wanted)))
        wanted.data[: len(values)] = values
        return len(values)
    try:
        value: Number = file.stream("read").read(dtype)
    except ShortRead as short:
        file.fail(str(short))
        return 0
    file.open_window(for_writing=False)
    return value


def _write(file: File, data: bytes | Storage) -> bool:
    try:
        stream = file.stream("write")
        if isinstance(data, Storage):
            stream.write_array(data.dtype, data.data)
        else:
            stream.write_bytes(data)
        if not file.buffered:
            file.flush()
        file.open_window(for_writing=True)
    except OSError as error:
        file.fail(f"write error: {error.strerror}")
        return False
    return True


@shortcut("memory.files.write")
def write(file: File, type_name: str, value: float | Storage) -> int | None:
    dtype = BY_NAME[type_name]
    if isinstance(value, Storage):
        return len(value) * _write(file, _storage_of(dtype, value))
    if not _write(file, file._stream.encode(dtype, dtype.cast(value))):
        return 0
    return None


def readString(file: File, how: str) -> bytes:
    if how[:2] not in ("*a", "*l"):
        raise Refusal("format must be '*a' or '*l'")
    stream = file.stream("read")
    text = stream.read_line() if how[1] == "l" else stream.read_bytes(2**62)
    if not text:
        file.fail("read error: read 0 blocks instead of 1")
    return text.removesuffix(b"\n") if how[1] == "l" else text


@shortcut("memory.files.writeString")
def writeString(file: File, text: bytes) -> int:
    return len(text) * _write(file, text)
