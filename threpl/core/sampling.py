"""Distributions. Each gives `count` draws, using the stream exactly as Torch7 does."""

import numpy as np

from threpl.core.dtypes import Array, DType, Operand
from threpl.core.errors import TensorError, rank_of, shape_text
from threpl.core.generator import Generator
from threpl.core.memory import HOST

# How many values `x:random()` can give, where that is fewer than the stream's 2^32.
_SPANS = {"Byte": 2**8, "Char": 2**7, "Short": 2**15, "Int": 2**31, "Float": 2**24 + 1}


def bits(generator: Generator, count: int) -> Array:
    return generator.outputs(count)


def bits_for_type(generator: Generator, count: int, dtype: DType) -> Array:
    return generator.outputs(count) % _SPANS.get(dtype.within(HOST).name, 2**32)


def integers(generator: Generator, count: int, low: int, high: int) -> Array:
    if high < low:
        raise TensorError("upper bound must be larger than lower bound, but they are {} and {}", high, low)
    return generator.outputs(count) % min(high - low + 1, 2**32) + low


def integers_from_one(generator: Generator, count: int, high: int) -> Array:
    if high < 1:
        raise TensorError("upper bound must be strictly positive, but is {}", high)
    return integers(generator, count, 1, high)


def _stretch(values: Array, scale: float, shift: float) -> Array:
    if scale != 1:
        values *= scale
    if shift != 0:
        values += shift
    return values


def uniform(generator: Generator, count: int, low: float = 0, high: float = 1) -> Array:
    return _stretch(generator.uniforms(count), high - low, low)


def normal(generator: Generator, count: int, mean: float = 0, deviation: float = 1) -> Array:
    if not deviation > 0:
        raise TensorError("standard deviation must be strictly positive, but is {:g}", deviation)
    return _stretch(generator.normals(count), deviation, mean)


def log_normal(generator: Generator, count: int, mean: float, deviation: float) -> Array:
    return np.exp(normal(generator, count, mean, deviation))


def exponential(generator: Generator, count: int, rate: float) -> Array:
    return np.divide(-1.0, rate) * np.log(1 - generator.uniforms(count))


def cauchy(generator: Generator, count: int, median: float, scale: float) -> Array:
    return _stretch(np.tan(np.pi * (generator.uniforms(count) - 0.5)), scale, median)


def geometric(generator: Generator, count: int, p: float) -> Array:
    if not 0 < p < 1:
        raise TensorError("p must be > 0 and < 1, but is {:g}", p)
    return np.trunc(np.log(1 - generator.uniforms(count)) / np.log(p)) + 1


def bernoulli(generator: Generator, count: int, p: Operand) -> Array:
    if not np.all((p >= 0) & (p <= 1)):
        raise TensorError("p must be >= 0 and <= 1")
    return (generator.uniforms(count) <= p).view(np.uint8)


def permutation(generator: Generator, n: int) -> Array:
    """The order that results from swapping each place i in turn with a random place j >= i.

    No swap is carried out. Step i takes whatever the previous swap aimed at j left there (or j, if
    there was none), and what a step leaves is what the last swap aimed at its own place left. Those
    chains are followed by doubling.
    """
    if n < 1:
        raise TensorError("n must be strictly positive, but is {}", n)
    steps = np.arange(n)
    aims = steps.copy()
    aims[:-1] += generator.outputs(n - 1) % (n - steps[:-1])
    order = aims.argsort(kind="stable")
    same_aim = aims[order[1:]] == aims[order[:-1]]
    previous = np.full(n, -1)
    previous[order[1:][same_aim]] = order[:-1][same_aim]
    left_by = steps.copy()
    moved = aims != steps
    left_by[aims[moved]] = steps[moved]
    while not np.array_equal(further := left_by[left_by], left_by):
        left_by = further
    return np.where(previous >= 0, left_by[previous], aims)


def _first_reaching(cumulative: Array, draws: Array) -> Array:
    """For each draw of each row, the first place where that row is at least the draw."""
    if cumulative.size * draws.shape[1] <= 1 << 16 or draws.shape[1] <= 4:
        return (cumulative[:, None, :] < draws[:, :, None]).sum(2)
    return np.array([row.searchsorted(own) for row, own in zip(cumulative, draws)])


def multinomial(generator: Generator, weights: Array, samples: int, replace: bool) -> Array:
    if rank_of(weights.shape) not in (1, 2):
        raise TensorError("the weights must be a vector or a matrix, but are {}", shape_text(weights.shape))
    rows = weights.reshape(-1, weights.shape[-1])
    if samples < 1:
        raise TensorError("cannot sample n_sample < 0 samples: n_sample is {}", samples)
    if not replace and samples > rows.shape[1]:
        template = "cannot sample n_sample > prob_dist:size(1) samples without replacement: {} of {}"
        raise TensorError(template, samples, rows.shape[1])
    cumulative = np.add.accumulate(rows, 1, np.float64)
    if not (cumulative[:, -1] > 0).all():
        raise TensorError("invalid multinomial distribution (sum of probabilities <= 0)")
    cumulative /= cumulative[:, -1:].copy()
    draws = generator.uniforms(len(rows) * samples).reshape(-1, samples)
    cumulative[:, -1] = 1
    if replace or samples == 1:
        chosen = _first_reaching(cumulative, draws)
    else:
        chosen = np.empty(draws.shape, np.int64)
        places = np.arange(rows.shape[1])
        for sample in range(samples):
            pick = chosen[:, sample : sample + 1] = _first_reaching(cumulative, draws[:, sample : sample + 1])
            below = np.where(pick > 0, np.take_along_axis(cumulative, pick - 1, 1), 0)
            mass = np.take_along_axis(cumulative, pick, 1) - below
            cumulative = (cumulative - mass * (places >= pick)) / (1 - mass)
            cumulative[:, -1] = 1
    return chosen.reshape((*weights.shape[:-1], samples))


def alias_tables(probabilities: Array) -> tuple[Array, Array]:
    """Walker's alias method: for each outcome, its stand-in and the chance of keeping it.

    Each pairing depends on the one before, so this is a loop.
    """
    if rank_of(probabilities.shape) != 1:
        raise TensorError("the probabilities must be a vector, but are {}", shape_text(probabilities.shape))
    keep = probabilities * len(probabilities)
    aliases = np.full(len(keep), -1, np.int64)
    scarce, ample = np.flatnonzero(keep < 1).tolist(), np.flatnonzero(keep >= 1).tolist()
    while scarce and ample:
        small, large = scarce.pop(), ample[-1]
        aliases[small] = large
        keep[large] = float(keep[large]) - (1 - float(keep[small]))
        if keep[large] < 1:
            scarce.append(ample.pop())
    if not keep.min() >= 0:
        raise TensorError("q_min is less than 0: the probabilities must not be negative")
    keep /= max(keep.max(), 1)
    keep[aliases < 0] = 1
    return np.maximum(aliases, 0), keep


def alias_draws(generator: Generator, count: int, aliases: Array, keep: Array) -> Array:
    if not keep.size or keep.ndim != 1 or aliases.shape != keep.shape:
        template = "the alias tables must be vectors of one size, but are {} and {}"
        raise TensorError(template, shape_text(aliases.shape), shape_text(keep.shape))
    draws = generator.uniforms(2 * count)
    outcomes = (draws[0::2] * len(keep)).astype(np.int64)
    return np.where(draws[1::2] <= keep[outcomes], outcomes, aliases[outcomes])
