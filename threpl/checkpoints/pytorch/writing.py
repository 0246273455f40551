"""`--convert model.t7 model.py`."""

import contextlib
import json
import os
from functools import partial
from pathlib import Path

from threpl import system
from threpl.checkpoints import progress, sources
from threpl.checkpoints.pytorch import overwriting
from threpl.checkpoints.pytorch.calls import literal
from threpl.checkpoints.pytorch.overwriting import Writer
from threpl.checkpoints.pytorch.program import Program
from threpl.checkpoints.request import Request
from threpl.checkpoints.wording import counted, listed, short, size_text
from threpl.formats.arrays import safetensors_files
from threpl.formats.atomic import replacing
from threpl.formats.t7.values import FormatError


def _text(contents: str) -> Writer:
    return lambda file: file.write(contents.encode())


def _data_path(target: Path, data: Writer) -> Path:
    """Training scripts leave a JSON file of their own beside a checkpoint, which must not be written over."""
    earlier = target.read_bytes() if target.is_file() else b""
    path = target.with_suffix(".json")
    while path.exists() and os.fsencode(f"with_name({literal(path.name)})") not in earlier:
        if overwriting.holds(path, data):
            break
        path = path.with_suffix(".data.json")
    return path


def _verifying(request: Request) -> list[str]:
    """The commands that compare the port with the model. A caffemodel has to become a Lua model first."""
    model, commands = request.source, []
    if sources.is_caffe(model):
        model = str(Path(request.target).with_suffix(".t7"))
        commands.append(["--convert", request.source, model])
    flags = [("--input", value) for value in request.inputs or ["SIZES"]] + [("-l", name) for name in request.libraries]
    flags += [("--part", request.part)] if request.part else []
    commands.append(["--verify", model, request.target, *(word for pair in flags for word in pair)])
    sizes = "" if request.inputs else ", where SIZES are an input's, such as 2x3x224x224, or a file of inputs"
    lines = (f"  {short(system.command_line(['threpl', *words]), 4000)}" for words in commands)
    return [f"To compare it with Lua{sizes}:", *lines]


def write(program: Program, request: Request) -> list[str]:
    """Gives the report. No file changes before all are complete."""
    source, name, target = request.source, request.target, Path(request.target)
    missing, data = program.translation.report(), program.contents.data
    if missing and not request.keeps_going:
        raise FormatError(
            f"there is no PyTorch rule for {'; '.join(missing)}. "
            "Nothing was written. --keep-going writes the rest, with classes to fill in"
        )
    write_data = _text(json.dumps(data, indent=1, sort_keys=True) + "\n")
    weights_path, data_path = target.with_suffix(".safetensors"), _data_path(target, write_data) if data else None
    text = program.source(
        os.path.basename(source), target.stem, weights_path.name, data_path.name if data_path else None
    )
    files: dict[Path, Writer] = {
        target: _text(text),
        weights_path: partial(safetensors_files.write, arrays=program.arrays),
    }
    if data_path:
        files[data_path] = write_data
    size = sum(array.nbytes for array in program.arrays.values())
    with contextlib.ExitStack() as stack:
        for path in overwriting.to_write(Path(source), files, request.is_forced):
            raw = stack.enter_context(replacing(str(path)))
            with progress.metered(raw, "Writing", size if path == weights_path else 0) as file:
                files[path](file)
            raw.flush()
    models = f", in {listed(list(program.models))}" if any(program.models) else ""
    lines = [f"Wrote {short(name, 1000)}: {counted(program.translation.count, 'layer')}{models}"]
    lines.append(f"Wrote {short(str(weights_path), 1000)}: {counted(len(program.arrays), 'tensor')}, {size_text(size)}")
    if data_path:
        lines.append(f"Wrote {short(str(data_path), 1000)}: {listed(sorted(data)) if type(data) is dict else 'a list'}")
    return [*lines, *program.report(), *_verifying(request)]
