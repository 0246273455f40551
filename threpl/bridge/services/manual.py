"""Help for what is written in Lua, read from the comments in its source.

A `---` comment documents the definition below it, or else the call forms that it starts with, as in
`--- x:apply(f): ...`. A class's file opens with its call form and a description.
"""

from __future__ import annotations

import functools
import re
from pathlib import Path

from threpl.bridge.session import LUA_ROOT

_COMMENT = re.compile(r"^((?: *---.*\n)+)(?: *(?:local )?function ([\w.:]+)(\(.*?\))| *([\w.]+) *=)?", re.MULTILINE)
_FORM = r"[\w.:]+\([^)]*\)"
_OWN_FORMS = re.compile(rf"({_FORM}(?:, {_FORM})*): (.*)", re.DOTALL)
_HEADER = re.compile(r"((?:-- [\w.]+[({].*\n)+)((?:--.*\n)*)")

Entry = dict[str, object]


def _text(comment: str) -> str:
    return "\n".join(line.strip().lstrip("-").removeprefix(" ") for line in comment.splitlines()).strip()


def _entry(forms: list[str], summary: str) -> Entry:
    return {"summary": summary, "functions": forms, "methods": []}


@functools.cache
def _index(package: str) -> dict[str, Entry]:
    root = Path(LUA_ROOT, package)
    entries = {}
    for path in [*root.rglob("*.lua"), *root.parent.glob(f"{package}.lua")]:
        source = path.read_text(encoding="utf-8")
        if header := _HEADER.match(source):
            forms = _text(header[1]).splitlines()
            entries[re.split(r"[({]", forms[0])[0]] = _entry(forms, _text(header[2]))
        elif path.stem in ("init", package) and path.parent in (root, root.parent):
            entries[package] = _entry([], _text(re.match(r"(?:--.*\n)*", source)[0]))  # type: ignore[index]
        for comment, function, parameters, assigned in _COMMENT.findall(source):
            if own := _OWN_FORMS.match(_text(comment)):
                for form in re.findall(_FORM, own[1]):
                    entries[form.partition("(")[0]] = _entry([form], own[2])
            elif name := (function or assigned).removeprefix("_G."):
                entries.setdefault(name, _entry([name + (parameters or "(...)")], _text(comment)))
    return entries


def find(package: str, name: str) -> Entry | None:
    return _index(package).get(name) if package.isidentifier() else None


def of_source(path: str, line: int) -> Entry | None:
    """For the user's own function: its first line, and the comment above it."""
    try:
        lines = Path(path).read_text(encoding="utf-8", errors="replace").split("\n")[:line]
    except OSError:
        return None
    header = re.search(r"(?:function\s+([\w.:]+)|([\w.]+)\s*=\s*function)\s*(\(.*?\))", lines[-1])
    above: list[str] = []
    while len(lines) > len(above) + 1 and lines[-len(above) - 2].lstrip().startswith("--"):
        above.insert(0, lines[-len(above) - 2])
    return _entry([(header[1] or header[2]) + header[3]], _text("\n".join(above))) if header else None
