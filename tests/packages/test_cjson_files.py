"""JSON as people save it."""

from pathlib import Path

import pytest

TEXT = '{\n"name": "Zoé 表"\n}\n'
READ = "require('cjson').decode(io.open('in.json', 'rb'):read('*a')).name"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_encodings_give_the_same_result(lua, encoding):
    Path("in.json").write_bytes(TEXT.replace("\n", "\r\n").rstrip().encode(encoding))
    assert (lua.show(READ), lua.stderr) == ("Zoé 表", "")


def test_a_legacy_encoding_is_named_once(lua):
    Path("in.json").write_bytes(TEXT.encode("gbk"))
    assert lua.show("#" + READ) == "7" and "line 2 of a JSON text is not UTF-8" in lua.stderr
    assert lua.show("#" + READ) == "7" and lua.stderr == ""


def test_a_markdown_fence_is_named(lua):
    assert "Markdown fence" in lua.error("require('cjson').decode('```json\\n{}\\n```')")
