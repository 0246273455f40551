"""The `csvigo` package."""

import csv
import random
from pathlib import Path

import pytest
from helpers import Lua

PEOPLE = 'name,age,town\nZoé,30,"Paris, TX"\n"Al ""Jr""",4,Oslo\nBo,30,Oslo\n'
COLUMNS = 'age=30|4|30 name=Zoé|Al "Jr"|Bo town=Paris, TX|Oslo|Oslo'
PRELUDE = """require 'csvigo'
function read(options) options.path, options.verbose = options.path or 'in.csv', false return csvigo.load(options) end
function save(options) options.path, options.verbose = 'out.csv', false csvigo.save(options) end
function flat(t) local parts = {}
   for k, v in pairs(t) do parts[#parts + 1] = k .. '=' .. table.concat(v, '|') end
   table.sort(parts) return table.concat(parts, ' ')
end"""


@pytest.fixture(scope="module")
def session():
    lua = Lua()
    lua.run(PRELUDE)
    yield lua
    lua.session.close()


@pytest.fixture
def lua(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(PEOPLE)
    return session


def put(text, name="in.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def output():
    return Path("out.csv").read_bytes().decode()


@pytest.mark.parametrize(
    "data",
    [
        PEOPLE,
        "\ufeff" + PEOPLE.replace("name", '"name"'),
        PEOPLE.replace("\n", "\r\n"),
        PEOPLE.replace("\n", "\r"),
        PEOPLE.rstrip(),
        "\n" + PEOPLE.replace("\n", "\n\n"),
        PEOPLE.replace("\n", ",,\n"),
        "sep=;\n" + PEOPLE.replace(",", ";").replace("; ", ", "),
        *[PEOPLE.encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")],
    ],
)
def test_files_as_people_save_them(lua, data):
    put(data, 'it\'s "é".csv')
    assert (lua.show('flat(read {path = [[it\'s "é".csv]]})'), lua.stderr) == (COLUMNS, "")


def test_a_legacy_encoding_is_kept_with_a_note_or_converted(lua):
    put("이름\n가\n".encode("cp949"))
    assert (
        lua.show("read {mode = 'raw'}[2][1]:byte(1, -1)") == "176 161" and "line 1 of in.csv is not UTF-8" in lua.stderr
    )
    assert (lua.show("flat(read {encoding = 'cp949'})"), lua.stderr) == ("이름=가", "")
    assert "not in the encoding ascii" in lua.error("read {encoding = 'ascii'}")


def test_headers_and_separators(lua):
    put("title\n1 2\n3\t4\n")
    assert lua.show("flat(read {skip = 1, separator = ' '})") == "var_1=1|3 var_2=2|4"
    assert lua.show("flat(read {skip = 1, separator = ' ', header = true})") == "1=3 2=4"
    put("b;a\n1;2\n")
    assert lua.show("table.concat((read {separator = ';', column_order = true}))") == "ba"
    assert lua.show("flat(read {header = false})") == "var_1=b;a|1;2" and "separator=';'" in lua.stderr


def test_a_short_row_does_not_shift_the_columns(lua):
    put("a,b\n1\n2,3\n")
    assert lua.show("flat(read {})") == "a=1|2 b=|3" and "row 2 of in.csv has 1 of 2 fields" in lua.stderr


def test_it_reports_its_steps(lua):
    assert lua.run("csvigo.load('in.csv', ',', 'raw')") == "<csv>\tparsing file: in.csv\t\n<csv>\tparsing done\t\n"


def test_queries(lua):
    lua.run("query = read {mode = 'query'}")
    assert lua.show("flat(query()), table.concat(query('vars'), ' ')") == COLUMNS + " name age town"
    assert lua.show("flat(query('inter', {age = 30, town = {'Oslo', 'Oslo', 'Rome'}}))") == "age=30 name=Bo town=Oslo"
    assert lua.show("unpack(query('union', {age = {4, 5}, town = 'Oslo'}).age)") == "4 30"
    assert "no column 'Age'. The columns are: age, name, town" in lua.error("query('union', {Age = 4})")
    lua.run("save {data = query}")
    assert output() == PEOPLE


def test_the_large_mode(lua):
    put("".join(f"{i},x\n" for i in range(1, 5001)))
    lua.run("m, sum = read {mode = 'large'}, 0 for i, row in ipairs(m) do sum = sum + row[1] - i + 1 end")
    assert lua.show("#m, m[5000][1], sum") == "5000 5000 5000"
    assert "10,x\n... 4980 more rows ...\n4991,x" in lua.run("print(m)")
    assert "read-only" in lua.error("m[1] = {}") and "out of bounds" in lua.error("return m[5001]")
    lua.run("csvigo.save{path = 'copy.csv', data = m, verbose = false}")
    assert lua.show("type(m), #csvigo.load{path = 'copy.csv', mode = 'raw', verbose = false}") == "table 5000"
    assert lua.show("#tablex.imap(function(row) return row[1] end, m), tablex.size(m)") == "5000 5000"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("data = {b = {1, 0.5}, a = torch.IntTensor{3, 4}}", "a,b\n3,1\n4,0.5\n"),
        ("data = {b = {1}, a = {2}, c = {3}}, column_order = {'c', 'a'}, header = false, separator = ';'", "3;2\n"),
        ("data = {{0 / 0, true, nil, 'x\\ry'}, {}, {''}}, nan_as_missing = true", ',true,,"x\ry"\n\n""\n'),
        ("data = torch.eye(2)", "1,0\n0,1\n"),
        ("data = {}", ""),
    ],
)
def test_saving(lua, options, expected):
    lua.run(f"save {{{options}}}")
    assert output() == expected


def test_any_text_survives_a_round_trip(lua):
    chance = random.Random(1)
    rows = [["".join(chance.choices('a,"\r\n é', k=chance.randrange(5))) for _ in range(3)] for _ in range(200)]
    rows.append(["x" * 200_000])
    with open("in.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    lua.run("rows = read {mode = 'raw'} save {data = rows} again = read {path = 'out.csv', mode = 'raw'}")
    dump = "for _, row in ipairs({}) do io.write(table.concat(row, '|'), '/') end"
    assert lua.run(dump.format("rows")) == lua.run(dump.format("again")) == "".join("|".join(r) + "/" for r in rows)


def test_a_file_a_row_at_a_time(lua):
    lua.run("""
        local f = csvigo.File('out.csv', 'w', '|') f:write {'a|b', 1} f:close()
        f = csvigo.File('out.csv', 'a', '|') f:writeall {{2}, {3}} f:close()
        file = csvigo.File('out.csv', 'r', '|')""")
    assert lua.show("file:read()[1], file:lines()(), file:readall()[1][1], file:read()") == "a|b 2 3 nil"
    assert "its mode is 'r'" in lua.error("file:write {1}") and "closed" in lua.error("file:close() file:read()")


@pytest.mark.parametrize(
    ("data", "code", "expected"),
    [
        ('a\n"b\nc\n', "read {}", 'in.csv, line 2: unmatched "'),
        ('a\n"b"c\n', "read {}", "in.csv, line 2: text follows a closing quote"),
        ("title\na,b\n", "read {}", "row 2 has 2 fields, but the first has 1"),
        ("a,a\n1,2\n", "read {}", "two columns are named 'a'"),
        (b"PK\3\4\0\0", "read {}", "in.csv is not text"),
        (b"\xff\xfea", "read {}", "is not in the encoding utf-16"),
        ("", "read {path = 'absent.csv'}", "absent.csv: No such file or directory"),
        ("", "read {mode = 'row'}", "unknown mode 'row'"),
        ("", "read {separator = '::'}", "must be one character"),
        ("", "read {skip = 'x'}", "skip must be a number"),
        ("", "read {encoding = 'klingon'}", "unknown encoding"),
        ("", "save {data = {{1}, {{}}}}", "cannot write row 2: field 1 is a table"),
        ("", "save {data = {{a = 1}}}", "it has named fields"),
        ("", "save {data = {a = {1}, b = {1, 2}}}", "column 'b' has 2 values, but 'a' has 1"),
        ("", "save {data = function() end}", "not a query"),
        ("", "csvigo.File('out.csv', 'w', '')", "must be one character"),
    ],
)
def test_errors_name_the_cause_and_spare_the_old_file(lua, data, code, expected):
    put(data)
    put("old", "out.csv")
    message = lua.error(code)
    assert message.startswith("test:") and expected in message and output() == "old"


def test_help(lua):
    assert "mode='tidy'" in lua.run("help(csvigo.load)") and "next row" in lua.run("help(csvigo.File.read)")


@pytest.mark.parametrize(
    ("data", "columns"),
    [
        ("{name = {'a'}, ['2019'] = {1}}", "2019=1 name=a"),
        ("{['2019'] = {1, 2}, ['2020'] = {3, 4}}", "2019=1|2 2020=3|4"),
        ("{[-0.5] = {'a,b'}, x = {1}}", "-0.5=a,b x=1"),
        ("{['1'] = {}}", "1="),
    ],
)
def test_a_first_name_that_is_a_number_is_read_back_as_a_name(lua, data, columns):
    lua.run(f"save {{data = {data}}}")
    assert lua.show("flat(read {path = 'out.csv'})") == columns


def test_quoting_every_field_does_not_make_a_header(lua):
    Path("in.csv").write_text('"1","2"\n"3","4"\n')
    assert lua.show("flat(read {})") == "var_1=1|3 var_2=2|4"
