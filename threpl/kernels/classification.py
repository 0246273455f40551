"""Losses whose targets are class numbers, which count from 1 and may be of any type."""

import numpy as np

from threpl.core.dtypes import Array, Labels
from threpl.core.errors import TensorError, shape_text
from threpl.core.shortcuts import shortcut
from threpl.kernels.operands import positions, rows, same_type

_STRAY = "target {} out of range: classes are numbered from 1 to n_classes, which is {}"


def _mismatch(x: Array, target: Array, wanted: tuple[int, ...]) -> TensorError:
    template = "size mismatch: the target is {}, but an input of {} needs {}"
    if target.ndim > len(wanted):
        template += " (multi-target not supported: give one class number for each sample)"
    return TensorError(template, *map(shape_text, (target.shape, x.shape, wanted)))


def _per_row(x: Array, target: Labels | float) -> tuple[Array, Array]:
    """The scores as a matrix, and a class number for each of its rows."""
    scores, numbers = rows(x), target if isinstance(target, np.ndarray) else np.array([target])
    numbers = numbers[:1] if x.ndim == 1 else numbers  # Torch7 takes the first, for a single sample
    if numbers.shape != scores.shape[:1]:
        raise _mismatch(x, numbers, scores.shape[:1])
    return scores, numbers


def _class_weights(scores: Array, weights: Array, classes: Array) -> Array:
    if weights.size != scores.shape[1]:
        template = "weight tensor should be defined either for all {} classes or no classes, but is {}"
        raise TensorError(template, scores.shape[1], shape_text(weights.shape))
    return same_type(scores, weights, "weight").take(classes)


def _cells(x: Array, target: Labels | float, weights: Array | None, ignored: int) -> tuple[Array, Array | None]:
    """Where each target's score is, counting through `x` in row-major order, and its weight."""
    scores, numbers = _per_row(x, target)
    count = scores.shape[1]
    starts = np.arange(0, scores.size, count)
    if (numbers == ignored).any() if ignored > 0 else numbers.item(numbers.argmin()) < 1:
        wanted = numbers != ignored
        numbers, starts = numbers[wanted], starts[wanted]
    classes = positions(numbers, count, _STRAY)
    return starts + classes, None if weights is None else _class_weights(scores, weights, classes)


def _pixel_cells(x: Array, target: Labels | float, weights: Array | None) -> tuple[Array, Array | None]:
    if x.ndim != 4:
        raise TensorError("only batches of spatial inputs supported (4D tensors), but got {}", shape_text(x.shape))
    numbers, (samples, count, height, width) = np.atleast_1d(target), x.shape
    if numbers.shape != (samples, height, width):
        raise _mismatch(x, numbers, (samples, height, width))
    classes, area = positions(numbers, count, _STRAY).reshape(samples, -1), height * width
    cells = (np.arange(0, samples * count, count)[:, None] + classes) * area + np.arange(area)
    return cells.ravel(), None if weights is None else _class_weights(x, weights, classes.ravel())


@shortcut("memory.layers.nll", 1024)  # samples
def nll(
    x: Array, target: Labels | float, weights: Array | None, average: bool, ignored: int, spatial: bool
) -> tuple[float, float]:
    """The negative log-likelihood, and the sum of the targets' weights."""
    cells, shares = _pixel_cells(x, target, weights) if spatial else _cells(x, target, weights, ignored)
    picked = x.take(cells)
    loss, weight = (np.add.reduce(picked), len(cells)) if shares is None else (picked @ shares, shares.sum())
    return 0 - float(loss / weight if average and weight else loss), float(weight)


@shortcut("memory.layers.nll_backward", 1024)
def nll_backward(
    out: Array, target: Labels | float, weights: Array | None, average: bool, ignored: int, spatial: bool
) -> None:
    cells, shares = _pixel_cells(out, target, weights) if spatial else _cells(out, target, weights, ignored)
    weight = len(cells) if shares is None else shares.sum()
    out.fill(0)
    if weight > 0:
        out.put(cells, (-1 if shares is None else -shares) / (weight if average else 1))


def _violations(
    x: Array, target: Labels | float, weights: Array | None, average: bool, margin: float
) -> tuple[Array, Array | float, tuple[Array, Array]]:
    """How far each rival class is inside the margin, each row's factor, and where the targets are."""
    scores, numbers = _per_row(x, target)
    own = np.arange(len(scores)), positions(numbers, scores.shape[1], _STRAY)
    excess = np.maximum(margin - scores[own][:, None] + scores, 0)
    excess[own] = 0
    factor = 1 / (scores.size if average else scores.shape[1])
    return excess, factor if weights is None else factor * _class_weights(scores, weights, own[1])[:, None], own


def margin(x: Array, target: Labels | float, weights: Array | None, average: bool, width: float, p: int) -> float:
    excess, factor, _ = _violations(x, target, weights, average, width)
    return (excess**p * factor).sum().item()


def margin_backward(
    out: Array, x: Array, target: Labels | float, weights: Array | None, average: bool, width: float, p: int
) -> None:
    excess, factor, own = _violations(x, target, weights, average, width)
    slopes = np.multiply(np.sign(excess) if p == 1 else 2 * excess, factor, rows(out))
    slopes[own] -= slopes.sum(1)


def _label_violations(x: Array, target: Array) -> tuple[Array, tuple[Array, Array]]:
    """For each label, how far each unlabelled class of its sample is inside the margin; and where the labels are."""
    if target.shape != x.shape:
        raise TensorError("size mismatch: the target is {}, but must be {}", *map(shape_text, (target.shape, x.shape)))
    scores, numbers = rows(x), rows(target)
    positions(numbers[numbers != 0], scores.shape[1], _STRAY)
    listed = np.logical_and.accumulate(numbers != 0, 1)  # a 0 ends a sample's list
    own = listed.nonzero()[0], numbers[listed].astype(np.intp) - 1
    rivals = scores.copy()
    rivals[own] = -np.inf
    return np.maximum(1 - scores[own][:, None] + rivals[own[0]], 0), own


def label_margin(x: Array, target: Labels, average: bool) -> float:
    return float(_label_violations(x, target)[0].sum() / (x.size if average else x.shape[-1]))


def label_margin_backward(out: Array, x: Array, target: Labels, average: bool) -> None:
    excess, own = _label_violations(x, target)
    slopes = np.sign(excess) / (x.size if average else x.shape[-1])
    out.fill(0)
    np.add.at(rows(out), own[0], slopes)
    np.subtract.at(rows(out), own, slopes.sum(1))
