"""Floats that no integer type holds convert as on x86-64, on every processor, at every size and by every route."""

import math

import pytest

import threpl

VALUES = [math.nan, math.inf, -math.inf, 1e30, -1e30, 2.0**63, 3e9, -3e9, 2.0**31, 70000.5, 300.5, -1.5]
INT_MIN, LONG_MIN = -(2**31), -(2**63)
EXPECTED = {
    "Byte": [0] * 9 + [112, 44, 255],
    "Char": [0] * 9 + [112, 44, -1],
    "Short": [0] * 9 + [4464, 300, -1],
    "Int": [INT_MIN] * 9 + [70000, 300, -1],
    "Long": [LONG_MIN] * 6 + [3 * 10**9, -3 * 10**9, 2**31, 70000, 300, -1],
}

# Each fills `out` from the floats `x`. Those that take numbers go through the first `#values`.
ROUTES = {
    "type": "out = x:type(out:type())",
    "copy": "out:copy(x)",
    "strided copy": "out:copy(x:view(-1, 1):expand(x:size(1), 2):clone():select(2, 2))",
    "storage copy": "out:storage():copy(x:storage())",
    "subscript": "out[{}] = x",
    "table": "out = out.new(x:totable())",
    "storage table": "out = out.new(out:storage().new(x:totable()))",
    "element": "for i, v in ipairs(values) do out[i] = v end",
    "cell": "for i, v in ipairs(values) do out:storage()[i] = v end",
    "fill": "for i, v in ipairs(values) do out:sub(i, -1):fill(v) end",
    "apply": "local i = 0 out:sub(1, #values):apply(function() i = i + 1 return values[i] end)",
    "file": """local file = torch.MemoryFile():binary()
        for _, v in ipairs(values) do file['write' .. name](file, v) end
        out = out.new(file['read' .. name](file:seek(1), #values))""",
}


@pytest.mark.parametrize("route", ROUTES)
def test_from_lua(lua, route):
    lua.run("values = {0 / 0, 1 / 0, -1 / 0, " + ", ".join(map(repr, VALUES[3:])) + "}")
    for name, expected in EXPECTED.items():
        for source, copies in [("Double", 1), ("Float", 1), ("Double", 40), ("Double", 5000), ("Float", 5000)]:
            shown = lua.run(f"""
                local name, x = '{name}', torch.{source}Tensor(values):repeatTensor({copies})
                local out = torch.{name}Tensor(x:size(1))
                {ROUTES[route]}
                for i = 1, #values do io.write(string.format('%.0f ', out[i])) end""")
            assert list(map(int, shown.split())) == expected, (name, source, copies)


def test_an_integer_power_that_overflows(lua):
    for count in (2, 60000):
        assert lua.show(f"torch.IntTensor({count}):fill(10):cpow(torch.IntTensor({count}):fill(10))[1]") == str(INT_MIN)


def test_from_python():
    x = threpl.tensor(VALUES)
    converted = {"Byte": x.byte(), "Char": x.char(), "Short": x.short(), "Int": x.int(), "Long": x.long()}
    assert {name: y.tolist() for name, y in converted.items()} == EXPECTED
    assert threpl.tensor([math.inf, math.nan, 2.5]).half().int().tolist() == [INT_MIN, INT_MIN, 2]
    assert threpl.tensor(math.nan).long().item() == LONG_MIN
