"""Driving the real command through a pseudo-terminal, and reading its screen."""

import os
import time

import pexpect
import pyte
from helpers import COMMAND

UP, RIGHT, ESCAPE = "\x1b[A", "\x1b[C", "\x1b"
CTRL_C, CTRL_D, CTRL_R = "\x03", "\x04", "\x12"
PATIENCE = 30  # seconds; only a failing test waits this long


class _Screen(pyte.Screen):
    reply = None

    def write_process_input(self, data):
        self.reply(data)  # prompt_toolkit asks where the cursor is


class Terminal:
    def __init__(self, *arguments, env=None, cwd=None, ready="th>"):
        environment = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {})
        self.child = pexpect.spawn(
            COMMAND[0], [*COMMAND[1:], *arguments], env=environment, cwd=cwd, dimensions=(120, 100), encoding="utf-8"
        )
        self.child.delaybeforesend = None
        self.screen = _Screen(100, 120)
        self.screen.reply = self.child.send
        self.stream = pyte.Stream(self.screen)
        self.raw = ""
        self.wait_until(lambda: self.lines[-1:] == [ready])

    @property
    def lines(self):
        lines = [line.rstrip() for line in self.screen.display]
        while lines and not lines[-1]:
            lines.pop()
        return lines

    @property
    def text(self):
        return "\n".join(self.lines)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"the screen stayed at:\n{self.text}"
            try:
                data = self.child.read_nonblocking(1 << 16, timeout=0.05)
            except pexpect.TIMEOUT:
                continue
            except pexpect.EOF:
                assert condition(), f"the program ended at:\n{self.text}"
                return
            self.raw += data
            self.stream.feed(data)

    def send(self, keys, expect):
        """Press keys, and wait until the screen shows `expect` once more than it did."""
        before = self.text.count(expect)
        self.child.send(keys)
        self.wait_until(lambda: self.text.count(expect) > before)

    def enter(self, keys):
        """Type a line, wait for the next prompt, and give what was printed before the timing."""
        start, timings = len(self.lines), self.text.count("s]\n")
        self.child.send(keys + "\r")
        self.wait_until(lambda: self.text.count("s]\n") > timings and self.lines[-1] == "th>")
        return [line for line in self.lines[start:-2] if not line.startswith("..>")]

    def paste(self, text, expect):
        self.send(f"\x1b[200~{text}\x1b[201~", expect)

    def finish(self, keys):
        """Gives the exit status."""
        self.child.send(keys)
        self.child.expect(pexpect.EOF, timeout=PATIENCE)
        self.child.close()
        return self.child.exitstatus
