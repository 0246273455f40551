"""`--convert` to the formats that PyTorch itself writes: `.pth` and `.onnx`."""

import contextlib
import io
import logging
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from threpl import extras
from threpl.checkpoints import inputs
from threpl.checkpoints.pytorch import overwriting, running
from threpl.checkpoints.pytorch.program import Program
from threpl.checkpoints.request import Request
from threpl.checkpoints.wording import array_text, counted, short, size_text
from threpl.formats.atomic import replacing

_TOLERANCE = 1e-3  # of the largest output, for two libraries that round differently in float32


def check_needs(request: Request, suffix: str) -> None:
    """Before the model is read, which may take long."""
    if suffix == ".onnx" and not request.inputs:
        raise ValueError("ONNX needs the model's input: add its sizes, as in --input 1x3x224x224, or a file of inputs")
    for library in "torch", *("onnx", "onnxscript", "onnxruntime") * (suffix == ".onnx"):
        extras.need(library)


def _flat(value: Any) -> list[Any]:
    return [x for entry in value for x in _flat(entry)] if isinstance(value, list | tuple) else [value]


def _tensors(value: inputs.Input) -> Any:
    if isinstance(value, list):
        return [_tensors(entry) for entry in value]
    return extras.need("torch").from_numpy(value.astype(np.float32 if value.dtype.kind == "f" else np.int64))


def _names(stem: str, count: int) -> list[str]:
    return [stem] if count == 1 else [f"{stem}_{i}" for i in range(count)]


@contextlib.contextmanager
def _failing_as(what: str) -> Iterator[None]:
    """The libraries log much, and raise errors of many kinds, each a page long."""
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
            warnings.simplefilter("ignore")
            yield
    except MemoryError:
        raise
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        first_line = str(cause).strip().partition("\n")[0]
        raise ValueError(f"{what}: {short(first_line or type(cause).__name__, 300)}") from None
    finally:
        logging.disable(logging.NOTSET)


def _onnx(program: Program, request: Request) -> tuple[bytes, str]:
    """In float32, since ONNX Runtime has few operations for float64."""
    torch, runtime = extras.need("torch"), extras.need("onnxruntime")
    given = _tensors(inputs.read(request.inputs))
    feeds = dict(zip(_names("input", len(_flat(given))), (x.numpy().copy() for x in _flat(given))))
    models = [running.instance(program).float() for _ in range(2)]  # a run may leave a state behind
    with _failing_as("the model cannot run on this --input"), torch.no_grad():
        wanted = [y.numpy() for y in _flat(models.pop()(given))]
    with _failing_as("PyTorch cannot export it"):
        names = {"input_names": list(feeds), "output_names": _names("output", len(wanted))}
        proto = torch.onnx.export(models.pop(), (given,), dynamo=True, verbose=False, **names).model_proto
        for node in proto.graph.node:
            node.ClearField("metadata_props")  # stack traces, with the paths of this machine
        data = proto.SerializeToString()
    with _failing_as("ONNX Runtime cannot run what PyTorch exported"):
        (options := runtime.SessionOptions()).log_severity_level = 4
        session = runtime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
        outputs = session.run(None, {entry.name: feeds[entry.name] for entry in session.get_inputs()})
    if [y.shape for y in outputs] != [y.shape for y in wanted]:
        raise ValueError("ONNX Runtime's outputs have other sizes than PyTorch's. Nothing was written")
    gap = np.max([np.abs(a - b).max(initial=0, where=a != b) for a, b in zip(outputs, wanted)])
    largest = max(np.abs(y).max(initial=0, where=np.isfinite(y)) for y in wanted)
    if not gap <= _TOLERANCE * largest:
        raise ValueError(f"ONNX Runtime's outputs differ from PyTorch's by {gap:.1e}. Nothing was written")
    takes = ", ".join(f"{name}: {array_text(x.dtype.name, x.shape)}" for name, x in feeds.items())
    return data, f"It takes {takes}. ONNX Runtime agrees with PyTorch to {gap:.1e}, on outputs of up to {largest:.3g}"


def _state_dict(program: Program) -> tuple[bytes, str]:
    state = running.instance(program).state_dict()
    extras.need("torch").save(state, file := io.BytesIO())
    return file.getvalue(), f"It holds {counted(len(state), 'tensor')}, for the model that converting to .py writes"


def write(program: Program, request: Request, suffix: str) -> list[str]:
    """Gives the report."""
    if program.default is None:
        raise ValueError(f"it holds several models, so add --part with one of {', '.join(map(short, program.models))}")
    if (missing := program.translation.report()) and not (suffix == ".pth" and request.keeps_going):
        raise ValueError(f"there is no PyTorch rule for {'; '.join(missing)}. Convert it to .py, with --keep-going")
    data, summary = _onnx(program, request) if suffix == ".onnx" else _state_dict(program)
    files = {Path(request.target): lambda file: file.write(data)}
    for path in overwriting.to_write(Path(request.source), files, request.is_forced):
        with replacing(os.fspath(path)) as file:
            file.write(data)
    return [f"Wrote {short(request.target, 1000)}: {size_text(len(data))}", summary, *program.report()]
