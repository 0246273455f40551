"""Torch7 inside a Python program: train a model on NumPy's arrays, save it, and run it in another session."""

import tempfile
from pathlib import Path

import numpy as np

import threpl

TRAINING = """
local model, points, labels, report = ...
local criterion = nn.CrossEntropyCriterion()
for step = 1, 200 do
   local loss = criterion:forward(model:forward(points), labels)
   model:zeroGradParameters()
   model:backward(points, criterion:backward(model.output, labels))
   model:updateParameters(0.5)
   if step % 50 == 0 then report(step, loss) end
end
"""


def report(step: int, loss: float) -> None:
    print(f"step {step}: loss {loss:.4f}")


def train(points: np.ndarray, labels: np.ndarray, path: Path) -> None:
    with threpl.Session() as lua:
        torch, nn = lua["torch"], lua.require("nn")
        torch.manualSeed(1)
        model = nn.Sequential().add(nn.Linear(2, 8)).add(nn.Tanh()).add(nn.Linear(8, 2))
        lua.run(TRAINING, model, points, labels, report)
        torch.save(path, model.float())


def main() -> None:
    corners = np.random.default_rng(0).choice([-1.0, 1.0], (200, 2))
    points = corners + np.random.default_rng(1).normal(0, 0.2, corners.shape)
    labels = 1 + (corners[:, 0] == corners[:, 1])  # Torch7 counts classes from 1
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.t7")
        train(points, labels, path)

        lua = threpl.Session()
        model = lua["torch"].load(path)
        scores = model.forward(points)

    print(f"accuracy {np.mean(scores.numpy().argmax(axis=1) + 1 == labels):.2f}")


if __name__ == "__main__":
    main()
