import json
import random
from pathlib import Path

import pytest

COPY = "cjson = require 'cjson'; io.write(cjson.encode(cjson.decode(file.read('in.json', true))))"


def copied(lua, data):
    Path("in.json").write_bytes(data)
    return lua.run(COPY)


def random_value(rng, depth=0):
    def text():
        return "".join(chr(rng.choice([0, 9, 34, 47, 92, 97, 127, 128, 0x7FF, 0x800, 0x1F600])) for _ in range(3))

    kind = rng.randrange(5 if depth < 4 else 3)
    if kind == 3:
        return [random_value(rng, depth + 1) for _ in range(rng.randint(1, 5))]
    if kind == 4:
        return {text(): random_value(rng, depth + 1) for _ in range(rng.randint(0, 5))}
    return [text(), float(f"{rng.uniform(-9, 9):.6f}e{rng.randint(-20, 20)}"), rng.choice([True, False, None])][kind]


@pytest.mark.parametrize("options", [{}, {"indent": "\t", "ensure_ascii": False}])
def test_random_values_agree_with_pythons_json(lua, options):
    rng = random.Random(3)
    values = [random_value(rng) for _ in range(300)]
    assert json.loads(copied(lua, json.dumps(values, **options).encode())) == values


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_files_as_editors_save_them(lua, encoding):
    assert copied(lua, '{\r\n  "é" : [1.50, null]\r\n}\r\n'.encode(encoding)) == '{"é":[1.5,null]}'


def test_every_byte_survives(lua):
    lua.run("""local cjson, bytes = require 'cjson', string.char(unpack(List.range(0, 255)))
        same = cjson.decode(cjson.encode {[bytes] = bytes})[bytes] == bytes""")
    assert lua.show("same") == "true"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the text is empty"),
        ("[1,\n2,\n]", "Expected value but found T_ARR_END at character 8 (line 3): remove the comma"),
        ("// note\n{}", "JSON has no comments"),
        ("{'a': 1}", "double quotes"),
        ('{"a" 1}', "Expected colon but found T_NUMBER at character 6"),
        ("[1] 2", "Expected the end"),
        ("[0b11]", "invalid number"),
        ("[1.2.3]", "invalid number"),
        ("[tru]", "invalid token"),
        ('"abc', "unexpected end of string"),
        (r'"C:\data"', "invalid escape code"),
        (r'"\ud83d"', "invalid unicode escape code"),
        pytest.param("[" * 2000, "too many nested data structures (1001)", id="deep"),
    ],
)
def test_bad_text(lua, text, message):
    Path("in.json").write_text(text)
    assert message in lua.error(COPY)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("0 / 0", "must not be NaN or Inf"),
        ("{[20] = 1}", "excessively sparse array"),
        ("{[true] = 1}", "table key must be a number or string"),
        ("{torch.ones(1)}", ":totable()"),
        ("(function() local t = {}; t.t = t; return t end)()", "excessive nesting"),
    ],
)
def test_bad_values(lua, value, message):
    assert message in lua.error(f"require('cjson').encode({value})")


def test_settings_belong_to_one_copy(lua):
    lua.run("a = require 'cjson'; b = a.new(); b.encode_number_precision(3); b.encode_invalid_numbers('null')")
    assert lua.show("b.encode_sparse_array(true)") == "true 2 10"
    assert lua.show("b.encode {1 / 3, 1 / 0, {[20] = 1}}") == '[0.333,null,{"20":1}]'
    assert lua.show("a.encode {1 / 3, {}, [4] = 'a/b'}") == r'[0.33333333333333,{},null,"a\/b"]'
    assert lua.show("a.decode('-Infinity'), a.decode('NaN'), a.decode('0x10')") == "-inf nan 16"
    assert "invalid number" in lua.error("b.decode_invalid_numbers(false); b.decode('0x10')")


def test_safe_gives_nil_and_the_message(lua):
    assert lua.show("require('cjson.safe').decode('[')") == "nil Expected value but found T_END at character 2"
    assert lua.show("require('cjson.safe').decode('false')") == "false"
