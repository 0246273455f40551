"""Versions 4 to 7, through SciPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import matlab

from threpl.formats.arrays.matlab.values import Cells, Structs, Text, Value, function_handle, numbers, opaque
from threpl.formats.arrays.stored import Stored, damaged, noting_warnings
from threpl.formats.t7.values import FormatError

_SHORT_TEXT = "it is damaged, or its text has a character beyond U+FFFF, such as an emoji, which needs MATLAB's -v7.3"
_ANY_OBJECT = "None"  # SciPy's name for every variable that is an opaque object


def _value(typed: Any, raw: Any, is_all_double: bool) -> Value:
    """`typed` has MATLAB's classes, and `raw` has the imaginary parts."""
    if isinstance(typed, str):  # SciPy's complaint
        return Stored("", "", (), problem=f"damaged data ({typed})")
    if isinstance(typed, matlab.MatlabFunction):
        return function_handle()
    if isinstance(typed, matlab.MatlabOpaque):
        return opaque(typed[0]["s2"].decode(errors="replace"))
    if sparse.issparse(typed):  # which is logical or double, however it is stored
        dtype = typed.dtype if typed.dtype == bool else np.result_type(typed.dtype, np.float64)
        return numbers(dtype, typed.shape, lambda: typed.astype(dtype).toarray())
    if typed.dtype.kind == "U":
        return Text(typed.astype("=U1").view(np.uint32))
    if typed.dtype.kind in "OV":
        pairs = list(zip(typed.ravel("F"), raw.ravel("F")))
        if typed.dtype.kind == "O" and not any(a is None for a, _ in pairs):
            return Cells([_value(a, b, is_all_double) for a, b in pairs])
        fields = typed.dtype.names or ()
        return Structs(typed.shape, [{k: _value(a[k], b[k], is_all_double) for k in fields} for a, b in pairs])
    array = typed.astype(np.result_type(typed.dtype, np.float64), copy=False) if is_all_double else typed
    if raw.dtype.kind == "c":
        array = array.astype(np.result_type(array.dtype, np.complex64))
        array.imag = raw.imag
    return numbers(array.dtype, array.shape, lambda: array)


def _load(file: Any, names: Sequence[str], is_version_4: bool) -> dict[str, Value]:
    options: dict[str, Any] = {"variable_names": names or None, "chars_as_strings": False}
    if not is_version_4:  # SciPy would keep only the low byte of each character
        file.seek(126)
        options["uint16_codec"] = "utf-16-le" if file.read(2) == b"IM" else "utf-16-be"
    # MATLAB stores whole numbers in the smallest type that holds them. `mat_dtype` undoes that, but drops
    # imaginary parts, so a file that has some is read twice.
    with noting_warnings() as caught:
        try:
            raw = typed = matlab.loadmat(file, mat_dtype=True, **options)
        except TypeError as error:
            if "buffer is too small" not in str(error):
                raise
            raise FormatError(_SHORT_TEXT) from None
        has_several_objects = any(f'name "{_ANY_OBJECT}"' in str(warning.message) for warning in caught)
        if any(warning.category is np.exceptions.ComplexWarning for warning in caught):
            raw = matlab.loadmat(file, **options)
    found = {}
    for key, item in typed.items():
        if not key.startswith("__"):
            name = item[0]["s0"].decode(errors="replace") if isinstance(item, matlab.MatlabOpaque) else key
            found[name] = _value(item, raw[key], is_version_4)
    if has_several_objects:  # of which SciPy keeps only the last
        for key, part in matlab.varmats_from_mat(file):
            found |= _load(part, (), is_version_4) if key in ("", _ANY_OBJECT) else {}
    return found


def variables(file: Any, names: Sequence[str], is_version_4: bool) -> dict[str, Value]:
    with damaged():
        found = _load(file, names, is_version_4)
        if missing := set(names) - found.keys():
            found |= {k: v for k, v in _load(file, (), is_version_4).items() if k in missing}
        return found
