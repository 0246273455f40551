"""Ctrl-C. `lua/threpl/interrupts.lua` is the other half.

Python runs signal handlers only between its own instructions, which never come while Lua loops. But
its C handler also writes to a socket, and a thread that waits there can act at once.
"""

from __future__ import annotations

import _thread
import contextlib
import ctypes
import os
import signal
from collections.abc import Callable, Iterator
from types import FrameType

from threpl import system

# Code that must not be left half-way: it keeps Lua's idea of the memory in step with Python's.
_INDIVISIBLE = ("handles.py", "values.py", "dispatch.py", "storage.py", "generator.py", "atomic.py")


def _may_abandon(frame: FrameType | None) -> bool:
    """Whether this is inside the work of a call from Lua, where an exception does no harm."""
    depth = 0
    while frame is not None:
        name = frame.f_code.co_filename
        if os.path.basename(name) in _INDIVISIBLE or name.startswith("<frozen importlib"):
            return False
        if frame.f_code.co_name in ("plan", "call") and frame.f_globals["__name__"].startswith("threpl.bridge"):
            return depth > 0 and frame.f_code.co_name == "plan"
        frame, depth = frame.f_back, depth + 1
    return False


class Interrupts:
    def __init__(self) -> None:
        self.flag = (ctypes.c_char * 2)()  # a C string: empty, unless Ctrl-C was pressed
        self.raised = False
        self._action: Callable[[], None] | None = None
        self._wakeup: tuple[object, int] | None = None

    def request(self) -> None:
        """Ask Lua to stop. Any thread may. It stays asked, or a `pcall` in a loop would swallow it."""
        self.raised, self.flag[0] = True, b"!"

    def clear(self) -> None:
        self.raised, self.flag[0] = False, b"\0"

    def _wait(self, receive: Callable[[], bytes]) -> None:
        while signals := receive():
            if signal.SIGINT in signals and (action := self._action):
                action()

    @contextlib.contextmanager
    def _handling(self, action: Callable[[], None]) -> Iterator[None]:
        def handler(_number: int, frame: FrameType | None) -> None:
            action()
            if _may_abandon(frame):
                raise KeyboardInterrupt

        if self._wakeup is None:
            receive, keep, descriptor = system.wakeup_channel()
            self._wakeup = keep, descriptor
            _thread.start_new_thread(self._wait, (receive,))
        outer, self._action = self._action, action
        old_handler = signal.signal(signal.SIGINT, handler)
        old_descriptor = signal.set_wakeup_fd(self._wakeup[1], warn_on_full_buffer=False)
        try:
            yield
        finally:
            self._action = outer
            signal.set_wakeup_fd(old_descriptor)
            signal.signal(signal.SIGINT, old_handler)

    @contextlib.contextmanager
    def stopping_statement(self) -> Iterator[None]:
        """While this lasts, Ctrl-C stops Lua with an error. Main thread only."""
        try:
            with self._handling(self.request):
                yield
        finally:
            self.clear()

    def ending_process(self, clean_up: Callable[[], None]) -> contextlib.AbstractContextManager[None]:
        """While this lasts, Ctrl-C exits with status 130. Scripts need no polls, and so run at full speed."""
        once = _thread.allocate_lock()

        def end() -> None:
            with once:
                try:
                    clean_up()
                    system.flush_c_streams()
                finally:
                    os._exit(130)

        return self._handling(end)
