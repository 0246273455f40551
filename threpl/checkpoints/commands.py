"""The two commands. Each prints, and gives the exit status."""

import contextlib
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TextIO

from threpl.checkpoints import layers, outline, sources, targets, tree, weights
from threpl.checkpoints.wording import counted, listed, short
from threpl.extras import MissingExtra
from threpl.formats.layers.gpu import Treatment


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
        lines = outline.of_objects(contents.root) if contents.arrays is None else outline.of_arrays(contents.arrays)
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


def _convert(source: str, target: str, suffix: str) -> list[str]:
    if is_in_place := os.path.exists(target) and os.path.samefile(source, target):
        warnings.simplefilter("error", UserWarning)  # what would be left out would be gone for good
    with sources.opened(source, Treatment.PORT if suffix == ".t7" else Treatment.RENAME) as contents:
        is_whole = contents.arrays is None and suffix == ".t7"
        if is_in_place and not is_whole:
            raise ValueError(f"it would be written over, as {target}, with its arrays alone. Choose another name")
        found = None if is_whole else _weights(contents)
    with _naming(target):
        return _write(target, suffix, contents, found)


def _convert_to_pytorch(source: str, target: str, keeps_going: bool, is_forced: bool) -> list[str]:
    from threpl.checkpoints.pytorch import writing

    with sources.opened(source, Treatment.RENAME) as contents:
        if contents.arrays is not None:
            raise ValueError(f"a {contents.kind} file holds arrays, and no model")
    with _naming(target):
        return writing.write(source, contents.root, target, keeps_going, is_forced)


def convert(source: str, target: str, keeps_going: bool = False, is_forced: bool = False) -> int:
    suffix = os.path.splitext(target)[1].lower()
    if suffix == ".py":
        return _attempt(partial(_convert_to_pytorch, source, target, keeps_going, is_forced), f"convert {source}")
    if suffix not in targets.FORMATS:
        _complain(
            f"cannot tell which format {target} should have: end its name with {', '.join(targets.FORMATS)} or .py"
        )
        return 2
    return _attempt(partial(_convert, source, target, suffix), f"convert {source}")
