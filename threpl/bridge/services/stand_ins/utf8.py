"""Lua's string functions over characters, for `lua-utf8`. A byte that is not UTF-8 counts as a character."""

import re
import sys
import unicodedata
from functools import cache, lru_cache
from itertools import groupby

from wcwidth import wcwidth

from threpl.bridge.services import Refusal
from threpl.bridge.values import encode

_CATEGORIES: dict[str, str | tuple[str, ...]] = {
    "a": "L",
    "l": "Ll",
    "u": "Lu",
    "d": "Nd",
    "c": "Cc",
    "p": ("P", "Sm", "Sc", "Sk"),
    "w": ("L", "Nd"),
}
_CATEGORIES |= {"g": ("L", "M", "N", "P", "S"), "t": "M"}
_PLAIN_CLASSES = {"s": r"\s", "S": r"\S", "x": "0-9a-fA-F", "X": r"\0-/:-@G-`g-\U0010ffff", "z": r"\0"}
_ITEM = re.compile(r"%b(..)|%f\[(\^?.(?:%.|[^\]%])*)\]|(\(\)|[()])|(%.|\[\^?(?:%.|.)(?:%.|[^\]%])*\]|.)([-*+?]?)", re.S)
_DEEPEST = 16  # of the brackets that %b follows


@cache
def _class(letter: str) -> str:
    """The inside of a set."""
    if letter in _PLAIN_CLASSES or letter.lower() not in _CATEGORIES:
        return _PLAIN_CLASSES.get(letter, re.escape(letter))
    prefixes, ranges, start = _CATEGORIES[letter.lower()], [], 0
    for is_member, run in groupby(unicodedata.category(chr(code)).startswith(prefixes) for code in range(0x32400)):
        end = start + sum(1 for _ in run)
        if is_member == letter.islower():
            ranges.append(f"\\U{start:08x}-\\U{sys.maxunicode if end == 0x32400 else end - 1:08x}")
        start = end
    return "".join(ranges)


def _set(body: str) -> str:
    negation, body = ("^", body[1:]) if body.startswith("^") else ("", body)
    parts = [
        _class(escaped) if escaped else f"{re.escape(low)}-{re.escape(high)}" * (low <= high) if low else re.escape(one)
        for escaped, low, high, one in re.findall(r"%(.)|(.)-(.)|(.)", body, re.S)
    ]
    return f"[{negation}{''.join(parts)}]" if any(parts) else "." if negation else "(?!)"


def _balanced(left: str, right: str) -> str:
    inside = other = f"[^{left}{right}]"
    for _ in range(_DEEPEST * (left != right)):
        inside = f"(?:{other}|{left}{inside}*{right})"
    return f"{left}{inside}*{right}"


@lru_cache(256)
def _compiled(pattern: str) -> tuple[re.Pattern[str], set[int]]:
    """Also gives the captures that stand for a position."""
    parts, positions, groups = [], set(), 0
    for item in _ITEM.finditer(pattern):
        pair, frontier, bracket, single, times = item.groups()
        if pair:
            parts.append(_balanced(*map(re.escape, pair)))
        elif frontier:
            members = _set(frontier)
            ends = ("(?<=.)", r"|\Z") if re.match(members, "\0") else ("", "")
            parts.append(f"{ends[0]}(?<!{members})(?={members}{ends[1]})")
        elif bracket:
            groups += bracket != ")"
            positions |= {groups} if bracket == "()" else set()
            parts.append(bracket)
        elif item[0] == "$" and item.end() == len(pattern):
            parts.append(r"\Z")
        elif single in ("%", "["):
            raise Refusal(f"malformed pattern ({'ends with %' if single == '%' else 'missing ]'})")
        else:
            if single[0] == "%":
                single = rf"(?:\{single[1]})" if single[1] in "123456789" else f"[{_class(single[1])}]"
            else:
                single = _set(single[1:-1]) if single[0] == "[" else single if single == "." else re.escape(single)
            parts.append(single + times.replace("-", "*?"))
    try:
        return re.compile("".join(parts), re.S), positions
    except re.error as error:
        raise Refusal(f"malformed pattern ({error.msg})") from None


def _described(found: re.Match[str], positions: set[int]) -> list[object]:
    captures = [found.start(i) + 1 if i in positions else found[i] for i in range(1, found.re.groups + 1)]
    return [found.start() + 1, found.end(), *captures]


def find(text: str, pattern: str, start: int = 1, is_plain: bool = False) -> list[object] | None:
    """The first and the last position, then the captures."""
    start = start - 1 if start > 0 else max(len(text) + start, 0) if start else 0
    is_anchored = pattern.startswith("^") and not is_plain
    compiled, positions = (re.compile(re.escape(pattern)), set[int]()) if is_plain else _compiled(pattern[is_anchored:])
    found = start <= len(text) and (compiled.match if is_anchored else compiled.search)(text, start)
    return _described(found, positions) if found else None


def matches(text: str, pattern: str, may_anchor: bool) -> list[list[object]]:
    """Each as `find` gives it, after the text since the last match and its own. The last entry is the rest."""
    is_anchored = may_anchor and pattern.startswith("^")
    compiled, positions = _compiled(pattern[is_anchored:])
    results: list[list[object]] = []
    done = start = 0
    while start <= len(text) and (found := (compiled.match if is_anchored else compiled.search)(text, start)):
        results.append([text[done : found.start()], found[0], *_described(found, positions)[2:]])
        done, start = found.end(), len(text) + 1 if is_anchored else max(found.end(), found.start() + 1)
    return [*results, [text[done:]]]


def change_case(text: str, how: str) -> bytes:
    """One character stays one, as in C."""
    changed = [getattr(letter, how)() for letter in text]
    return encode("".join(new if len(new) == 1 else old for old, new in zip(text, changed)))


def width(text: str) -> int:
    return sum(max(wcwidth(letter), 0) for letter in text)
