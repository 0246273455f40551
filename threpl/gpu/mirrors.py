"""Running a function on copies of its arrays, and handing back whatever it wrote to them."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from threpl.core.dtypes import Array

Function: TypeAlias = Callable[..., Any]


def mirrored(
    function: Function,
    needs_mirror: Callable[[Any], bool],
    take: Callable[[Any], Array],
    give: Callable[[Any, Array], object],
) -> Function:
    """`take(x)` makes the copy of an argument, and `give(x, copy)` writes one back that has changed."""

    @functools.wraps(function)
    def run(*arguments: Any) -> Any:
        originals = {id(x): x for x in arguments if needs_mirror(x)}  # a result may be its own operand
        copies = {key: np.ascontiguousarray(take(x)) for key, x in originals.items()}
        before = {key: copy.tobytes() for key, copy in copies.items()}
        result = function(*[copies.get(id(x), x) for x in arguments])
        for key, copy in copies.items():
            if copy.tobytes() != before[key]:
                give(originals[key], copy)
        return result

    return run
