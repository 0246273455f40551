"""Graph files, and pictures of them from Graphviz's `dot` program. No text passes through a shell."""

import os
import re
import shutil
import subprocess
import tempfile

from threpl.bridge.services import Refusal
from threpl.formats.atomic import replacing


def is_installed() -> bool:
    return shutil.which("dot") is not None


def temporary_stem() -> str:
    return os.path.join(tempfile.mkdtemp(prefix="threpl-"), "graph")


def write(contents: bytes, path: str) -> None:
    with replacing(path) as file:
        file.write(contents)


def _run(source: bytes, layout: str, output_format: str) -> bytes:
    program = shutil.which("dot")
    if program is None:
        raise Refusal("drawing a graph needs Graphviz's dot program, which is not installed")
    command = [program, f"-K{layout}", f"-T{output_format}"]
    done = subprocess.run(command, input=source, capture_output=True, check=False)
    if done.returncode:
        raise Refusal(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def draw(source: bytes, layout: str, path: str) -> None:
    extension = os.path.splitext(path)[1][1:]
    if not extension:
        raise Refusal(f"cannot tell the format of {path}: give it an extension such as .svg")
    write(_run(source, layout, extension.lower()), path)


def positions(source: bytes, layout: str) -> list[list[float]]:
    """The centre of each node, in the order of their numbers, as fractions of the picture."""
    plain = _run(source, layout, "plain")
    width, height = map(float, plain.split(maxsplit=4)[2:4])
    nodes = sorted((int(n), float(x), float(y)) for n, x, y in re.findall(rb"(?m)^node n(\d+) (\S+) (\S+)", plain))
    return [[x / width, y / height] for _, x, y in nodes]
