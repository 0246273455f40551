#!/usr/bin/env python3
"""Time workloads.lua and sweep.lua on threpl and, given one, on a real Torch7.

    benchmark.py [--peer PATH/TO/REAL/th] [--th threpl] [GROUP...]

Each figure is the best of several runs. Torch7 gets the better of its default threading and one
thread; threpl runs with its defaults, on the runtime that THREPL_LUA chooses. With a peer, exits 1
when a checksum differs, a group's geometric mean misses its target, or the sweep has a bad row: one
that runs at under half of Torch7's speed and loses over 20 microseconds a call.
"""

from __future__ import annotations

import argparse
import math
import os
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

SCRIPTS = Path(__file__).resolve().parent
SWEEP_TARGETS = {"tiny": 1.5, "middle": 1.4, "large": 2}
TARGETS = {
    "scalar": 10,
    "small": 2,
    "medium": 2,
    "bulk": 2.5,
    "linalg": 1,
    "nn": 2,
    "models": 1.5,
    "data": 1.5,
    "io": 2,
    "pictures": 1,
    "steps": 1.5,
    "fresh": 1,
    **SWEEP_TARGETS,
}
BAD_SPEEDUP, BAD_LOSS = 0.5, 20e-6
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
ROUNDS = 2

Results = dict[str, tuple[float, float]]  # workload -> (best seconds, checksum)


def measure(command: str, group: str, env: dict[str, str], results: Results) -> None:
    script = SCRIPTS / ("sweep.lua" if group in SWEEP_TARGETS else "workloads.lua")
    argv = [*shlex.split(command), str(script), group]
    run = subprocess.run(argv, env=os.environ | env, capture_output=True, text=True, check=False)
    if run.returncode:
        sys.exit(f"{run.stderr[-1500:]}\n{command} failed on group {group}")
    for line in run.stdout.splitlines():
        name, seconds, checksum = line.split()
        results[name] = min(results.get(name, (math.inf, 0.0)), (float(seconds), float(checksum)))


def compare(group: str, ours: Results, peer: Results) -> bool:
    """Print one group side by side. Gives whether it is right, and fast enough."""
    speedups, all_agree, bad_rows = [], True, 0
    for name, (peer_seconds, peer_sum) in peer.items():
        seconds, checksum = ours[name]
        agrees = math.isclose(checksum, peer_sum, rel_tol=1e-3)
        all_agree &= agrees
        speedups.append(peer_seconds / seconds)
        note = "" if agrees else f"  WRONG RESULT {checksum} != {peer_sum}"
        if group in SWEEP_TARGETS and speedups[-1] < BAD_SPEEDUP and seconds - peer_seconds > BAD_LOSS:
            bad_rows += 1
            note += "  BAD ROW"
        print(f"{name:56}{seconds * 1e3:11.4f}{peer_seconds * 1e3:11.4f}{speedups[-1]:9.2f}x{note}")
    mean = geometric_mean(speedups)
    print(f"{group}: {mean:.2f}x (target {TARGETS[group]}, worst {min(speedups):.2f}, {bad_rows} bad rows)")
    return all_agree and not bad_rows and mean >= TARGETS[group]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", default=list(TARGETS))
    parser.add_argument("--peer", help="the real Torch7's th")
    parser.add_argument("--th", default=shlex.join([sys.executable, "-m", "threpl"]))
    args = parser.parse_args()
    print(f"{'workload':56}{'threpl ms':>11}" + f"{'Torch7 ms':>11}{'speed-up':>10}" * bool(args.peer))
    ok = True
    for group in args.groups:
        ours: Results = {}
        peer: Results = {}
        for _ in range(ROUNDS):
            measure(args.th, group, {}, ours)
            for env in ({}, ONE_THREAD) if args.peer else ():
                measure(args.peer, group, env, peer)
        if peer:
            ok &= compare(group, ours, peer)
        else:
            print("\n".join(f"{name:56}{seconds * 1e3:11.4f}" for name, (seconds, _) in ours.items()))
    return 0 if ok else 1


if __name__ == "__main__":
    sys.exit(main())
