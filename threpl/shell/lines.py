"""Reading statements a line at a time: from a pipe, or on a terminal that cannot edit."""

from __future__ import annotations

import time

from threpl.bridge import source
from threpl.bridge.values import decode
from threpl.shell import repair
from threpl.shell.evaluator import Evaluator
from threpl.shell.transcripts import Splitter

LOST_BREAKS = "This text seems to have lost its line breaks, so it was not run."


def timing(seconds: float, columns: int) -> str:
    return f"[{seconds:.4f}s]".rjust(min(79, columns - 1))


class _Abandoned(Exception):
    """Ctrl-C, while a line was being typed."""


def _read(evaluator: Evaluator, prompt: str) -> str | None:
    evaluator.write(prompt)
    (line,) = evaluator.session.call("trepl.evaluate", "readLine")
    if evaluator.session.interrupts.raised:
        raise _Abandoned
    return None if line is False else decode(line.removeprefix(source.BOM).removesuffix(b"\r"))


def run(evaluator: Evaluator, interactive: bool) -> None:
    """Until the input ends. Only a terminal gets prompts and timings."""

    def fetch(unfinished: bool) -> str | None:
        line = _read(evaluator, ("..> " if unfinished else "th> ") if interactive else "")
        repaired = line and not unfinished and repair.suggest(line, evaluator.syntax)
        if repaired:
            evaluator.report(f"{LOST_BREAKS} A best guess:\n{repaired}")
        return "" if repaired else line

    while True:
        try:
            for statement in Splitter(evaluator.syntax, [], fetch):
                if interactive:
                    statement.line = 1
                started = time.perf_counter()
                evaluator.execute(statement, evaluator.next_name() if interactive else "[stdin]")
                if interactive:
                    evaluator.write(timing(time.perf_counter() - started, 80) + "\n")
                evaluator.session.interrupts.clear()
        except _Abandoned:
            evaluator.session.interrupts.clear()
            evaluator.write("\n")
        else:
            evaluator.write("\n" * interactive)
            return
