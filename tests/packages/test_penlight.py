import os
import random
from pathlib import Path

import pytest

VALUES = {
    "path.join('a', 'b/', 'c'), path.join('a', '/b'), path.join('', 'a')": "a/b/c /b a",
    "path.splitext('a.b/c.tar.gz')": "a.b/c.tar .gz",
    "path.dirname('c'), path.basename('a/b/'), path.extension('a.b/c')": "  ",
    "path.relpath('/a/b', '/a/c/d'), path.normpath('a/./b/../c/')": "../../b a/c",
    "path.common_prefix('/a/bc', '/a/bd'), path.exists('.'), path.exists('x')": "/a . false",
    "stringx.split(' a  b '), stringx.split('a.b..', '.'), stringx.split('a,b,c', ',', 2)[2]": "{a,b} {a,b,,} b,c",
    "stringx.replace('a.b', '.', '%1'), stringx.strip('-]a-', ']-'), stringx.center('a', 4, '*')": "a%1b a *a**",
    "stringx.partition('k:=v', ':=')": "k := v",
    "stringx.endswith('a.png', {'.jpg', '.png'}), stringx.shorten('abcdefgh', 5)": "true ab...",
    "text.wrap('aa bb cc-ccc', 5), text.wrap('a bbbb', 3, true), text.dedent('  a\\n\\n   b')": (
        "{aa bb,cc-ccc} {a,bbb,b} a\n\n b\n"
    ),
    "text.Template('$a ${b}c'):substitute {a = '$b', b = false}": "$b falsec",
    "'%d %s %%' % {1, true}, '%.1f' % 2, '$x $y' % {x = 1}, '7' % 4": "1 true % 2.0 1 y 3",
    "tablex.imap('|x| x * x', {1, 2}), tablex.reduce('+', {1, 2}, 4), tablex.sub({1, 2, 3}, -2)": "{1,4} 7 {2,3}",
    "List(tablex.insertvalues({1, 4}, 2, {2, 3})), List(tablex.removevalues({1, 2, 3}, 1, 2))": "{1,2,3,4} {3}",
    "tablex.deepcompare({{1}}, {{1.05}}, false, 0.1), tablex.deepcompare({1}, {1, x = 1})": "true false",
    "tablex.count_map {'a', 'b', 'a'}, tablex.union({a = 1}, {a = 2}), tablex.index_map {'a'}": "{a=2,b=1} {a=2} {a=1}",
    "tablex.search({a = {b = print}}, print), tablex.compare_no_order({1, 1, 2}, {2, 1, 2})": "a.b false",
    "List {3, 1}:append(2):sorted('>') .. {0}, List.range(0, 0.3, 0.1):len()": "{3,2,1,0} 4",
    "Set {1, 2} * Set {2, 3}, Set {1} + 2 == Set {2, 1}, Set {'len'}.union": "[2] true nil",
    "Map {b = 1}:items()": "{{b,1}}",
    "pretty.write({1, {}, ['end'] = 'a', z = 0.5, [5] = true}, '')": '{1,{},["end"]="a",z=0.5,[5]=true}',
    "pretty.write {a = {1}}": "{\n  a = {\n    1\n  }\n}",
    "pretty.number(1005, 'T'), pretty.number(1536, 'M'), pretty.number(12)": "1,005 1.5KiB 12",
    "pretty.read('-- function\\n{\"function\"}')[1], pretty.read('{function() end}')": (
        "function nil cannot have functions in table definition"
    ),
    "(pretty.read('{os.exit()}')), (pretty.read('{(\"x\"):rep(9)}')), ('x'):rep(2)": "nil nil xx",
    "utils.executeex('printf %s ' .. utils.quote_arg(\"it's $x\") .. '; exit 3')": "false 3 it's $x ",
    "file.read('absent')": "nil absent: No such file or directory",
    "require('pl.import_into')().tablex == tablex, table.pack(nil, nil).n": "true 2",
}


@pytest.mark.parametrize(("call", "expected"), VALUES.items())
def test_values(lua, call, expected):
    assert lua.show(call) == expected


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("path.join('a', nil)", "argument 2 expected a 'string', got a 'nil'"),
        ("dir.getfiles('absent')", "argument 1: 'absent' not a directory"),
        ("tablex.copy(3)", "argument 1 is not indexable: expected a table, got number"),
        ("tablex.map('?', {})", "argument 1: '?' is neither an operator nor a string lambda"),
        ("text.Template('$a'):substitute {}", "not present in table a"),
        ("utils.on_error('error'); file.read('absent')", "absent: No such file or directory"),
    ],
)
def test_errors_name_the_users_line(lua, code, message):
    assert lua.error(code) == f"test:1: {message}"


def test_string_functions_agree_with_pythons(lua):
    rng = random.Random(5)
    for _ in range(150):
        text, part = ("".join(rng.choices("a.%]^-", k=rng.randint(*span))) for span in ((3, 9), (1, 2)))
        calls = ", ".join(f"stringx.{name}('{text}', '{part}')" for name in ("strip", "count", "rfind", "rpartition"))
        expected = [text.strip(part), text.count(part), text.rfind(part) + 1 or "nil", *text.rpartition(part)]
        assert lua.show(calls) == " ".join(map(str, expected))
        assert lua.show(f"stringx.split('{text}', '{part}')") == "{" + ",".join(text.split(part)) + "}"


def test_pretty_reads_what_it_writes(lua):
    lua.run("t = {'\\n]]', 'a\\r\\0', ['[['] = {[2.5] = 2 ^ 40}, 'x]'}; pretty.dump(t, 'f')")
    assert lua.show("tablex.deepcompare(t, pretty.read(file.read('f')))") == "true"


def test_deepcopy_keeps_cycles_and_classes_and_shares_tensors(lua):
    lua.run("a = List {torch.ones(1)}; a[2] = a; b = tablex.deepcopy(a)")
    assert lua.show("rawequal(a, b), rawequal(b[2], b), b[1] == a[1], b:len()") == "false true true 2"


def test_classes_inherit_constructors_and_methods(lua):
    lua.run("""class.Base(); function Base:_init(n) self.n = n end; function Base:twice() return 2 * self.n end
        Middle = class(Base); Leaf = class(Middle); function Leaf:_init(n) self:super(n + 1) end""")
    assert lua.show("Middle(1):twice(), Leaf(1):twice(), Leaf(1):is_a(Base), Leaf:class_of(Base())") == "2 4 true false"
    assert lua.show("Leaf(1).super, tostring(Base()):match('^%a+: '), torch.type(class)") == "nil Base:  table"


def test_folders_are_listed_walked_and_removed_despite_a_link_loop(lua):
    lua.run("""dir.makepath('t/sub'); file.write('t/a.png', 'x'); file.copy('t/a.png', 't/sub')
        file.write('b.txt', ''); file.move('b.txt', 't'); lfs.link('..', 't/sub/up', true)""")
    assert lua.show("dir.getfiles('t', '*.png'), dir.getdirectories('t')") == "{t/a.png} {t/sub}"
    assert lua.show("dir.getallfiles('t/', '*.png'):sort(), List(dir.walk('t', true))") == (
        "{t/a.png,t/sub/a.png} {t/sub,t}"
    )
    assert lua.show("dir.copyfile('t/b.txt', 't/a.png', false)") == "false cannot overwrite destination"
    assert "cannot copy" in lua.show("dir.copyfile('t/a.png', 't')") and Path("t/a.png").read_text() == "x"
    assert lua.show("dir.rmtree('t')") == "true" and os.listdir() == []


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_reported(lua):
    assert lua.show("file.write('/dev/full', 'x')") == "nil /dev/full: No space left on device"
