"""The core in PyTorch's spelling. Its public names are exported from `threpl` itself."""
