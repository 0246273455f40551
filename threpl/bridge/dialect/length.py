"""`#` on a table that has a `__len`.

`#x` becomes `(("").KEY and ("").KEY(x) or #x)`. Strings are the one thing that code can reach with no global and no
upvalue. So this works under any environment, survives `string.dump`, and is a plain `#x` in Torch7, whose strings lack
the field. Here the last part runs only for a value that has no length, to give Lua's own message.

A *brief* translation is only a call. It takes a third of the instructions, but does not run in Torch7.
"""

import re
from collections.abc import Iterator

from threpl.bridge.dialect import edits
from threpl.bridge.tokens import COMMENT, STRING, Token, scan

_FUNCTION = '("").__threpl_length'
_STRICT_FUNCTION = '("").__threpl_strict_length'
# Everything up to the next `#` that is code, in one step: most of a file has none.
_UP_TO_LENGTH = re.compile(rf"""(?:[^#"'\[-]+|{COMMENT}|{STRING}|[\[-])*""", re.VERBOSE)
_ESCAPE = re.compile(r"\\z\s*|\\(\r\n?|\n\r?)|\\.", re.ASCII)
_OPENERS = frozenset({"(", "[", "{", "function", "if", "do"})
_CLOSERS = frozenset({")", "]", "}", "end"})
_END = Token("symbol", "", 0)


class _Operand:
    """The tokens of the expression after a `#`."""

    def __init__(self, text: str, start: int) -> None:
        self._rest: Iterator[Token] = (token for token in scan(text, start) if token.kind != "comment")
        self._next = next(self._rest, _END)
        self.tokens: list[Token] = []
        self.has_call = False
        self._value()
        while self._next.text == "^":
            self._take()
            self._value()

    def _take(self) -> Token:
        self.tokens.append(self._next)
        self._next = next(self._rest, _END)
        return self.tokens[-1]

    def _group(self) -> None:
        """One token, or all up to the one that closes it."""
        depth = int(self._take().text in _OPENERS)
        while depth and self._next is not _END:
            word = self._take().text
            depth += (word in _OPENERS) - (word in _CLOSERS)
            self.has_call |= word in ("(", "{", ":") or self.tokens[-1].kind == "string"

    def _value(self) -> None:
        while self._next.text in ("#", "-", "not"):
            self._take()
        takes_suffixes = self._next.kind == "name" or self._next.text == "("
        self._group()
        while takes_suffixes and (self._next.text in (".", ":", "[", "(", "{") or self._next.kind == "string"):
            self.has_call |= self._next.text not in (".", "[")
            if self._next.text in (".", ":"):
                self._take()
            self._group()

    def on_one_line(self) -> str:
        return " ".join(_without_breaks(token.text) if token.kind == "string" else token.text for token in self.tokens)

    def description(self) -> str:
        """As in Lua's message."""
        *_, before, last = _END, *self.tokens
        return f"field '{last.text}'" if before.text == "." else ""


def _without_breaks(string: str) -> str:
    if not edits.LINE_BREAK.search(string):
        return string
    if string[0] != "[":
        return _ESCAPE.sub(lambda found: "\\n" if found[1] else "" if found[0][1] == "z" else found[0], string)
    bracket = string.index("[", 1) + 1
    contents = edits.LINE_BREAK.sub("\n", string[bracket:-bracket]).removeprefix("\n")
    return '"' + re.sub(r'["\\\n]', lambda m: f"\\{ord(m[0]):03}", contents) + '"'


def _edits(text: str, is_brief: bool) -> Iterator[edits.Edit]:
    place = 0
    while (place := _UP_TO_LENGTH.match(text, place).end() + 1) <= len(text):  # type: ignore[union-attr]
        operand = _Operand(text, place)
        end = operand.tokens[-1].end
        if is_brief:
            yield place - 1, place, f"({_STRICT_FUNCTION}(("
            yield end, end, ")))"
            continue
        # A call must not run twice, so then the function raises the error by itself.
        description = f', "{operand.description()}"' if operand.has_call else ""
        yield place - 1, place, f"({_FUNCTION} and {_FUNCTION}(("
        yield end, end, f"){description}) or # {operand.on_one_line()})"


def translate(text: str, is_brief: bool = False) -> str:
    """Operands that end together close from the inside out, hence the reversal before a stable sort."""
    return edits.apply(text, reversed(list(_edits(text, is_brief))))
