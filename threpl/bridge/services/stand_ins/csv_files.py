"""CSV files, through Python's csv module. `lua/stand_ins/csvigo/` is the other half.

A row crosses as one string, with a zero byte between its fields.
"""

import csv
import io
import itertools
import os
import re
from collections.abc import Iterator
from types import SimpleNamespace

from threpl import texts
from threpl.bridge.context import Context
from threpl.bridge.quirks import LuaTable
from threpl.bridge.services import Refusal
from threpl.bridge.values import decode, encode
from threpl.formats import atomic

_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_EXCEL_HINT = re.compile(r"sep=(.)[\r\n]+")
_QUOTED_NUMBER = re.compile(r'"\s*[-+]?(\.?\d|inf|nan)', re.IGNORECASE)
_SEPARATORS = {";": "';'", "\t": r"'\t'", "|": "'|'", ",": "','"}
_CSV_FAULTS = {"unexpected end of data": 'unmatched " opens a field that never ends'}


def _checked(separator: str) -> str:
    if len(separator) != 1 or separator in '"\r\n\0':
        raise Refusal(f"the separator must be one character, and not a quote or a line break, but got {separator!r}")
    return separator


def _open_text(path: str, encoding: str | None) -> io.TextIOWrapper:
    """Without an encoding, bytes that are not UTF-8 pass through unchanged, as they do in Torch7."""
    if encoding:
        try:
            "a".encode(encoding)
        except (LookupError, UnicodeError):
            raise Refusal(f"unknown encoding '{encoding}'") from None
        return open(path, encoding=encoding, newline="")
    file = open(path, "rb")  # noqa: SIM115
    return io.TextIOWrapper(file, texts.encoding_of(file.peek(4)[:4]), "surrogateescape", newline="")


class Reader:
    def __init__(self, path: str, separator: str, encoding: str | None) -> None:
        self.path = path
        self.separator = _checked(separator)
        self.notes: list[str] = []  # for the user, about what may be misread
        self.line = 0
        self.advice = ""  # about the separator
        self.starts_with_name = False  # as `save` marks a first name that looks like a number
        self.file = _open_text(path, encoding)
        self.lines = self._lines()
        self.rows = self._rows()

    def __del__(self) -> None:
        if hasattr(self, "file"):
            self.file.close()

    def _lines(self) -> Iterator[str]:
        is_utf8 = True
        try:
            for self.line, text in enumerate(self.file, 1):  # noqa: B020
                if "\0" in text:
                    raise Refusal(f"{self.path} is not text: line {self.line} has a zero byte. Save it as CSV in UTF-8")
                if is_utf8 and not text.isascii() and _ESCAPED_BYTE.search(text):
                    is_utf8 = False
                    self.notes.append(
                        f"line {self.line} of {self.path} is not UTF-8, and its bytes were kept."
                        " To convert them, pass the file's encoding, such as encoding='cp1252' or 'gbk'."
                    )
                yield text.removeprefix("\ufeff") if self.line == 1 else text
        except UnicodeError:
            raise Refusal(f"{self.path} is not in the encoding {self.file.encoding}. Save it as CSV in UTF-8") from None

    def _parse(self, lines: Iterator[str]) -> Iterator[list[str]]:
        if self.separator == " ":  # stands for any blank
            lines = (text if '"' in text else text.replace("\t", " ") for text in lines)
        rows = csv.reader(lines, delimiter=self.separator, strict=True)
        start = 1
        try:
            for row in rows:
                yield row
                start = self.line + 1
        except csv.Error as error:
            fault = _CSV_FAULTS.get(str(error), 'text follows a closing quote. A quote inside a field is written ""')
            raise Refusal(f"{self.path}, line {start}: {fault}{self.advice}") from None

    def _rows(self) -> Iterator[list[str]]:
        first = list(itertools.islice(self.lines, 1))
        if first and (hint := _EXCEL_HINT.fullmatch(first[0])):
            self.separator, first = _checked(hint[1]), []
        self.advice = _separator_advice(first[0], self.separator) if first else ""
        if self.advice:
            self.notes.append(f"{self.path} was read as one column{self.advice}.")
        if first and _QUOTED_NUMBER.match(first[0]):
            first += itertools.islice(self.lines, 1)
            self.starts_with_name = not any(map(_QUOTED_NUMBER.match, first[1:]))
        blanks = 0
        for row in self._parse(itertools.chain(first, self.lines)):
            if not row:
                blanks += 1  # those at the end are no rows
                continue
            yield from itertools.repeat([""], blanks)
            blanks = 0
            yield row


def _separator_advice(first_line: str, separator: str) -> str:
    likeliest = max(_SEPARATORS, key=first_line.count)
    bare = re.sub('"[^"]*"', "", first_line)
    if separator in bare or likeliest not in bare or separator == " ":
        return ""
    return f". It seems to need separator={_SEPARATORS[likeliest]}"


def open_reader(path: str, separator: str, encoding: str | None) -> Reader:
    return Reader(path, separator, encoding)


def read_rows(reader: Reader, count: int) -> tuple[list[bytes], list[str]]:
    """Up to `count` rows, and any new notes."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        rows = [encode("\0".join(row)) for row in itertools.islice(reader.rows, count)]
    finally:
        csv.field_size_limit(limit)
    notes, reader.notes = reader.notes, []
    return rows, notes


def starts_with_name(reader: Reader) -> bool:
    return reader.starts_with_name


def read_line(reader: Reader) -> str | None:
    text = next(reader.lines, None)
    return text and text.rstrip("\r\n")


def close_reader(reader: Reader) -> None:
    reader.file.close()


def format_rows(context: Context, rows: LuaTable, separator: str) -> bytes:
    lines: list[str] = []
    # Older Pythons quote only the line breaks that the terminator has.
    writer = csv.writer(SimpleNamespace(write=lines.append), delimiter=_checked(separator), lineterminator="\r\n")
    writer.writerows(decode(row).split("\0") if row is not False else () for row in context.values.sequence(rows))
    return encode("".join([line[:-2] + "\n" for line in lines]))


def save(context: Context, path: str, rows: LuaTable, separator: str, numeric_name: bytes | None) -> None:
    """A first name that looks like a number is quoted, or its row would be read back as data."""
    text = format_rows(context, rows, separator)
    if numeric_name and text.startswith(numeric_name):
        text = b'"%s"%s' % (numeric_name, text.removeprefix(numeric_name))
    with atomic.replacing(path) as file:
        file.write(text)


def expand_home(path: str) -> str:
    if "\0" in path:
        raise Refusal("a path cannot have a zero byte")
    return os.path.expanduser(path)
