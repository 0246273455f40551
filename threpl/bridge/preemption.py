"""Making LuaJIT call a debug hook soon, from any thread, even in the middle of a compiled loop.

Compiled code calls no hooks. But code that is compiled while a profiler is *wanted* tests a flag as it goes, and
returns to the interpreter when the profiler's timer has set it. So each state is marked as wanting one, and the timer
runs only between a Ctrl-C and the hook.
"""

import ctypes
import signal
import threading
from functools import cache

from threpl.bridge import runtime

UNINTERRUPTIBLE = True  # see interrupts.py
_COUNT_EVENT = 8
_LOCK = threading.RLock()  # a process has one profiler


@cache
def _library() -> ctypes.PyDLL:
    library = ctypes.PyDLL(runtime.load()[1].__file__)  # it keeps the GIL, and so each step is indivisible
    library.lua_gethook.restype = library.luaL_newstate.restype = ctypes.c_void_p
    return library


def is_possible() -> bool:
    """lupa's build for Windows exports nothing."""
    return hasattr(signal, "getitimer") and hasattr(_library(), "luaJIT_profile_start")


def _start_profiler(state: ctypes.c_void_p, mode: bytes) -> None:
    _library().luaJIT_profile_start(state, mode, ctypes.CDLL(None).getpid, None)  # a callback that does nothing


def _is_timer_running() -> bool:
    return signal.getitimer(signal.ITIMER_PROF)[1] > 0


def make_stray_ticks_harmless() -> None:
    """A profiler that stops puts back the action that it found for its signal, which by default ends the process."""
    if hasattr(signal, "SIGPROF") and not _is_timer_running() and signal.getsignal(signal.SIGPROF) == signal.SIG_DFL:
        ctypes.CDLL(None).signal(signal.SIGPROF, ctypes.c_void_p(signal.SIG_IGN))  # Python's is for the main thread


class Preemption:
    def __init__(self, address: int) -> None:
        """The state at that address has its hook set, which is taken off until it is needed."""
        self._state = ctypes.c_void_p(address)
        self._hook = ctypes.c_void_p(_library().lua_gethook(self._state))
        self._owns_timer, self._mode = False, b"f"
        _library().lua_sethook(self._state, None, 0, 0)

    def watch_loops(self, mode: bytes) -> None:
        """In Lua's own thread. While another state has the profiler, starting it only leaves the mark.

        Compiled code then tests the flag on each new line (mode `l`) or in each new function (`f`).
        """
        with _LOCK:
            self._mode = mode
            if self._owns_timer:
                return
            other = ctypes.c_void_p(_library().luaL_newstate())
            _start_profiler(other, b"i100000")
            _start_profiler(self._state, mode)
            _library().lua_close(other)

    def trigger(self) -> None:
        with _LOCK:
            _library().lua_sethook(self._state, self._hook, _COUNT_EVENT, 1)
            if not _is_timer_running():
                _start_profiler(self._state, b"i1")
                self._owns_timer = True

    def settle(self) -> None:
        """In Lua's own thread. Stopping the profiler also removes the mark."""
        with _LOCK:
            _library().lua_sethook(self._state, None, 0, 0)
            if self._owns_timer:
                _library().luaJIT_profile_stop(self._state)
                self._owns_timer = False
                self.watch_loops(self._mode)
