"""docs/gpu.md stays true."""

import re

from helpers import ROOT


def test_its_example_runs(gpu):
    (example,) = re.findall(r"```lua no-run\n(.*?)```", (ROOT / "docs/gpu.md").read_text(), re.DOTALL)
    assert gpu.run(example).split() == ["torch.CudaTensor", "30"]
