"""The evaluator at the `debug>` prompt. `lua/torch7/trepl/debugger.lua` is the other half."""

import re

from threpl.bridge.interpreter import LuaError
from threpl.shell.evaluator import Evaluator, Leave

_SHORTENED = ("where", "up", "down", "list", "step", "next", "continue", "quit")
_LETTERS = {name[0]: name for name in _SHORTENED}
_COMMANDS = {name: name for name in (*_SHORTENED, "help", "locals", "finish")} | {"?": "help", "": "again"}


class DebugEvaluator(Evaluator):
    label, is_timed = "debug> ", False

    def obey(self, text: str) -> bool:
        found = re.fullmatch(r"\s*([a-z]*|\?)(?: +(\d{1,9}))?\s*", text, re.ASCII)
        if not found or (found[2] and found[1] not in ("up", "down", "u", "d")):
            return False
        word = found[1]
        name = _LETTERS[word] if word in _LETTERS and not self.is_defined(word) else _COMMANDS.get(word)
        if name is None:
            return False
        try:
            (closes,) = self.session.call("trepl.debugger", "command", name, int(found[2] or 1))
        except LuaError as error:  # from a variable's `__tostring`
            closes = False
            self.report(error.message)
        self.session.flush()
        if closes:
            raise Leave("break")
        return True
