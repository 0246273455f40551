"""PyTorch's tensors and Lua's, on either device."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import torch

from threpl.bridge.crossing import arrays
from threpl.bridge.crossing.link import Side
from threpl.core import exchange
from threpl.core.dtypes import BY_NAME, BY_NUMPY, BYTE, HALF, DType
from threpl.core.memory import GPU, HOST
from threpl.core.tensor import Tensor
from threpl.embedding.session import Host, Session, host_of
from threpl.gpu import choosing

_BY_TORCH = {getattr(torch, dtype.numpy.name): dtype for dtype in BY_NUMPY.values()} | {torch.bool: BYTE}


class TorchSide(Side):
    """The conversions of this package: Lua's tensors come as PyTorch's, and its plain tables as lists and dicts."""

    copies_tables = True
    copies_containers = True

    def __init__(self, host: Host) -> None:
        super().__init__(host.link)
        self.host = host

    def from_tensor(self, x: Tensor) -> object:
        return view_of(x)

    def to_tensor(self, value: Any) -> Tensor | None:
        return self.host.to_tensor(value)

    def ask(self, module: str, name: str, *arguments: object) -> list[Any]:
        """Calls a function of `lua/runtime/python/`."""
        return self.request("ask", module, name, *arguments, copies=True)

    def convert(self, module: object, dtype: DType) -> None:
        if dtype.memory is GPU:
            self.host.request("require", "cunn")
        self.ask("runs", "convert", module, f"torch.{dtype}Tensor")

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Keeps other threads off the modules' buffers, and PyTorch's modes off the Cuda tensors that Lua computes."""
        with contextlib.ExitStack() as stack:
            stack.enter_context(self.host.gate.lock)
            stack.enter_context(torch.inference_mode(False))
            stack.enter_context(torch.no_grad())
            if GPU.backend:
                stack.enter_context(torch.autocast(_gpu().type, enabled=False))
            yield


@functools.cache
def own_side() -> TorchSide:
    """A session for the modules that come with none."""
    return TorchSide(host_of(Session()))


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    """Nested lists, tuples and dicts, with `change` applied to whatever else is in them."""
    if isinstance(value, list | tuple):
        return [mapped(change, entry) for entry in value]
    if isinstance(value, dict):
        return {key: mapped(change, entry) for key, entry in value.items()}
    return change(value)


def tensors_in(value: Any) -> list[Any]:
    """In the order in which `mapped` meets them."""
    found: list[Any] = []
    mapped(found.append, value)
    return [leaf for leaf in found if isinstance(leaf, torch.Tensor)]


def with_tensors(value: Any, tensors: Any) -> Any:
    """The same nest, with other values in the places of its tensors."""
    rest = iter(tensors)
    return mapped(lambda leaf: next(rest) if isinstance(leaf, torch.Tensor) else leaf, value)


def cloned(value: Any) -> Any:
    return mapped(lambda leaf: leaf.clone() if isinstance(leaf, torch.Tensor) else leaf, value)


def gradients_of(outputs: Sequence[Any], of_outputs: Sequence[Any], sources: Sequence[Any]) -> list[Any]:
    """By autograd, and as Lua would give them: zeros for a source that nothing flows to."""
    used = [y for y in outputs if y.requires_grad]
    given = [gradient.reshape(y.shape).to(y) for y, gradient in zip(outputs, of_outputs) if y.requires_grad]
    wanted = [x for x in sources if x.requires_grad and used]
    found = iter(wanted and torch.autograd.grad(used, wanted, given, retain_graph=True, materialize_grads=True))
    return [next(found) if x.requires_grad and used else torch.zeros_like(x) for x in sources]


def cells(x: Any) -> Hashable:
    """Equal for tensors that show the same memory in the same way."""
    return x.data_ptr(), x.shape, x.stride(), x.dtype


def view_of(x: Tensor) -> Any:
    return arrays.lent(x) if x.dtype.memory.backend else torch.from_numpy(exchange.to_array(x))


def type_named(name: str | None) -> DType | None:
    """For a name such as `torch.CudaTensor`."""
    return BY_NAME.get((name or "").removeprefix("torch.").removesuffix("Tensor"))


def type_of(x: Any) -> DType:
    """On the host."""
    if x.dtype not in _BY_TORCH:
        raise TypeError(f"Lua has no tensors of {x.dtype}")
    return _BY_TORCH[x.dtype]


def copy_for_lua(value: Any, dtype: DType | None) -> Any:
    """A tensor as Lua's own, which its layers may overwrite, for a module of this type. Integers stay integers."""
    if not isinstance(value, torch.Tensor):
        return value
    if dtype is None or not value.is_floating_point():
        dtype = type_of(value).within(dtype.memory if dtype else HOST if value.is_cpu else GPU)
    x = Tensor.blank(dtype, tuple(value.shape) or (1,))
    view_of(x).copy_(value if dtype.memory.backend else value.to("cpu"))
    return x


def _gpu() -> Any:
    return GPU.backend.device  # type: ignore[union-attr]


def empty_of(dtype: DType) -> Any:
    """PyTorch's tensor of this type and device."""
    return view_of(Tensor.blank(dtype, (1,)))[:0]


def open_gpu(device: Any) -> None:
    """Makes it the device of Cuda tensors."""
    if not GPU.backend:
        if (chosen := choosing.wanted()) in (choosing.STAND_IN, choosing.NONE):
            switch = "THREPL_DEVICE=none" if chosen == choosing.NONE else "THREPL_CPU_AS_GPU"
            raise RuntimeError(f"a Lua module cannot move to {device} while {switch} is set")
        if chosen == choosing.BEST:
            os.environ["THREPL_DEVICE"] = str(device)
        choosing.open_device()
    if _gpu() != device:
        raise RuntimeError(
            f"a Lua module cannot move to {device}, since Lua computes on {_gpu()}, and has one GPU in a process. "
            f"Set THREPL_DEVICE={device} before Lua requires cutorch"
        )


def type_after(change: Callable[[Any], Any], dtype: DType) -> DType:
    """The Lua type that a conversion of PyTorch's, such as `to`, asks of a module of this type."""
    before = empty_of(dtype)
    after = change(before.new_empty(1))
    wanted = _BY_TORCH.get(after.dtype)
    if after.is_cpu and after.is_shared():
        raise RuntimeError("a Lua module cannot move to shared memory: train with DistributedDataParallel")
    if after.device == before.device:
        memory = dtype.memory
    elif after.is_cpu:
        memory = HOST
    else:
        open_gpu(after.device)
        memory = GPU
    if not (wanted and wanted.is_float) or wanted.within(memory) is HALF:
        raise TypeError(f"Lua's layers cannot compute in {after.dtype} on {after.device}")
    return wanted.within(memory)
