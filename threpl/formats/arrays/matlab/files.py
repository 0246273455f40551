"""Telling the versions apart, and writing."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from threpl.formats.arrays import hdf5_files
from threpl.formats.arrays.matlab import in_hdf5
from threpl.formats.arrays.matlab.values import Value
from threpl.formats.t7.values import FormatError

HEAD = 516  # how many bytes tell the version
# Version 4 has no signature: a type, two sizes, a flag, and the length of the name that follows.
_VERSION_4 = re.compile(rb"(?:..\0\0.{8}[\0\1]\0{3}(.)\0{3}|\0\0...{8}\0{3}[\0\1]\0{3}(.))([A-Za-z]\w*\0)", re.DOTALL)


def version(head: bytes) -> float | None:
    if (found := _VERSION_4.match(head)) and ord(found[1] or found[2]) == len(found[3]):
        return 4
    if not head.startswith(b"MATLAB") and (head[124:128] not in (b"\0\1IM", b"\1\0MI") or 0 in head[:4]):
        return None
    return 7.3 if head[512:HEAD] == hdf5_files.SIGNATURE else 5


@contextlib.contextmanager
def variables(path: str, names: Sequence[str] = ()) -> Iterator[dict[str, Value]]:
    """Those of the names that the file has, or else all. Their numbers can be read until this ends."""
    with open(path, "rb") as file:
        found = version(head := file.read(HEAD))
        if found == 7.3:
            with hdf5_files.opened(path) as top:
                yield in_hdf5.variables(top, names)
        elif found:
            from threpl.formats.arrays.matlab import classic

            yield classic.variables(file, names, found == 4)
        elif head.startswith(b"# Created by Octave"):
            raise FormatError("it is in Octave's text format: save it there with -v7")
        else:
            raise FormatError("it is not a MATLAB file")


def write(file: Any, contents: Mapping[str, Any], compresses: bool = False) -> None:
    from scipy.io import savemat

    if large := [name for name, value in contents.items() if getattr(value, "nbytes", 0) >= 2**31]:
        raise ValueError(f"a .mat file holds arrays of up to 2 GB, so use .h5 for {large[0]}")
    savemat(file, contents, long_field_names=True, do_compression=compresses, oned_as="column")
