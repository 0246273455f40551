#!/usr/bin/env python3
"""Times training steps on a device, in threpl and in PyTorch by turns, and compares their peak memory."""

import argparse
import gc
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import device_workloads
import torch

from threpl.bridge.interpreter import Interpreter

Runner = Callable[[int], None]  # takes so many steps

_WARMING_STEPS = 60  # LuaJIT compiles a function after about so many calls
_ROUNDS, _ROUND_SECONDS = 7, 0.25


def in_threpl(name: str, sizes: tuple[int, ...]) -> tuple[Interpreter, Runner]:
    session = Interpreter()
    session.run(f"workloads = dofile([[{Path(__file__).with_name('device_workloads.lua')}]])")
    session.run(f"torch.manualSeed(1) step = workloads.{name}{sizes} collectgarbage()")
    return session, lambda count: session.run(f"for _ = 1, {count} do step() end cutorch.synchronize()")


def in_pytorch(name: str, sizes: tuple[int, ...], device: str) -> Runner:
    step = getattr(device_workloads, name)(device, *sizes)

    def run(count: int) -> None:
        for _ in range(count):
            step()
        if device != "cpu":
            torch.accelerator.synchronize()

    return run


def _seconds(run: Runner, count: int) -> float:
    start = time.perf_counter()
    run(count)
    return (time.perf_counter() - start) / count


def _peak(run: Runner, others: int) -> float:
    """In MB, over a few steps, less the bytes that `others` hold."""
    torch.accelerator.reset_peak_memory_stats()
    run(3)
    return (torch.accelerator.max_memory_allocated() - others) / 2**20


def compare(name: str, sizes: tuple[int, ...], device: str) -> str:
    in_use = torch.accelerator.memory_allocated if device != "cpu" else lambda: 0
    gc.collect()
    before = in_use()
    session, ours = in_threpl(name, sizes)
    ours(2)
    peaks = [_peak(ours, before)] if device != "cpu" else []
    before = in_use()
    theirs = in_pytorch(name, sizes, device)
    theirs(2)
    peaks += [_peak(theirs, before)] if peaks else []
    step = _seconds(theirs, 2)
    for run in ours, theirs:
        run(min(_WARMING_STEPS, int(2 / step)))
    rounds = [[_seconds(run, max(int(_ROUND_SECONDS / step), 1)) for run in (ours, theirs)] for _ in range(_ROUNDS)]
    mine, other = (1000 * statistics.median(column) for column in zip(*rounds))
    session.close()
    session.disconnect()
    memory = f" {peaks[0]:.0f} | {peaks[1]:.0f} | {peaks[0] / peaks[1]:.2f} |" if peaks else ""
    return f"| {mine:.1f} | {other:.1f} | {mine / other:.2f} |{memory}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--sizes", nargs="+", choices=device_workloads.SIZES, default=["tiny", "full"])
    parser.add_argument("models", nargs="*", default=device_workloads.SIZES["tiny"])
    options = parser.parse_args()
    os.environ["THREPL_DEVICE"] = options.device
    print("| Model | Size | threpl, ms | PyTorch, ms | Ratio | threpl, MB | PyTorch, MB | Ratio |")
    for size in options.sizes:
        for name in options.models:
            print(f"| {name} | {size} {compare(name, device_workloads.SIZES[size][name], options.device)}", flush=True)


if __name__ == "__main__":
    main()
