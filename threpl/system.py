"""Everything that differs between operating systems. Any layer may import this."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal


def is_readable(address: int, length: int) -> bool:
    """Whether both ends of a range of memory are mapped. The kernel reports what would crash us."""
    if address <= 0 or address + length >= 2**63:
        return False
    reader, writer = os.pipe()
    try:
        for end in (address, address + length - 1):
            os.write(writer, (ctypes.c_char * 1).from_address(end))
    except OSError:
        return False
    finally:
        os.close(reader)
        os.close(writer)
    return True


def shared_memory_path(name: str) -> str:
    """Where the POSIX shared memory object of this name appears as a file."""
    import tempfile

    folder = "/dev/shm" if os.path.isdir("/dev/shm") else tempfile.gettempdir()
    return os.path.join(folder, name.lstrip("/"))


def die_quietly_on_closed_pipe() -> None:
    """Python ignores SIGPIPE, which would leave `threpl big.lua | head` running."""
    with contextlib.suppress(AttributeError):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
