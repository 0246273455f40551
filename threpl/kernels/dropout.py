"""Dropout, with the draws of Torch7's `bernoulli`."""

import numpy as np

from threpl.core.dtypes import Array
from threpl.core.generator import Generator
from threpl.core.shortcuts import shortcut

_DRAWS_AT_ONCE = 1 << 14  # keeps the generator's 64-bit outputs in the cache


@shortcut("memory.layers.drop")
def drop(out: Array, x: Array, noise: Array, keep: float, rescale: bool, generator: Generator) -> None:
    """Draws `noise`, which is contiguous and broadcasts over `x`, and multiplies by it."""
    cells, one = noise.reshape(-1), noise.dtype.type(1)
    gain, limit = one / keep if rescale else one, int(keep * 2**32)
    for start in range(0, len(cells), _DRAWS_AT_ONCE):
        block = cells[start : start + _DRAWS_AT_ONCE]
        np.multiply(generator.outputs(len(block)) <= limit, gain, block)
    np.multiply(x, noise, out)
