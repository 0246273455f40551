"""The manual's pages: help shows each one, and each example gives what it says."""

import pytest

from threpl.bridge.services.torch7 import manual

WRITTEN = """
function written(...)
   local parts = {...}
   for i = 1, select('#', ...) do
      local v = parts[i]
      if torch.isTensor(v) or torch.isStorage(v) then v = v:totable() end
      parts[i] = type(v) == 'table' and '{' .. written(unpack(v)) .. '}' or type(v) == 'string' and "'" .. v .. "'"
         or type(v) == 'number' and string.format(v % 1 == 0 and '%d' or '%.4g', v) or tostring(v)
   end
   return table.concat(parts, ', ')
end
"""


@pytest.mark.parametrize("first_letters", ["abcdefgh", "ijklmM", "n", "opqrs", "tuvwxyz"])
def test_help_shows_each_example_and_it_runs(lua, shell, first_letters):
    lua.run(WRITTEN)
    for name, page in manual.pages().items():
        if name[0] not in first_letters:
            continue
        subject = name.replace("Module:", "nn.Module.").removeprefix("x:").replace("h.Storage", "h.LongStorage")
        assert page.example, name
        assert shell(f"? {subject}").endswith("\n".join(f"    {line}" for line in page.example)), name
        for line in page.example:
            code, arrow, result = line.partition(" --> ")
            if arrow:
                assert shell(f"written({code})") == result, line
            else:
                assert shell.evaluator.run(code), line
        lua.run("torch.setdefaulttensortype('torch.DoubleTensor')")


def test_every_page_is_tried():
    assert all(name[0].islower() or name[0] == "M" for name in manual.pages())
