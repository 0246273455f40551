"""Showing how much of a big file has been read or written."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

from threpl.checkpoints.wording import size_text

BIG = 100_000_000
_STEP = 1 << 24


class _Metered:
    """A binary file that reports on stderr: in place on a terminal, and a line for each quarter elsewhere."""

    def __init__(self, file: Any, label: str, total: int) -> None:
        self._file, self._label, self._total = file, label, total
        self._in_place = sys.stderr.isatty()
        self._done = self._shown = self._width = 0

    def __getattr__(self, name: str) -> Any:
        if name == "fileno":  # NumPy would use it to go around this class
            raise AttributeError(name)
        return getattr(self._file, name)

    def _advance(self, size: int) -> None:
        self._done += size
        if self._total < BIG:
            return
        percent = min(100 * self._done // self._total, 100)
        percent -= 0 if self._in_place else percent % 25
        if percent != self._shown:
            text = f"{self._label}: {percent}% of {size_text(self._total)}"
            print(text, end="\r" if self._in_place else "\n", file=sys.stderr, flush=True)
            self._shown, self._width = percent, len(text)

    def erase(self) -> None:
        if self._in_place and self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self._advance(len(data))
        return data

    def read1(self, size: int) -> bytes:
        data = self._file.read1(size)
        self._advance(len(data))
        return data

    def readinto(self, target: memoryview) -> int:
        size = self._file.readinto(target[:_STEP])
        self._advance(size)
        return size

    def write(self, data: bytes | memoryview) -> int:
        for start in range(0, len(data), _STEP):
            self._advance(self._file.write(memoryview(data)[start : start + _STEP]))
        return len(data)


@contextlib.contextmanager
def metered(file: Any, label: str, total: int) -> Iterator[Any]:
    meter = _Metered(file, label, total)
    try:
        yield meter
    finally:
        meter.erase()
