"""The file system, as the `paths` package sees it. Names stay bytes, whatever the locale."""

import contextlib
import errno
import os
from collections.abc import Callable

from threpl.bridge.context import Context

# Lua's way to report on a system call: true, or nil with a message and the error's number.
Outcome = bool | tuple[None, bytes, int]


def attempt(action: Callable[[], object], name: bytes | None = None) -> Outcome:
    try:
        action()
    except (OSError, ValueError, OverflowError) as error:  # a zero byte in a name is a ValueError
        number = getattr(error, "errno", None) or errno.EINVAL
        reason = os.strerror(number).encode()
        return None, reason if name is None else name + b": " + reason, number
    return True


def filep(name: bytes) -> bool:
    return os.path.exists(name) and not os.path.isdir(name)  # devices and pipes count


def dirp(name: bytes) -> bool:
    return os.path.isdir(name)


def cwd() -> bytes:
    try:
        return os.getcwdb()
    except OSError:
        return b"."


def concat(*names: bytes) -> bytes:
    path = os.path.join(b"", *names)
    path = os.path.normpath(path if os.path.isabs(path) else os.path.join(cwd(), path))
    return path[1:] if path.startswith(b"//") else path  # which POSIX lets normpath keep


def dir(name: bytes) -> list[bytes] | None:
    try:
        return [b".", b"..", *os.listdir(name)]
    except (OSError, ValueError):
        return None


def mkdir(name: bytes) -> Outcome:
    return attempt(lambda: os.makedirs(name), name)


def rmdir(name: bytes) -> Outcome:
    return attempt(lambda: os.rmdir(name), name)


def rmall(name: bytes) -> Outcome | tuple[None, bytes, bytes]:
    """Links are removed, and never followed."""
    import shutil

    name = name.rstrip(b"/") or name  # `link/` would stand for the link's target
    if not os.path.lexists(name):
        return None, b"not a file or directory", name
    is_tree = os.path.isdir(name) and not os.path.islink(name)
    return attempt(lambda: shutil.rmtree(name) if is_tree else os.remove(name), name)


def tmpname(context: Context) -> str:
    import tempfile

    name = os.path.join(tempfile.gettempdir(), "luatmp" + os.urandom(8).hex())

    def remove() -> None:
        with contextlib.suppress(OSError):
            (os.rmdir if os.path.isdir(name) else os.remove)(name)

    context.at_exit.append(remove)
    return name


def class_files(folder: str) -> str:
    """The names of a folder's capitalised Lua files, without the suffix, and separated by spaces."""
    return " ".join(name[:-4] for name in os.listdir(folder) if name[0].isupper() and name.endswith(".lua"))
