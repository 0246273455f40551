"""The parts of PyTorch that are not here, and what to do instead."""

from __future__ import annotations

from typing import TYPE_CHECKING

NO_AUTOGRAD = "threpl has no autograd. Hand the tensor to PyTorch with torch.from_dlpack(x), which copies nothing"
NO_GPU = "threpl keeps every tensor on the CPU. Hand the tensor to PyTorch with torch.from_dlpack(x) to use a GPU"
_NO_NN = "threpl has no neural networks in Python. Torch7's nn and optim run in Lua, through threpl.Session"
_NO_TYPE = "threpl's element types are bool, uint8, int8, int16, int32, int64, float16, float32 and float64"

_REASONS = {
    NO_AUTOGRAD: "autograd backward enable_grad grad grad_fn inference_mode no_grad register_hook requires_grad_ "
    "retain_grad set_grad_enabled",
    NO_GPU: "backends cuda mps pin_memory",
    _NO_NN: "nn optim",
    _NO_TYPE: "bfloat16 cdouble cfloat complex complex64 complex128 uint16 uint32 uint64",
}


def attribute_error(owner: str, name: str) -> AttributeError:
    reason = next((f": {reason}" for reason, names in _REASONS.items() if name in names.split()), "")
    return AttributeError(f"{owner} has no attribute {name!r}{reason}")


class _Cuda:
    """Answers the question with which programs choose their device."""

    @staticmethod
    def is_available() -> bool:
        return False

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            raise AttributeError(f"threpl.cuda has no attribute {name!r}: {NO_GPU}")


cuda = _Cuda()
