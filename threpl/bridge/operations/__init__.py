"""The operation table: every `torch` function and every tensor or storage method, declared once.

The function form, the method form, the usage error and the help all follow from an entry.
`signatures.py` describes the notation.
"""

from threpl.bridge.operations import algebra, arithmetic, random, selection, statistics, storages, tensors

_TENSOR_FAMILIES = (tensors, arithmetic, statistics, selection, algebra, random)

TABLE = {
    "Tensor": {op.name: op for family in _TENSOR_FAMILIES for op in family.OPERATIONS},
    "Storage": {op.name: op for op in storages.OPERATIONS},
}
