"""Replacing a file all at once, so that a failed or interrupted write leaves the old one whole."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO


class Replacement:
    """A temporary file beside the target, which takes its place on `commit`."""

    def __init__(self, path: str) -> None:
        try:
            mode: int | None = os.stat(path).st_mode
        except FileNotFoundError:
            mode = None
        self._temporary: str | None = None
        if mode is not None and not stat.S_ISREG(mode):
            self.file: BinaryIO = open(path, "wb")  # noqa: SIM115 - a device or a pipe cannot be replaced
            return
        if mode is not None and not os.access(path, os.W_OK):
            raise PermissionError(13, "Permission denied", path)
        self._target = os.path.realpath(path)  # a link keeps pointing at the file
        self._temporary = os.path.join(os.path.dirname(self._target), f".threpl-{os.urandom(6).hex()}.tmp")
        try:
            self.file = open(self._temporary, "xb")  # noqa: SIM115
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None
        if mode is not None:
            with contextlib.suppress(OSError):  # some file systems have no modes
                os.chmod(self._temporary, stat.S_IMODE(mode))

    def commit(self) -> None:
        self.file.close()
        if self._temporary:
            os.replace(self._temporary, self._target)
            self._temporary = None

    def abandon(self) -> None:
        """Does nothing after a commit."""
        temporary, self._temporary = self._temporary, None
        with contextlib.suppress(OSError):
            self.file.close()
        if temporary:
            with contextlib.suppress(OSError):
                os.unlink(temporary)


@contextlib.contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    replacement = Replacement(path)
    try:
        yield replacement.file
        replacement.commit()
    finally:
        replacement.abandon()
