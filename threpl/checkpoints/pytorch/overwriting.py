"""Which files `--convert` may write for PyTorch. People edit the source, and train the weights further."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

Writer = Callable[[Any], object]  # puts the contents in the binary file that it is given


class _Comparison:
    """Stands for a file that is written, and only notes whether it has those bytes already."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.agrees = file, True

    def write(self, data: bytes) -> None:
        self.agrees = self.agrees and self._file.read(len(data)) == data


def holds(path: Path, write: Writer) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        write(comparison := _Comparison(file))
        return comparison.agrees and not file.read(1)


def _is_one_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else os.path.realpath(a) == os.path.realpath(b)


def to_write(source: Path, files: Mapping[Path, Writer], is_forced: bool) -> list[Path]:
    """Those that do not have their contents yet. It is an error if writing any of them would lose something."""
    paths = list(files)
    for i, path in enumerate(paths):
        if path.is_dir():
            raise ValueError(f"{path} is a folder. Nothing was written")
        if _is_one_file(path, source):
            raise ValueError(f"it would be written over, as {path}. Nothing was written")
        if twins := [other for other in paths[:i] if _is_one_file(path, other)]:
            raise ValueError(f"{twins[0]} and {path} are links to one file. Nothing was written")
    wanted = [path for path in paths if not holds(path, files[path])]
    if not is_forced and (taken := [str(path) for path in wanted if path.is_file() and path.stat().st_size]):
        verb, them = ("exists", "it") if len(taken) == 1 else ("exist", "them")
        raise ValueError(
            f"{' and '.join(taken)} {verb} with other contents. Nothing was written. "
            f"Choose another name, or add --force to replace {them}"
        )
    return wanted
