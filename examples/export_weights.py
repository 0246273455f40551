"""Take a model out of Torch7: read its `.t7` file from Python, and convert its weights for PyTorch.

Run it with `python examples/export_weights.py`. It works in a temporary folder.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import threpl

MAKE_CHECKPOINT = """
require 'nn'
torch.manualSeed(1)
local model = nn.Sequential():add(nn.Linear(4, 8)):add(nn.Tanh()):add(nn.Linear(8, 2))
local input = torch.randn(3, 4)
torch.save('checkpoint.t7', {model = model, epoch = 10, input = input, output = model:forward(input)})
"""


def th(folder: Path, *arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "threpl", *arguments], cwd=folder, check=True)


def main(folder: Path) -> None:
    th(folder, "-e", MAKE_CHECKPOINT)
    th(folder, "--inspect", "checkpoint.t7")
    th(folder, "--convert", "checkpoint.t7", "weights.npz")

    # Everything in the file, with no Lua.
    checkpoint = threpl.load(folder / "checkpoint.t7")
    print(f"After epoch {checkpoint['epoch']}:", [layer.class_name for layer in checkpoint["model"].modules])

    # The names are those of a torch.nn.Sequential, so this is what its load_state_dict takes.
    with np.load(folder / "weights.npz") as arrays:
        state = {name.removeprefix("model."): arrays[name] for name in arrays if name.startswith("model.")}
    hidden = np.tanh(checkpoint["input"].numpy() @ state["0.weight"].T + state["0.bias"])
    output = hidden @ state["2.weight"].T + state["2.bias"]
    print("NumPy gives the same output as Lua:", np.allclose(output, checkpoint["output"].numpy()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
