"""threpl's tensors from Python: views of one storage, memory shared with NumPy, and a little arithmetic."""

import numpy as np

import threpl as torch

# A tensor is a storage, seen through an offset, sizes and strides.
grid = torch.arange(12).view(3, 4)
corner = grid[1:, ::2]
print(corner)
print(corner.size(), corner.stride(), corner.storage_offset())
print(corner.layout(), end="\n\n")

# A view copies nothing, so writing to one changes the others.
corner.neg_()
print(grid)

# No strides can show a transposed matrix as one row. `contiguous` makes a copy for which some can.
try:
    grid.t().view(-1)
except RuntimeError as error:
    print(error)
print(grid.t().contiguous().view(-1), end="\n\n")

# NumPy sees the same memory, in both directions. So does PyTorch, through `from_dlpack`.
image = np.zeros((2, 4), np.uint8)
torch.from_numpy(image)[:, 1:3] = 255
print(image)
print(np.from_dlpack(corner), end="\n\n")

# Fitting a line to noisy points, by gradient descent.
torch.manual_seed(0)
x = torch.rand(200)
y = 3 * x - 1 + 0.05 * torch.randn(200)
inputs = torch.stack([x, torch.ones_like(x)], dim=1)
weights = torch.zeros(2)
for _ in range(500):
    weights -= inputs.t() @ (inputs @ weights - y) / len(y)
slope, intercept = weights
print(f"slope {slope:.1f}, intercept {intercept:.1f}")
