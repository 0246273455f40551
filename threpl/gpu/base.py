"""What the bridge asks of a device, with the answers of --cpu-as-gpu, where Cuda tensors are NumPy's arrays."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from threpl.core import threads
from threpl.core.dtypes import CUDA_HALF, DType
from threpl.core.errors import TensorError
from threpl.core.generator import Generator
from threpl.core.memory import Backend
from threpl.core.torch7.adaptors import readapted
from threpl.gpu.mirrors import Function, mirrored

_NOMINAL_MEMORY = 2**34  # scripts only report it, or pick the device that has the most


class NoDevice(TensorError):
    def __init__(self, reason: str) -> None:
        super().__init__("{}", reason)


def _is_half(value: object) -> bool:
    return type(value) is np.ndarray and value.dtype == np.float16


class Device:
    backend: Backend | None = None

    def __init__(self) -> None:
        #: For each function that was computed on the host for want of a kernel, how often, and the seconds it took.
        self.trips: dict[str, tuple[int, float]] = {}

    def kernel(self, function: Function, types: Collection[DType], name: str) -> Function:
        """What to run in the place of a function on arrays, when those are of Cuda types. A trip gets the `name`."""
        if CUDA_HALF not in types:
            return function
        # NumPy has no BLAS for halves, and would sum them as halves.
        return mirrored(function, _is_half, lambda x: x.astype(np.float32), np.copyto)

    def operation(self, run: Function, types: Collection[DType], name: str) -> Function:
        """The same for a form of the operation table."""
        return readapted(run, lambda function: self.kernel(function, types, name))

    def new_generator(self) -> Any:
        return Generator()

    def on_shortage(self, collect: Callable[[], object]) -> None:
        """Says how this thread frees the memory of dead tensors."""

    def synchronize(self) -> None:
        pass

    def tune_convolutions(self, is_on: bool) -> None:
        """Whether to time the algorithms for each new shape, as `cudnn.benchmark` asks."""

    def memory(self) -> tuple[int, int]:
        """The bytes that are free, and all of them."""
        return _NOMINAL_MEMORY, _NOMINAL_MEMORY

    def properties(self) -> dict[str, object]:
        """By cutorch's names."""
        return {"name": "CPU (threpl --cpu-as-gpu)", "major": 5, "minor": 0, "multiProcessorCount": threads.count()}

    def software(self) -> str:
        return f"NumPy {np.__version__}"
