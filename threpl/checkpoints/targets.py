"""Writing named arrays in the format that a file's suffix asks for."""

import errno
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

from threpl.checkpoints import progress
from threpl.checkpoints.weights import LONGEST_NAME, Weights
from threpl.checkpoints.wording import listed, size_text
from threpl.core.dtypes import Array
from threpl.formats.arrays import hdf5_files, numpy_files, safetensors_files
from threpl.formats.arrays.matlab import files as matlab
from threpl.formats.atomic import replacing
from threpl.formats.stream import Stream
from threpl.formats.t7 import saving
from threpl.formats.t7.values import FormatError


def _write_t7(file: Any, root: Any) -> None:
    stream = Stream(file, "the output")
    stream.binary = True
    saving.save(root, stream)


def _write_table(file: Any, arrays: Mapping[str, Array]) -> None:
    _write_t7(file, arrays[""] if list(arrays) == [""] else arrays)


class Format(NamedTuple):
    write: Callable[[Any, Mapping[str, Array]], None]
    unsafe: str | None = None  # characters that a name must not have, besides unprintable ones; None allows all


FORMATS = {
    ".t7": Format(_write_table),
    ".npy": Format(numpy_files.write_npy),
    ".npz": Format(numpy_files.write_npz, "/\\:"),  # its names are paths to a program that unpacks it
    ".safetensors": Format(safetensors_files.write, ""),
    ".mat": Format(matlab.write),
    ".h5": Format(hdf5_files.write, "/"),
    ".hdf5": Format(hdf5_files.write, "/"),
}


def _fitted(weights: Weights, name: str, array: Array, suffix: str) -> Array | None:
    """The array in a type that the format has, or None."""
    type_name, shown = array.dtype.name, name or "the array"
    too_large = suffix == ".t7" and type_name == "uint64" and array.max(initial=0) >= 2**63
    if suffix in (".t7", ".safetensors") and (type_name not in safetensors_files.CODES or too_large):
        weights.left[f"{type_name} values that {suffix} cannot hold"].append(shown)
        return None
    if suffix == ".mat" and array.ndim < 2:
        weights.changed["stored as columns, since MATLAB's arrays have at least two dimensions"].append(shown)
    if suffix != ".t7":
        return array
    if not array.ndim:
        if array.dtype.kind in "iu" and float(array.item()) != array.item():
            weights.changed["stored as a tensor of one element, since no double equals it"].append(shown)
            return array.reshape(1)
        weights.changed["stored as plain values, since a Torch7 tensor has at least one dimension"].append(shown)
    elif not array.size and array.ndim > 1:
        weights.changed["stored as the empty tensor, which has no sizes"].append(shown)
    elif type_name in saving.STAND_INS:
        weights.changed[f"{type_name} stored as {saving.STAND_INS[type_name]}"].append(shown)
    return array


def _safe_name(name: str, suffix: str) -> str:
    if suffix == ".mat":  # a variable's name, with room for a number
        return re.sub(r"^(?![A-Za-z])", "layer_", re.sub(r"\W", "_", name or "tensor", flags=re.ASCII))[:56]
    if (unsafe := FORMATS[suffix].unsafe) is None:
        return name
    if name in (safetensors_files.METADATA, "."):
        return f"{name}~"
    name = name[:LONGEST_NAME] or "tensor"
    return "".join(c if c.isprintable() and c not in unsafe else quote(c, "", errors="surrogateescape") for c in name)


def _arrange(weights: Weights, suffix: str) -> dict[str, Array]:
    """The arrays that the format can hold, under names that are safe and distinct. Adds to the report."""
    arrays: dict[str, Array] = {}
    uses: Counter[str] = Counter()
    for name, original in weights.arrays:
        if (array := _fitted(weights, name, original, suffix)) is None:
            continue
        stem = final = _safe_name(name, suffix)
        while final in arrays:
            uses[stem] += 1
            final = f"{stem}{'_' if suffix == '.mat' else '~'}{uses[stem] + 1}"
        if name and final != name:
            weights.changed["renamed, to be safe and distinct"].append(final)
        arrays[final] = array
    if not arrays:
        raise FormatError(
            f"it has no tensors to carry over, only {'; '.join(weights.left) or 'layers without weights'}"
        )
    if suffix == ".npy" and len(arrays) > 1:
        raise FormatError(f"a .npy file holds one array, so use .npz for these {len(arrays)}: {listed(list(arrays))}")
    return arrays


def write_objects(path: str, root: Any, size: int) -> None:
    """A whole `.t7` file, of roughly that size."""
    with replacing(path) as raw, progress.metered(raw, "Writing", size) as file:
        _write_t7(file, root)


def write_weights(path: str, weights: Weights, suffix: str) -> list[Array]:
    """Gives the arrays that were written."""
    arrays = _arrange(weights, suffix)
    size = sum(array.nbytes for array in arrays.values())
    with replacing(path) as raw, progress.metered(raw, "Writing", size) as file:
        # A few bytes of `.t7` can describe a tensor of any size, by repeating one element.
        if os.path.isfile(raw.name) and size > (free := shutil.disk_usage(os.path.dirname(raw.name)).free):
            raise OSError(errno.ENOSPC, f"it needs {size_text(size)}, and the disk has {size_text(free)} free")
        FORMATS[suffix].write(file, arrays)
    return list(arrays.values())
