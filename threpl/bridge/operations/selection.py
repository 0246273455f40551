"""The index, gather and mask families."""

from threpl.bridge.signatures import METHOD, Form, Operation, operation
from threpl.core import indexing
from threpl.core.shortcuts import Shortcut
from threpl.core.torch7 import results
from threpl.core.torch7.results import in_place, masking, stored

_INDEXED = "x:target, dim:dim, indices:indices"
_FEW = 4096  # beyond this many picks, NumPy's loops make up for the trip


def _method(name: str, summary: str, form: Form) -> Operation:
    return operation(name, summary, form, styles=[METHOD])


OPERATIONS = [
    _method(
        "index",
        "A copy of the listed slices along a dimension.",
        Form(
            "res:out, x:Tensor, dim:dim, indices:indices",
            results.stored_directly(indexing.select_slices),
            shortcut=Shortcut("memory.picking.index", _FEW),
        ),
    ),
    _method(
        "indexCopy",
        "Copies the slices of a source into the listed slices of x.",
        Form(f"{_INDEXED}, source:Tensor", in_place(indexing.copy_slices)),
    ),
    _method(
        "indexAdd",
        "Adds the slices of a source to the listed slices of x. Repeated indices accumulate.",
        Form(f"{_INDEXED}, source:Tensor", in_place(indexing.add_slices)),
    ),
    _method(
        "indexFill",
        "Fills the listed slices with a value.",
        Form(f"{_INDEXED}, value:cell", in_place(indexing.fill_slices)),
    ),
    operation(
        "gather",
        "For each entry of indices, the element of x at that index along a dimension.",
        Form(
            "res:out, x:Tensor, dim:dim, indices:indices",
            results.gather,
            shortcut=Shortcut("memory.picking.gather"),
        ),
    ),
    operation(
        "scatter",
        "Writes a source, or one value, to the given indices along a dimension: the reverse of gather.",
        Form(f"{_INDEXED}, source:Tensor", in_place(indexing.scatter), shortcut=Shortcut("memory.picking.scatter")),
        Form(f"{_INDEXED}, value:real", in_place(indexing.scatter), shortcut=Shortcut("memory.picking.scatter")),
    ),
    _method(
        "maskedSelect",
        "A vector of the elements where a mask is 1.",
        Form("res:out, x:Tensor, mask:mask", results.select_masked, shortcut=Shortcut("memory.picking.select_masked")),
    ),
    _method(
        "maskedFill",
        "Sets the elements where a mask is 1 to a value.",
        Form(
            "x:target, mask:mask, value:cell",
            masking(indexing.fill_masked),
            shortcut=Shortcut("memory.picking.fill_masked"),
        ),
    ),
    _method(
        "maskedCopy",
        "Copies a source, in order, to the elements where a mask is 1.",
        Form("x:target, mask:mask, source:Tensor", masking(indexing.copy_masked)),
    ),
    operation(
        "nonzero",
        "A LongTensor with one row of indices for each element that is not 0.",
        Form("res:outIndices, x:Tensor", stored(indexing.nonzero)),
    ),
]
