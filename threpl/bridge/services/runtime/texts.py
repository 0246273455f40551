"""Questions about strings that are slow to answer in Lua."""

import re

from threpl import texts
from threpl.bridge.services import Refusal
from threpl.bridge.tokens import code_tokens


def decoded(data: bytes) -> str:
    try:
        return texts.decode(data)
    except UnicodeError as error:
        raise Refusal(error) from None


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


def line_not_utf8(text: bytes) -> int | None:
    """The number of the first line that is not UTF-8, if there is one."""
    try:
        text.decode()
    except UnicodeDecodeError as error:
        return text.count(b"\n", 0, error.start) + 1
    return None


def md5(data: bytes) -> bytes:
    import hashlib

    return hashlib.md5(data, usedforsecurity=False).digest()
