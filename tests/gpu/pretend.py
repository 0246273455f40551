"""A pretend GPU, for machines that have none: PyTorch's `cpu:1`, held to a GPU's rules.

It refuses tensors of the host beside its own, and counts what crosses. Like Apple's GPUs, it can refuse doubles.
"""

import re
from collections import Counter

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

NAME = "cpu:1"
_READS = {"item", "__bool__", "__int__", "__float__", "equal", "nonzero"}
_NO_WORK = re.compile("empty|_unsafe_view|_record_function|_local_scalar_dense|promote_types")
_RECURRENT = {"lstm", "gru", "rnn_tanh", "rnn_relu"}  # whose batch sizes stay with the host


def _is_far(tensor):
    return getattr(tensor.untyped_storage(), "is_far", False)


def _tensors(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


class PretendDevice(TorchFunctionMode):
    def __init__(self, has_doubles=True):
        super().__init__()
        self.has_doubles = has_doubles
        self.crossings = Counter()

    def __torch_function__(self, function, _types, arguments=(), options=None):
        options, name = options or {}, getattr(function, "__name__", "")
        given = _tensors(arguments, options)
        far = [tensor for tensor in given if _is_far(tensor)]
        goes_home = name == "to" and "cpu" in [value for value in arguments if isinstance(value, str)]
        if far and name in ("numpy", "tolist", "__array__"):
            raise TypeError(f"{name} on a tensor of the device")
        if far and (goes_home or name in _READS):
            self.crossings["reads"] += 1
        elif far and len(far) < len(given) and name not in (*_RECURRENT, "__set__"):  # as of `data`
            if name != "copy_" or not _is_far(given[0]):
                raise RuntimeError(f"{name}: tensors on two devices")
            self.crossings["uploads"] += 1
        result = function(*arguments, **options)
        if goes_home:
            return result.clone()
        if far or str(options.get("device")) == NAME:
            for tensor in _tensors(result):
                if tensor.dtype is torch.float64 and not self.has_doubles:
                    raise TypeError(f"{name}: this device has no doubles")
                tensor.untyped_storage().is_far = True
        return result


class Launches(TorchDispatchMode):
    """Counts PyTorch's calls, but for those that give a device no work."""

    def __init__(self):
        super().__init__()
        self.calls = Counter()

    def __torch_dispatch__(self, function, _types, arguments=(), options=None):
        name = function.overloadpacket.__name__
        if not (function.is_view or _NO_WORK.search(name)):
            self.calls[name] += 1
        return function(*arguments, **(options or {}))
