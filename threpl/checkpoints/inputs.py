"""The values of `--input`, as what a model is given."""

import os
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from threpl.checkpoints import sources
from threpl.core.dtypes import Array
from threpl.core.tensor import Tensor
from threpl.formats.layers.gpu import Treatment
from threpl.formats.t7.values import List

Input: TypeAlias = "Array | list[Input]"

_SIZES = re.compile(r"[1-9][0-9]*(x[1-9][0-9]*)*")
_DEEPEST = 20


def _from_objects(value: Any, depth: int = 0) -> Input:
    if type(value) is Tensor and value.count:
        return value.array.copy()
    if type(value) is List and value and depth < _DEEPEST:
        return [_from_objects(entry, depth + 1) for entry in value]
    raise ValueError("it should hold a tensor with elements, or a list of tensors or of such lists")


def _from_file(path: str) -> Input:
    with sources.opened(path, Treatment.RENAME) as contents:
        if contents.arrays is None:
            return _from_objects(contents.root)
        arrays: list[Input] = []
        for stored in contents.arrays:
            if stored.read is None or (array := stored.read()).dtype.kind not in "biuf" or not array.size:
                raise ValueError(f"{stored.name or 'its array'} holds no real numbers")
            arrays.append(np.array(array, ndmin=1))
    if not arrays:
        raise ValueError("it holds no arrays")
    return arrays[0] if len(arrays) == 1 else arrays


def _one(value: str, generator: np.random.Generator) -> Input:
    if not (is_sizes := _SIZES.fullmatch(value)) and not os.path.exists(value):
        raise ValueError(f"--input {value} is neither sizes, such as 2x3x224x224, nor a file")
    try:
        return generator.standard_normal([int(size) for size in value.split("x")]) if is_sizes else _from_file(value)
    except (OSError, ValueError) as error:
        raise ValueError(f"--input {value}: {getattr(error, 'strerror', None) or error}") from None


def read(values: Sequence[str]) -> Input:
    """One value gives an array, or whatever its file holds. Several give a list of those.

    Sizes are filled with normal numbers in float64, the same at each run. A file's arrays keep their types.
    """
    generator = np.random.default_rng(0)
    inputs = [_one(value, generator) for value in values]
    return inputs[0] if len(inputs) == 1 else inputs
