"""Lua's share of `--convert`, as `checkpoints/request.py` describes it. Lua starts only if it is needed."""

from __future__ import annotations

import contextlib
import functools
import os
import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threpl.bridge.interpreter import Interpreter


@contextlib.contextmanager
def _in_words(prefix: str = "") -> Iterator[None]:
    from threpl.bridge.interpreter import LuaError
    from threpl.bridge.runtime import NoRuntime

    try:
        yield
    except (LuaError, NoRuntime) as error:
        raise ValueError(prefix + getattr(error, "message", str(error))) from None


class Assistant:
    def __init__(self, libraries: Sequence[str]) -> None:
        self._libraries = libraries

    @functools.cached_property
    def _session(self) -> Interpreter:
        from threpl.bridge.interpreter import Interpreter

        return Interpreter()

    @functools.cached_property
    def _with_libraries(self) -> Interpreter:
        for library in self._libraries:
            try:
                with _in_words(f"could not load {library}, skipping: "):
                    self._session.require(library)
            except ValueError as error:
                warnings.warn(str(error), stacklevel=1)
        self._session.flush()
        return self._session

    def source_of(self, class_name: str) -> str:
        if not self._libraries:
            return ""
        with _in_words():
            return self._with_libraries.call("trepl.converting", "sourceOf", class_name)[0].decode(errors="replace")

    @contextlib.contextmanager
    def network_of(self, caffemodel: str) -> Iterator[str]:
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            with _in_words():
                self._session.set_output(lambda _: None)  # loadcaffe lists the layers
                self._session.call("trepl.converting", "saveCaffe", caffemodel, path := os.path.join(folder, "net.t7"))
                self._session.set_output(None)
            yield path
