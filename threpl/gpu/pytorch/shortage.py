"""Running out of device memory. Dead tensors hold some until Lua collects them, so that is tried first."""

import functools
import gc
import re
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import torch

from threpl.core.errors import TensorError

F = TypeVar("F", bound=Callable[..., Any])


class _Collectors(threading.local):
    """Only its own thread may enter a session's Lua."""

    collect: Callable[[], object] = staticmethod(lambda: None)


collectors = _Collectors()


def is_shortage(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or bool(re.search("out of memory|can't allocate", str(error)))


def _report(error: RuntimeError) -> TensorError:
    wanted = re.search(r"[Tt]ried to allocate (\d[\d.]* \w+)", str(error))
    return TensorError("out of memory: the device has no room for {}", wanted[1] if wanted else "this operation")


def after_collecting(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """The second attempt. Call it outside the first one's handler, whose traceback holds that one's temporaries."""
    collectors.collect()
    gc.collect()
    try:
        return function(*arguments, **options)
    except RuntimeError as error:
        if not is_shortage(error):
            raise
        report = _report(error)
    raise report


def retrying(function: F) -> F:
    """For a function that allocates all that it needs before it writes anything."""

    @functools.wraps(function)
    def run(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except RuntimeError as error:
            if not is_shortage(error):
                raise
        return after_collecting(function, *arguments, **options)

    return cast(F, run)
