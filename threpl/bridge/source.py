"""Lua source as editors save it."""

from __future__ import annotations

import codecs

BOM = codecs.BOM_UTF8
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Code begins with an ASCII character, so a zero byte beside it gives away UTF-16 that has no mark.
    if len(data) >= 2 and data[:2].count(0) == 1:
        return "utf-16-le" if data[0] else "utf-16-be"
    return None


def clean(data: bytes) -> bytes:
    """Without a byte-order mark, and in UTF-8 if it was UTF-16. Other bytes stay as they are."""
    encoding = _wide_encoding(data)
    if encoding:
        data = data.decode(encoding).encode()
    return data.removeprefix(BOM)
