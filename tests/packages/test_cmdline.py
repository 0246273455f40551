from pathlib import Path

import pytest

DECLARE = """cmd = torch.CmdLine()
cmd:argument('-input', 'a file'); cmd:option('-n', 1, 'count'); cmd:option('-s', 'x'); cmd:option('-on', true)
os.exit = function(status) error('exit ' .. status, 0) end
"""


def test_a_value_may_look_like_a_flag(lua):
    lua.run(DECLARE + "o = cmd:parse{'-n', '-3', '-s', '-h', 'f', '-on'}")
    assert lua.show("o.n + 1, o.s, o.input, o.on") == "-2 -h f false"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("'f', '-n', 'many'", "invalid type for option -n (should be number, got 'many')"),
        ("'f', '-n'", "missing argument for option -n"),
        ("'f', '-m'", "invalid argument: -m"),
        ("", "not enough arguments"),
    ],
)
def test_bad_words_exit_with_a_reason(lua, words, message):
    assert lua.error(f"{DECLARE} cmd:parse{{{words}}}") == "exit 1"
    assert lua.stderr == message


def test_bad_declarations(lua):
    assert "has no default value" in lua.error("torch.CmdLine():option('-n')")
    assert "number expected, got string" in lua.error("torch.CmdLine():option('-n', '1', '', 'number')")


def test_string_names_a_run(lua):
    lua.run(DECLARE + "a = cmd:string('e', cmd:parse{'f', '-on', '-s', 'y'}, {s = true, n = false})")
    assert lua.show("a, cmd:string('e', cmd:parse{'f'})") == "e,input=f,n=1,on=f e,input=f,"


def test_log_writes_to_both_places(lua):
    assert lua.run("torch.CmdLine():log('log', {b = 2, a = 1}); print(nil, 3)").endswith("nil\t3\t\n")
    assert Path("log").read_text().splitlines()[2:] == ["a 1 ", "b 2 ", "[----------------------] ", "nil 3 "]
    assert "cannot open the log no/log" in lua.error("torch.CmdLine():log('no/log')")
