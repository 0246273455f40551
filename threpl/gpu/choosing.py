"""Which device a process computes on. The choice is in the environment, so that workers and subprocesses follow it."""

import functools
import importlib.util
import os
import re
import sys

from threpl import system
from threpl.core.memory import GPU
from threpl.gpu.base import Device, NoDevice

STAND_IN, BEST, NONE = "cpu-as-gpu", "", "none"
_NAME = re.compile(r"(cpu|cuda|mps|xpu)(:\d+)?")


def wanted() -> str:
    """A PyTorch device's name, or one of the three constants."""
    if os.environ.get("THREPL_CPU_AS_GPU", "") not in ("", "0"):
        return STAND_IN
    name = os.environ.get("THREPL_DEVICE", BEST)
    if name not in (BEST, NONE) and not _NAME.fullmatch(name):
        raise NoDevice(f"'{name}' is not a device: give cuda, cuda:1 and so on, mps, cpu or none")
    return name


def problem() -> str | None:
    """Whatever can be found wrong with an explicit choice without importing PyTorch."""
    try:
        gpu_count()
        if wanted() not in (STAND_IN, BEST, NONE):
            _check_installed()
    except NoDevice as error:
        return str(error)
    return None


def _check_installed() -> None:
    if importlib.util.find_spec("torch") is None:
        command = system.command_line([sys.executable, "-m", "pip", "install", "torch"])
        raise NoDevice(f"computing on a GPU needs PyTorch, which is the extra threpl[gpu]. To get it, run: {command}")


@functools.cache
def _device(name: str) -> Device:
    if name == STAND_IN:
        return Device()
    if name == NONE:
        raise NoDevice("the GPU is hidden by --device none")
    _check_installed()
    from importlib.metadata import version

    if name == BEST and version("torch").endswith("+cpu"):  # importing it would take seconds
        raise NoDevice("this build of PyTorch cannot use a GPU: get one that can from pytorch.org")
    from threpl.gpu.pytorch.engine import Engine

    return Engine(name)


def open_device() -> Device:
    """From now on, it holds the Cuda types."""
    device = _device(wanted())
    GPU.backend = device.backend
    return device


def gpu_count() -> int:
    """How many GPUs a script is told of. One does the work."""
    count = os.environ.get("THREPL_GPU_COUNT") or "1"
    if not count.isdecimal() or int(count) < 1:
        raise NoDevice(f"THREPL_GPU_COUNT is '{count}', but must be a whole number from 1 up")
    return int(count)
