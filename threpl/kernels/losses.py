"""Losses that add up a term for each element, or for each pair of rows.

`f(x, target, divisor, *settings)` gives the sum over the divisor, and `f_backward(out, ...)` its gradient.
"""

import numpy as np

from threpl.core.dtypes import Array, Labels
from threpl.core.elementwise import fresh, sigmoid
from threpl.core.errors import TensorError, shape_text
from threpl.core.generator import Generator
from threpl.core.memory import recalled
from threpl.core.shortcuts import replayed
from threpl.kernels import distances
from threpl.kernels.operands import paired, rows, same_type

EPS = 1e-12


def _total(terms: Array, divisor: float) -> float:
    return (np.add.reduce(terms, None) / divisor).item()


def _gap(x: Array, target: Array, out: Array | None = None) -> Array:
    return np.subtract(x, paired(x, target, "target"), out)


def _labels(x: Array, target: Labels | float) -> Array:
    """1 or -1 for each element of `x`, from one number or a tensor of any type."""
    if isinstance(target, float):
        return np.full_like(x, target)
    return paired(x, target.astype(x.dtype, copy=False), "target")


def weighted(terms: Array, weights: Array | None) -> Array:
    """Multiplies in place by a weight for each element, or for each element of one sample."""
    if weights is not None:
        if weights.size not in (terms.size, terms.size // len(terms)):
            shapes = map(shape_text, (weights.shape, terms.shape))
            raise TensorError("size mismatch: the weights are {}, but the input is {}", *shapes)
        terms *= same_type(terms, weights, "weight").reshape(-1, *terms.shape[1:])
    return terms


def _target(x: Array, target: Array, weights: Array | None) -> Array:
    return target if weights is None else weighted(paired(x, target, "target").copy(), weights)


def squared(x: Array, target: Array, divisor: float, weights: Array | None = None) -> float:
    """`weights` scale the target and not the error, as in Torch7's WeightedMSECriterion."""
    gap = _gap(x, _target(x, target, weights))
    return _total(np.square(gap, gap), divisor)


@replayed
def squared_backward(out: Array, x: Array, target: Array, divisor: float, weights: Array | None = None) -> None:
    np.multiply(_gap(x, _target(x, target, weights), out), 2 / divisor, out)


def absolute(x: Array, target: Array, divisor: float) -> float:
    gap = _gap(x, target)
    return _total(np.abs(gap, gap), divisor)


@replayed
def absolute_backward(out: Array, x: Array, target: Array, divisor: float) -> None:
    np.copysign(1 / divisor, _gap(x, target, out), out)


def smooth_l1(x: Array, target: Array, divisor: float) -> float:
    size = np.abs(_gap(x, target))
    inner = np.minimum(size, 1)
    return _total(inner * (size - 0.5 * inner), divisor)


@replayed
def smooth_l1_backward(out: Array, x: Array, target: Array, divisor: float) -> None:
    np.multiply(_gap(x, target, out).clip(-1, 1, out), 1 / divisor, out)


def check_probabilities(x: Array) -> None:
    for extreme in (x.min().item(), x.max().item()):
        if not 0 <= extreme <= 1:
            raise TensorError("input value should be between 0~1, but got {:g}: is a Sigmoid missing?", extreme)


def binary_entropy(x: Array, target: Array, divisor: float, weights: Array | None = None) -> float:
    target = paired(x, target, "target")
    check_probabilities(x)
    terms = np.log(x + EPS) * target + np.log(1 - x + EPS) * (1 - target)
    return 0 - _total(weighted(terms, weights), divisor)


def binary_entropy_backward(out: Array, x: Array, target: Array, divisor: float, weights: Array | None = None) -> None:
    spread = (1 - x + EPS) * (x + EPS) * divisor
    weighted(np.divide(_gap(x, target, out), spread, out), weights)


def logit_entropy(x: Array, target: Array, divisor: float, weights: Array | None = None) -> float:
    terms = np.maximum(x, 0) - x * paired(x, target, "target") + np.log1p(np.exp(-np.abs(x)))
    return _total(weighted(terms, weights), divisor)


def logit_entropy_backward(out: Array, x: Array, target: Array, divisor: float, weights: Array | None = None) -> None:
    weighted(np.divide(_gap(fresh(sigmoid, x), target, out), divisor, out), weights)


def divergence(x: Array, target: Array, divisor: float) -> float:
    target = paired(x, target, "target")
    return _total(np.where(target > 0, target * (np.log(target) - x), 0), divisor)


def divergence_backward(out: Array, x: Array, target: Array, divisor: float) -> None:
    target = paired(x, target, "target")
    out[...] = np.where(target > 0, target * (-1 / divisor), 0)


def hinge(x: Array, target: Array, divisor: float, margin: float) -> float:
    return _total(np.maximum(margin - x * paired(x, target, "target"), 0), divisor)


def hinge_backward(out: Array, x: Array, target: Array, divisor: float, margin: float) -> None:
    target = paired(x, target, "target")
    out[...] = np.where(x * target < margin, target * (-1 / divisor), 0)


def soft_hinge(x: Array, target: Array, divisor: float) -> float:
    return _total(np.logaddexp(0, -x * paired(x, target, "target")), divisor)


def soft_hinge_backward(out: Array, x: Array, target: Array, divisor: float) -> None:
    target = paired(x, target, "target")
    np.divide(target * (-1 / divisor), 1 + np.exp(x * target), out)


def embedding(x: Array, target: Labels | float, divisor: float, margin: float) -> float:
    labels = _labels(x, target)
    return _total(np.where(labels == -1, 0, x) + np.where(labels == 1, 0, np.maximum(margin - x, 0)), divisor)


def embedding_backward(out: Array, x: Array, target: Labels | float, divisor: float, margin: float) -> None:
    labels = _labels(x, target)
    out[...] = np.where((labels == -1) & (x > margin), 0, labels / divisor)


def _shortfalls(a: Array, b: Array, target: Labels | float, margin: float) -> tuple[Array, Array]:
    labels = _labels(a, target)
    return margin - labels * (a - paired(a, b, "second input")), labels


def ranking(a: Array, b: Array, target: Labels | float, average: bool, margin: float) -> float:
    return _total(np.maximum(_shortfalls(a, b, target, margin)[0], 0), len(a) if average else 1)


def ranking_backward(
    of_a: Array, of_b: Array, a: Array, b: Array, target: Labels | float, average: bool, margin: float
) -> None:
    shortfalls, labels = _shortfalls(a, b, target, margin)
    np.multiply(labels / (len(a) if average else 1), shortfalls >= 0, of_b)
    np.multiply(of_b, -1, of_a)


def _cosine_terms(a: Array, b: Array, target: Labels | float, margin: float) -> tuple[Array, Array]:
    cosines = np.empty_like(a, shape=len(rows(a)))
    distances.cosine(cosines, a, b)
    labels = _labels(cosines, target)
    # Any other label gives the cosine itself, as in Torch7.
    return np.select([labels == 1, labels == -1], [1 - cosines, np.maximum(cosines - margin, 0)], cosines), labels


def cosine_embedding(a: Array, b: Array, target: Labels | float, average: bool, margin: float) -> float:
    terms, _ = _cosine_terms(a, b, target, margin)
    return _total(terms, len(terms) if average else 1)


def cosine_embedding_backward(
    of_a: Array, of_b: Array, a: Array, b: Array, target: Labels | float, average: bool, margin: float
) -> None:
    terms, labels = _cosine_terms(a, b, target, margin)
    slopes = np.where(labels == 1, -1, 1).astype(a.dtype) * (terms > 0)
    distances.cosine_backward(of_a, of_b, slopes / (len(terms) if average else 1), a, b)


def _is_unlike(target: Labels | float) -> bool:
    return _labels(np.empty(1), recalled(target)).item() == -1


def l1_embedding(a: Array, b: Array, target: Labels | float, _average: bool, margin: float) -> float:
    distance = _total(np.abs(a - paired(a, b, "second input")), 1)
    return max(margin - distance, 0) if _is_unlike(target) else distance


def l1_embedding_backward(
    of_a: Array,
    of_b: Array,
    a: Array,
    b: Array,
    target: Labels | float,
    _average: bool,
    margin: float,
    generator: Generator,
) -> None:
    gap = a - paired(a, b, "second input")
    of_a[...] = distances.signs(gap, generator)
    if _is_unlike(target):
        of_a[...] = 0 if np.abs(gap).sum() > margin else -of_a
    np.subtract(0, of_a, of_b)
