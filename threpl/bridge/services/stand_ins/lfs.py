"""The file system, as LuaFileSystem sees it."""

import os
import stat

from threpl.bridge.services import Refusal
from threpl.bridge.services.torch7.paths import Outcome, attempt

_MODES = {
    stat.S_IFREG: "file",
    stat.S_IFDIR: "directory",
    stat.S_IFLNK: "link",
    stat.S_IFSOCK: "socket",
    stat.S_IFIFO: "named pipe",
    stat.S_IFCHR: "char device",
    stat.S_IFBLK: "block device",
}
_NUMBERS = {name: f"st_{name}" for name in ("dev", "ino", "nlink", "uid", "gid", "rdev", "size", "blocks", "blksize")}
_NUMBERS |= {"access": "st_atime", "modification": "st_mtime", "change": "st_ctime"}
_ATTRIBUTES = ("mode", "permissions", *_NUMBERS)


def _attribute(status: os.stat_result, name: str) -> str | int:
    if name == "mode":
        return _MODES.get(stat.S_IFMT(status.st_mode), "other")
    if name == "permissions":
        return stat.filemode(status.st_mode & 0o777)[1:]
    if name not in _NUMBERS:
        raise Refusal(f"invalid attribute name '{name}'")
    return int(getattr(status, _NUMBERS[name], 0))


def attributes(path: bytes, name: str | None, follow: bool) -> object:
    found: list[os.stat_result] = []
    outcome = attempt(
        lambda: found.append(os.stat(path, follow_symlinks=follow)), b"cannot obtain information from file '%s'" % path
    )
    if not found:
        return outcome
    target = os.readlink(path) if stat.S_ISLNK(found[0].st_mode) else None
    if name is None:
        return {key: _attribute(found[0], key) for key in _ATTRIBUTES} | ({"target": target} if target else {})
    return target if name == "target" and not follow else _attribute(found[0], name)


def dir(path: bytes) -> list[bytes]:
    names = [b".", b".."]
    outcome = attempt(lambda: names.extend(os.listdir(path)), b"cannot open " + path)
    if isinstance(outcome, tuple):
        raise Refusal(os.fsdecode(outcome[1]))
    return names


def chdir(path: bytes) -> Outcome:
    return attempt(lambda: os.chdir(path), b"Unable to change working directory to '%s'" % path)


def mkdir(path: bytes) -> Outcome:
    return attempt(lambda: os.mkdir(path))


def rmdir(path: bytes) -> Outcome:
    return attempt(lambda: os.rmdir(path))


def link(old: bytes, new: bytes, symbolic: bool) -> Outcome:
    return attempt(lambda: os.symlink(old, new) if symbolic else os.link(old, new))


def touch(path: bytes, access: float | None, modification: float | None) -> Outcome:
    times = None if access is None else (access, access if modification is None else modification)
    return attempt(lambda: os.utime(path, times))
