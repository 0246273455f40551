"""The two commands. Each prints, and gives the exit status."""

import contextlib
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TextIO

from threpl.checkpoints import layers, outline, sources, targets, tree, weights
from threpl.checkpoints.pytorch.contents import Contents
from threpl.checkpoints.request import Request
from threpl.checkpoints.wording import counted, listed, short
from threpl.extras import MissingExtra
from threpl.formats.layers.gpu import Treatment

_FOR_PYTORCH = (".py", ".pth", ".onnx")


def _print(lines: Iterable[str], file: TextIO) -> None:
    encoding = file.encoding or "utf-8"
    for line in lines:
        file.write(line.encode(encoding, "backslashreplace").decode(encoding) + "\n")
    file.flush()


def _complain(message: str) -> None:
    _print([f"threpl: {short(message, 2000)}"], sys.stderr)


def _attempt(action: Callable[[], Iterable[str]], what: str) -> int:
    """Prints what the action gives, or why it failed."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            _print(action(), sys.stdout)
    except OSError as error:
        _complain(f"cannot {what}: {error.strerror or error}")
    except MemoryError:
        _complain(f"cannot {what}: not enough memory")
    except (ValueError, MissingExtra, UserWarning) as error:
        _complain(f"cannot {what}: {error}")
    else:
        for warning in caught:
            _complain(str(warning.message))
        return 0
    return 1


def _outline(path: str) -> list[str]:
    with sources.opened(path, None) as contents:
        if contents.arrays is None:
            lines = outline.of_objects(contents.root)
        else:
            lines = outline.of_caffe(contents.layers) if contents.layers else outline.of_arrays(contents.arrays)
        return [outline.heading(path, contents.kind, contents.size), *lines]


def inspect(paths: Sequence[str]) -> int:
    status = 0
    for i, path in enumerate(paths):
        if i:
            print()
        status |= _attempt(partial(_outline, path), f"inspect {path}")
    return status


def _weights(contents: sources.Contents) -> weights.Weights:
    if contents.arrays is None:
        return weights.collect(contents.root)
    found = weights.Weights()
    for stored in contents.arrays:
        if stored.read is None:
            found.left[stored.problem].append(stored.name)
            continue
        found.arrays.append((stored.name, array := stored.read()))
        if array.dtype.name != stored.type_name:
            found.changed[f"{stored.type_name} stored as {array.dtype.name}"].append(stored.name)
    return found


def _still_for_gpus(root: object) -> list[str]:
    names = {entry.value.class_name for entry in tree.build(root) if layers.is_layer(entry.value)}
    kept = sorted(name for name in names if name.startswith("cudnn."))
    return [f"Torch7 still needs cudnn to read it, since nn has nothing like {listed(kept)}"] * bool(kept)


def _write(target: str, suffix: str, contents: sources.Contents, found: weights.Weights | None) -> list[str]:
    if found is None:
        targets.write_objects(target, contents.root, contents.size)
        summary, report = "binary .t7", _still_for_gpus(contents.root)
    else:
        arrays = targets.write_weights(target, found, suffix)
        elements = counted(sum(array.size for array in arrays), "element")
        summary, report = f"{elements} in {counted(len(arrays), 'tensor')}", found.report()
    return [f"Wrote {outline.heading(target, summary, os.path.getsize(target))}", *report]


@contextlib.contextmanager
def _naming(target: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, f"cannot write {target}: {error.strerror or error}") from None


@contextlib.contextmanager
def _opened(request: Request, suffix: str) -> Iterator[sources.Contents]:
    """A caffemodel is read as an nn network, unless only its arrays are wanted."""
    with contextlib.ExitStack() as stack:
        treatment = Treatment.PORT if suffix == ".t7" else Treatment.RENAME
        contents = stack.enter_context(sources.opened(request.source, treatment))
        if contents.layers and request.lua and suffix in (".t7", *_FOR_PYTORCH):
            path = stack.enter_context(request.lua.network_of(request.source))
            contents = stack.enter_context(sources.opened(path, treatment))
        if contents.arrays is not None and (request.part is not None or suffix in _FOR_PYTORCH):
            raise ValueError(f"a {contents.kind} file holds arrays, and no model")
        yield contents


def _convert(request: Request, suffix: str) -> list[str]:
    target = request.target
    if is_in_place := os.path.exists(target) and os.path.samefile(request.source, target):
        warnings.simplefilter("error", UserWarning)  # what would be left out would be gone for good
        if request.part is not None or sources.is_caffe(request.source):
            raise ValueError(f"it would be written over, as {target}, with a part of it. Choose another name")
    with _opened(request, suffix) as contents:
        if request.part is not None:
            contents = contents._replace(root=Contents(contents.root).model(request.part))
        is_whole = contents.arrays is None and suffix == ".t7"
        if is_in_place and not is_whole:
            raise ValueError(f"it would be written over, as {target}, with its arrays alone. Choose another name")
        found = None if is_whole else _weights(contents)
    with _naming(target):
        return _write(target, suffix, contents, found)


def _convert_to_pytorch(request: Request, suffix: str) -> list[str]:
    from threpl.checkpoints.pytorch import exporting, writing
    from threpl.checkpoints.pytorch.program import Program

    if suffix != ".py":
        exporting.check_needs(request, suffix)
    with _opened(request, suffix) as contents:
        program = Program(contents.root, request.part, request.lua.source_of if request.lua else lambda _: "")
    with _naming(request.target):
        return writing.write(program, request) if suffix == ".py" else exporting.write(program, request, suffix)


def convert(source: str, target: str, keeps_going: bool = False, **options: Any) -> int:
    """The arguments are those of a `Request`."""
    request, suffix = Request(source, target, keeps_going, **options), os.path.splitext(target)[1].lower()
    if suffix not in (known := (*targets.FORMATS, *_FOR_PYTORCH)):
        _complain(
            f"cannot tell which format {target} should have: end its name with {', '.join(known[:-1])} or {known[-1]}"
        )
        return 2
    action = _convert_to_pytorch if suffix in _FOR_PYTORCH else _convert
    return _attempt(partial(action, request, suffix), f"convert {source}")
