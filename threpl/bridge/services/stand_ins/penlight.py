"""The parts of Penlight that Python's library already has."""

import os
import posixpath
import re
from collections.abc import Callable

from threpl.bridge.services import Refusal


def normpath(path: bytes) -> bytes:
    return posixpath.normpath(path)


def relpath(path: bytes, start: bytes) -> bytes:
    relative = posixpath.relpath(path, start)
    return b"" if relative == b"." else relative


def expanduser(path: bytes) -> bytes:
    return path if 0 in path else os.path.expanduser(path)


def _transfer(verb: str, action: Callable[[str, str], object], old: bytes, new: bytes) -> bool | tuple[bool, str]:
    source, target = os.fsdecode(old), os.fsdecode(new)
    if os.path.isdir(target):
        target = os.path.join(target, os.path.basename(source.rstrip("/")))
    try:
        action(source, target)
    except (OSError, ValueError) as error:
        return False, f"cannot {verb} '{source}' to '{target}': {getattr(error, 'strerror', None) or error}"
    return True


def copyfile(source: bytes, target: bytes) -> bool | tuple[bool, str]:
    import shutil

    return _transfer("copy", shutil.copy, source, target)


def movefile(source: bytes, target: bytes) -> bool | tuple[bool, str]:
    import shutil

    return _transfer("move", shutil.move, source, target)


def entries(folder: bytes) -> tuple[list[bytes], list[str]]:
    """The names in a folder, and for each 'file', 'folder' or 'other'."""

    def kind(entry: os.DirEntry[bytes]) -> str:
        try:
            return "folder" if entry.is_dir() else "file" if entry.is_file() else "other"
        except OSError:  # a link to itself
            return "other"

    found = list(os.scandir(folder))
    return [entry.name for entry in found], [kind(entry) for entry in found]


def realpath(path: bytes) -> bytes:
    return os.path.realpath(path)


def execute(command: bytes, capture: bool) -> tuple[bool, int] | tuple[bool, int, bytes, bytes]:
    import subprocess

    if 0 in command:
        raise Refusal("a shell command cannot contain a zero byte")
    done = subprocess.run(os.fsdecode(command), shell=True, capture_output=capture, check=False)
    status = done.returncode == 0, abs(done.returncode)
    return (*status, done.stdout, done.stderr) if capture else status


def quote_arg(word: str) -> str:
    import shlex

    return shlex.quote(word)


def splitlines(text: bytes, keep_ends: bool) -> list[bytes]:
    return text.splitlines(keep_ends)


def expandtabs(text: bytes, size: int = 8) -> bytes:
    return text.expandtabs(size)


def wrap(text: bytes, width: int = 70, break_words: bool = False) -> list[bytes]:
    import textwrap

    words, width = text.split(), max(width, 1)
    if break_words:  # from the start of a line, where textwrap would first fill the line before
        words = [word[start : start + width] for word in words for start in range(0, len(word), width)]
    spaced = b" ".join(words).decode("latin-1")  # widths are in bytes
    lines = textwrap.wrap(spaced, width, break_long_words=False, break_on_hyphens=False)
    return [line.encode("latin-1") for line in lines] or [b""]


_TEXT_OR_WORD = re.compile(rb"""(?s)(?:--)?\[(=*)\[.*?\]\1\]|--[^\r\n]*|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|(\w+)""")


def has_word(source: bytes, *words: bytes) -> bool:
    """Whether Lua source has one of these words outside its strings and comments."""
    return any(found[2] in words for found in _TEXT_OR_WORD.finditer(source))
