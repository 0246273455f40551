"""Lua source as editors save it."""

from __future__ import annotations

import codecs
import re

from threpl.bridge.tokens import code_tokens

BOM = codecs.BOM_UTF8
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Code begins with an ASCII character, so a zero byte beside it gives away UTF-16 that has no mark.
    if len(data) >= 2 and data[:2].count(0) == 1:
        return "utf-16-le" if data[0] else "utf-16-be"
    return None


def clean(data: bytes) -> bytes:
    """Without a byte-order mark, and in UTF-8 if it was UTF-16. Other bytes stay as they are."""
    encoding = wide_encoding(data)
    if encoding:
        data = data.decode(encoding).encode()
    return data.removeprefix(BOM)


def diagnosis(data: bytes) -> str:
    """For source that does not compile: what about the way it was saved may be the cause, if anything."""
    try:
        text = data.decode()
    except UnicodeError:
        # In GBK, Big5 and Shift JIS, the second byte of a character can be one of these.
        if re.search(rb"[\x80-\xff][\\\]]", data):
            return "the file is not in UTF-8, and Lua takes half of some characters for \\ or ]: save it as UTF-8"
        return ""
    for token in code_tokens(text):
        if token.kind == "name" and (odd := re.search(r"\W", token.text)):
            line = text.count("\n", 0, token.start) + 1
            return f"line {line} has the character U+{ord(odd[0]):04X} outside a string, as text from a web page may"
    return ""
