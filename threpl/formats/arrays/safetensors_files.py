"""`.safetensors` files: the length of a header, that header in JSON, and the elements.

The library checks a file that is to be read. It does not move the elements, since it reports no
progress, cannot be interrupted, wants contiguous copies, and has no bfloat16 for NumPy.
"""

import json
import struct
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from threpl import extras
from threpl.core.dtypes import Array, Sizes
from threpl.core.tensor import MAX_RANK
from threpl.formats.arrays.stored import Stored, read_elements, write_elements
from threpl.formats.t7.values import FormatError

METADATA = "__metadata__"
CODES = {
    "bool": "BOOL",
    **{f"{kind}{bits}": f"{kind[0].upper()}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"F{bits}" for bits in (16, 32, 64)},
}
_TYPES = {code: name for name, code in CODES.items()} | {"BF16": "bfloat16"}
_LENGTH = struct.Struct("<Q")


def _read(file: Any, start: int, type_name: str, sizes: Sizes) -> Array:
    file.seek(start)
    if type_name != "bfloat16":
        return read_elements(file, np.dtype(type_name).newbyteorder("<"), sizes)
    bits = read_elements(file, np.dtype("<u2"), sizes).astype(np.uint32)
    bits <<= 16  # it is the upper half of a float32
    return bits.view(np.float32)


def list_arrays(file: Any) -> list[Stored]:
    library = extras.need("safetensors")
    try:
        with library.safe_open(file.name, framework="np"):
            (length,) = _LENGTH.unpack(file.read(_LENGTH.size))
            header = json.loads(file.read(length))
    except (library.SafetensorError, ValueError, RecursionError) as error:
        raise FormatError(f"the data is truncated or damaged: {str(error)[:200]}") from None
    arrays = [Stored(METADATA, "", (), problem="not an array")] if header.pop(METADATA, None) else []
    for name, about in header.items():
        type_name, sizes = _TYPES.get(about["dtype"]), tuple(about["shape"])
        if len(sizes) > MAX_RANK or np.prod([size or 1 for size in sizes], dtype=float) > 2**53:
            raise FormatError(f"the data is damaged: an array of sizes {str(sizes)[:200]}")
        if type_name is None:
            arrays.append(Stored(name, about["dtype"], sizes, problem="types that NumPy lacks"))
        else:
            start = _LENGTH.size + length + about["data_offsets"][0]
            arrays.append(Stored(name, type_name, sizes, partial(_read, file, start, type_name, sizes)))
    return arrays


def write(file: Any, arrays: Mapping[str, Array]) -> None:
    # Readers map the file, so each array should be aligned. Putting the widest types first sees to that.
    ordered = sorted(arrays.items(), key=lambda pair: -pair[1].itemsize)
    header, end = {}, 0
    for name, array in ordered:
        offsets = [end, end := end + array.nbytes]
        header[name] = {"dtype": CODES[array.dtype.name], "shape": array.shape, "data_offsets": offsets}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    file.write(_LENGTH.pack(len(text)) + text)
    for _, array in ordered:
        write_elements(file, array)
