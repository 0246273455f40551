import pytest

USAGE = """
Trains a model
  -r,--learning-rate (default 0.1)   step (per batch)
  -p,--plot                          draw
  -q                                 quiet
  --shuffle (default true)
  --save    (default "my logs")
  --method  (sgd|adam default sgd)
  --depth   (optional 1..9)
  <files...> (optional string)
"""


def parse(words, usage=USAGE):
    return f"os.exit = function(n) error('exit ' .. n, 0) end; o = lapp([[{usage}]], stringx.split('{words}'))"


@pytest.mark.parametrize("usage", [USAGE, USAGE.rstrip(), USAGE.replace("\n", "\r\n")])
def test_defaults(lua, usage):
    lua.run(parse("", usage))
    assert lua.show("Map(o)") == '{learning_rate=0.1,method="sgd",plot=false,q=false,save="my logs",shuffle=true}'


@pytest.mark.parametrize(
    ("words", "fields", "expected"),
    [
        ("-r 2", "o.learning_rate + 1", "3"),
        ("-r-2 --depth=3", "o.learning_rate, o.depth", "-2 3"),
        ("-pqr5 --shuffle", "o.plot, o.q, o.learning_rate, o.shuffle", "true true 5 false"),
        ("--save=http://x --method adam", "o.save, o.method", "http://x adam"),
        ("a -p b -- -q", "List(o.files), o[1], o.q", "{a,b} -q false"),
    ],
)
def test_words(lua, words, fields, expected):
    lua.run(parse(words))
    assert lua.show(fields) == expected


@pytest.mark.parametrize(
    ("words", "usage", "message"),
    [
        ("-h", USAGE, ""),
        ("--rate 1", USAGE, "unrecognized parameter: rate"),
        ("-r fast", USAGE, "unable to convert to number: fast"),
        ("-r", USAGE, "learning-rate was expecting a value"),
        ("--depth 10", USAGE, "depth out of range"),
        ("--method s", USAGE, "value 's' not in sgd|adam"),
        ("", "<n> (number)", "missing required parameter: n"),
        ("", "-n (colour)", "colour is unknown type"),
    ],
)
def test_bad_words_show_the_reason_and_the_usage(lua, words, usage, message):
    assert lua.error(parse(words, usage)) == "exit 1"
    assert message in lua.stderr and lua.stderr.endswith(usage.lstrip())


def test_files_are_opened(lua):
    lua.run("file.write('f', 'text');" + parse("f", "<input> (file-in)\n-o (default stdout)"))
    assert lua.show("o.input:read(), o.input_name, o.o == io.stdout") == "text f true"
