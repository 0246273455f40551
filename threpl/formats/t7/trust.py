"""Telling the functions that this account saved from those in a stranger's file.

A note leads the table of a function's upvalues, under a string key, which Torch7's `ipairs` never reaches. It is either
a *seal*, which signs all the bytes of the outermost object around it, or the *origin* of a function that was
already untrusted when it was saved. `docs/files.md` gives the layout.
"""

import contextlib
import os
from functools import cache
from typing import Any

from threpl.formats.stream import Stream

NOTE, SEAL, ORIGIN = b"threpl", b"seal:", b"from:"
BLANK_SEAL = b"0" * (16 + 64 + 64)  # in hex: the object's length, and its two signatures
_KEY_BYTES = 32
_BLOCK = 1 << 20


def trusts_all_files() -> bool:
    return os.environ.get("THREPL_TRUST_FILES", "0") not in ("", "0")


def _key_path() -> str:
    import platformdirs

    return os.path.join(platformdirs.user_data_dir("threpl", appauthor=False), "signing", "key")


def _stored_key() -> bytes | None:
    with contextlib.suppress(OSError), open(_key_path(), "rb") as file:
        return key if len(key := file.read()) == _KEY_BYTES else None
    return None


def _store_new_key() -> None:
    """A folder cannot be renamed over a full one, so of two processes that race here, both get the winner's key."""
    import tempfile

    folder = os.path.dirname(_key_path())
    os.makedirs(os.path.dirname(folder), exist_ok=True)
    with tempfile.TemporaryDirectory(dir=os.path.dirname(folder)) as scratch:
        os.mkdir(draft := os.path.join(scratch, "signing"), 0o700)
        with open(os.open(os.path.join(draft, "key"), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(os.urandom(_KEY_BYTES))
            file.flush()
            os.fsync(file.fileno())
        os.rename(draft, folder)


@cache
def _key_of_this_process() -> bytes:
    return os.urandom(_KEY_BYTES)


def _signing_key() -> bytes:
    if _stored_key() is None:
        with contextlib.suppress(OSError):
            _store_new_key()
    return _stored_key() or _key_of_this_process()


def _signature(key: bytes, digest: bytes) -> bytes:
    import hmac

    return hmac.new(key, digest, "sha256").hexdigest().encode()


class Seals:
    """Follows the outermost objects that are written to one file, or read from it.

    An object can refer to earlier ones, so one signature covers those too. The other covers the object alone, for a
    reader that has skipped them, or that ignores references.
    """

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._start, self._is_inside = 0, False
        self._earlier: list[list[int]] = []  # spans that are not yet in the digest
        self._digest: Any = None
        self._place: int | None = None  # of the seal that is to be filled in
        self._trusted_until = 0

    def _is_possible(self) -> bool:
        return bool(self._stream.file.seekable() and self._stream.file.readable())

    def begin(self) -> None:
        if self._is_inside:  # what was read of an object that failed can be referred to, and nothing vouches for it
            self._earlier.append([self._start, self._start + 1])
        self._start, self._place, self._trusted_until, self._is_inside = self._stream.tell(), None, 0, True

    def end(self) -> None:
        self._is_inside = False
        if self._earlier and self._earlier[-1][1] == self._start:
            self._earlier[-1][1] = self._stream.tell()
        else:
            self._earlier.append([self._start, self._stream.tell()])

    def _feed(self, digest: Any, start: int, end: int) -> None:
        self._stream.seek(start)
        while start < end and (block := self._stream.read_bytes(min(end - start, _BLOCK))):
            digest.update(block)
            start += len(block)

    def _digests(self, place: int, end: int) -> tuple[bytes, bytes]:
        """Of the object without its seal, and of that after the earlier objects."""
        import hashlib

        here, own = self._stream.tell(), hashlib.sha256(b"%016x" % (place - self._start))
        self._digest = self._digest or hashlib.sha256()
        for span in self._earlier:
            self._feed(self._digest, *span)
        self._earlier.clear()
        self._feed(own, self._start, place)
        self._feed(own, place + len(BLANK_SEAL), end)
        self._stream.seek(here)
        return own.digest(), self._digest.digest() + own.digest()

    def is_wanted(self) -> bool:
        """Whether the object that is being written has no seal yet, and can get one."""
        return self._place is None and self._is_possible()

    def shortcoming(self) -> str | None:
        """Why what has been written has no signature that outlasts the process."""
        if not self._is_possible():
            return "it cannot be read back to be signed"
        return None if _stored_key() else f"the key that signs them cannot be kept in {_key_path()}"

    def reserve(self, place: int) -> None:
        self._place = place

    def sign(self) -> None:
        """Fills in the seal of the object that has just been written."""
        if self._place is None:
            return
        end, key = self._stream.tell(), _signing_key()
        signatures = [_signature(key, digest) for digest in self._digests(self._place, end)]
        self._stream.seek(self._place)
        self._stream.write_bytes(b"%016x" % (end - self._start) + b"".join(signatures))
        self._stream.seek(end)

    def check(self, seal: bytes, place: int, stands_alone: bool) -> None:
        """Only an object's first seal counts, so that a file full of them is not hashed over and over."""
        import hmac

        is_first, self._place = self._place is None, place
        if not (is_first and self._is_possible() and len(seal) == len(BLANK_SEAL)) or seal.strip(b"0123456789abcdef"):
            return
        end = self._start + int(seal[:16], 16)
        alone, chained = self._digests(place, end)
        digest, signature = (alone, seal[16:80]) if stands_alone else (chained, seal[80:])
        keys = filter(None, (_stored_key(), _key_of_this_process()))
        if any(hmac.compare_digest(_signature(key, digest), signature) for key in keys):
            self._trusted_until = end

    def covers_position(self) -> bool:
        return self._stream.tell() <= self._trusted_until
