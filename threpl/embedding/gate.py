"""The one way into an embedded Lua state, which keeps it from acting as if it owned the process."""

from __future__ import annotations

import atexit
import codecs
import contextlib
import gc
import signal
import sys
import threading
import weakref
from collections.abc import Iterator

from threpl.bridge.crossing.link import Link
from threpl.bridge.interpreter import Interpreter, LuaError, Sink

UNINTERRUPTIBLE = True  # see bridge/interrupts.py
_GATES: weakref.WeakSet[Gate] = weakref.WeakSet()


class Gate:
    """Lets in one thread at a time, and turns Ctrl-C, `os.exit` and output into what Python expects."""

    def __init__(self) -> None:
        session = Interpreter()
        self.link: Link = session.call("python.requests", "link")[0].value
        self.closed = False
        self.lock = threading.RLock()
        self._depth = 0
        self._reason: BaseException | None = None  # why Lua is being stopped
        session.allow_interrupts()
        session.set_output(self._sink("stdout"), self._sink("stderr"))
        session.call("python.requests", "divertExit", self._exit)
        self.link.guard = self._entering
        _GATES.add(self)

    def _stop(self, reason: BaseException) -> None:
        """Stops Lua as Ctrl-C does, which no `pcall` can hold up for long."""
        self._reason = self._reason or reason
        self.link.session.interrupts.request()

    def _exit(self, status: float) -> None:
        self._stop(LuaError(f"the script called os.exit({status})", exit_status=int(status)))

    def _sink(self, name: str) -> Sink:
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode  # a write may end inside a character

        def write(data: bytes) -> None:
            stream = getattr(sys, name)  # it may have been redirected since
            try:
                if stream is not None:
                    stream.write(decode(data))
                    if stream is getattr(sys, f"__{name}__"):  # a command that Lua runs writes there too
                        stream.flush()
            except BaseException as error:
                self._stop(error)

        return write

    def _listening(self) -> contextlib.AbstractContextManager[None]:
        """A program that handles Ctrl-C in its own way keeps doing so."""
        on_main_thread = threading.current_thread() is threading.main_thread()
        if self._depth or not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            return contextlib.nullcontext()
        return self.link.session.interrupts.requesting()

    def _translated(self, error: LuaError | None) -> BaseException | None:
        """What the caller should get, now that Lua has returned or failed."""
        link = self.link
        if link.session.interrupts.raised:
            if error and isinstance(self._reason, LuaError):
                self._reason.traceback = error.traceback
            return self._reason or KeyboardInterrupt()
        if error and link.last_failure and error.message.endswith(link.last_failure[0]):
            cause = link.last_failure[1]
            if not isinstance(cause, Exception):
                return cause
            error.__cause__ = cause
        return error

    @contextlib.contextmanager
    def _entering(self) -> Iterator[None]:
        with self.lock:
            if self.closed:
                raise RuntimeError("the session is closed")
            self.link.thread = threading.get_ident()
            listening, depth, failure = self._listening(), self._depth, None
            if not depth:
                self.link.session.interrupts.clear()
            try:
                self._depth += 1
                with listening:
                    try:
                        yield
                    except LuaError as error:
                        failure = error
                problem = self._translated(failure)
            finally:
                self._depth = depth
                if not depth:
                    self._reason = self.link.last_failure = None
        if problem:
            try:
                raise problem from problem.__cause__
            finally:
                del problem, failure  # or the traceback, with the caller's arrays, would wait for the collector

    def close(self) -> None:
        with self.lock:
            if self._depth:
                raise RuntimeError("a session cannot be closed while it is running")
            if self.closed:
                return
            self.closed = True
            self.link.session.interrupts.clear()
            try:
                if not gc.is_finalized(self.link.session):  # as it may be, when the Session was in a cycle
                    self.link.session.close()
            finally:
                self.link.disconnect()

    def close_if_idle(self) -> None:
        if self.lock.acquire(blocking=False):
            try:
                if not self._depth:
                    self.close()
            finally:
                self.lock.release()


@atexit.register
def _close_all() -> None:
    """Files and figures are finished while Python can still do it."""
    for gate in list(_GATES):
        gate.close_if_idle()
