"""docs/symbolic.md and the two examples stay true."""

import functools
import re
import runpy
import subprocess
import sys

import pytest
from helpers import ROOT

import threpl.symbolic.tensor as T

PAGE = (ROOT / "docs/symbolic.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.python
def test_its_python_runs(capsys):
    exec("\n".join(blocks("python")), {})
    assert capsys.readouterr().out == "True\n" + blocks("text")[0]


def test_its_lua_runs(lua):
    (code,) = blocks("lua")
    assert lua.run(code).split() == code.partition("-- ")[2].split()


@pytest.mark.python
def test_the_operations_that_it_lists_exist():
    names = re.findall(r"`([\w.]+)`", PAGE.partition("| In `T` |")[2].partition("\n\n")[0])
    assert len(names) > 80
    assert all(callable(functools.reduce(getattr, name.split("."), T)) for name in names)


@pytest.mark.python
def test_the_python_example_learns(capsys):
    runpy.run_path(str(ROOT / "examples/symbolic_rnn.py"))
    assert capsys.readouterr().out.endswith("100.0%\n")


def test_the_lua_example_learns(lua):
    assert lua.run((ROOT / "examples/symbolic_rnn.lua").read_text()).split()[-1] == "100.0%"


@pytest.mark.python
def test_it_is_imported_only_when_used():
    code = (
        "import sys, threpl.cli; threpl.cli.main(['-e', 'torch.ones(2)']); sys.exit('threpl.symbolic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], stdin=subprocess.DEVNULL, check=False).returncode == 0
