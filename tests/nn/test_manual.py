"""docs/nn.md stays true."""

import re

from helpers import ROOT

PAGE = (ROOT / "docs/nn.md").read_text()


def test_it_lists_exactly_the_classes():
    table = PAGE.partition("|---|---|\n")[2].partition("\n\n")[0]
    listed = {name for row in table.splitlines() for name in re.findall(r"\b[A-Z]\w+", row.split("|")[2])}
    assert listed == {path.stem for path in (ROOT / "threpl/lua/torch7/nn").glob("[A-Z]*.lua")} - {"THNN"}


def test_its_examples_run(lua):
    training, subclassing = re.findall(r"```lua\n(.*?)```", PAGE, re.DOTALL)
    assert float(lua.run(training)) > 0
    lua.run(subclassing)
    assert lua.show("nn.Cube():forward(torch.Tensor{2})") == "1[8]"
