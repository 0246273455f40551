"""Telling Jupyter about the kernel."""

import json
import os
import sys

from threpl.extras import MissingExtra, need
from threpl.formats.atomic import replacing

NAME = "itorch"  # what old notebooks ask for

_MODULE = "threpl.notebook"
_CARRIED = ("THREPL_CPU_AS_GPU", "THREPL_DEVICE", "THREPL_GPU_COUNT", "THREPL_LUA")


def specification() -> dict[str, object]:
    return {
        "argv": [sys.executable, "-m", _MODULE, "-f", "{connection_file}"],
        "display_name": "iTorch (threpl)",
        "language": "lua",
        "env": {name: os.environ[name] for name in _CARRIED if os.environ.get(name)},
    }


def _keep_other_kernel(path: str) -> None:
    """The real iTorch may be installed under this name."""
    try:
        with open(path, "rb") as file:
            former = file.read()
    except FileNotFoundError:
        return
    if _MODULE.encode() not in former:
        with replacing(f"{path}.old") as file:
            file.write(former)
        print(f"The former {NAME} kernel is kept in {path}.old")


def install_kernel() -> int:
    """Installs it for this user. Prints what happened, and gives the exit status."""
    try:
        need("ipykernel")
        folder = os.path.join(need("jupyter_core.paths").jupyter_data_dir(), "kernels", NAME)
        path = os.path.join(folder, "kernel.json")
        os.makedirs(folder, exist_ok=True)
        _keep_other_kernel(path)
        with replacing(path) as file:
            file.write(json.dumps(specification(), indent=1).encode() + b"\n")
    except MissingExtra as error:
        print(f"threpl: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"threpl: cannot install the kernel: {error.filename}: {error.strerror}", file=sys.stderr)
        return 1
    print(f"Installed the Jupyter kernel {NAME} in {folder}")
    return 0
