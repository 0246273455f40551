"""PyTorch's random stream, with the methods of the core's Generator."""

from typing import Any

import numpy as np
import torch

from threpl.core.errors import TensorError
from threpl.core.generator import Generator
from threpl.gpu.pytorch.arrays import DeviceArray


class DeviceGenerator:
    def __init__(self, device: Any) -> None:
        self._device = device
        self.stream = torch.Generator(device)

    @property
    def initial_seed(self) -> int:
        return self.stream.initial_seed()

    def manual_seed(self, seed: int) -> None:
        self.stream.manual_seed(seed)

    def get_state(self) -> bytes:
        return self.stream.get_state().numpy().tobytes()

    def set_state(self, state: bytes) -> None:
        if len(state) != len(self.get_state()):
            raise TensorError("the state is of another kind of generator")
        try:
            self.stream.set_state(torch.from_numpy(np.frombuffer(state, np.uint8).copy()))
        except RuntimeError as error:
            raise TensorError("{}", error) from None

    def blank(self, count: int) -> Any:
        return torch.empty(count, dtype=torch.float32, device=self._device)

    def outputs(self, count: int) -> DeviceArray:
        return DeviceArray(torch.randint(2**32, (count,), generator=self.stream, device=self._device))

    def uniforms(self, count: int) -> DeviceArray:
        return DeviceArray(self.blank(count).uniform_(generator=self.stream))

    def normals(self, count: int) -> DeviceArray:
        return DeviceArray(self.blank(count).normal_(generator=self.stream))

    def for_host(self) -> Generator:
        """A stream for one trip, which this one decides."""
        generator = Generator()
        generator.manual_seed(int(self.outputs(1)))
        return generator
