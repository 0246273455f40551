"""Random numbers. Every form takes an optional generator."""

from collections.abc import Callable

import numpy as np

from threpl.bridge.signatures import EVERY_TYPE, FLOATING, FUNCTION, NUMERIC, Form, Operation, operation
from threpl.core import sampling
from threpl.core.dtypes import Array
from threpl.core.generator import Generator
from threpl.core.memory import GPU
from threpl.core.shortcuts import Shortcut
from threpl.core.storage import placed, transfer
from threpl.core.tensor import Tensor
from threpl.core.torch7 import pointwise, results, shapes
from threpl.core.torch7.adaptors import adaptor
from threpl.core.torch7.results import draw_into, draw_one, draw_sized, stored

_IN_LUA = ("uniform", "normal", "bernoulli", "integers", "integers_from_one")


def _forms(parameters: str, distribution: Callable[..., Array]) -> tuple[Form, Form]:
    """One number, with parameters in double; or a whole tensor, with `real` ones in its own type."""
    name = distribution.__name__
    one, many = (Shortcut(f"memory.draws.{way}_{name}") if name in _IN_LUA else None for way in ("draw", "fill"))
    return (
        Form(f"gen:Generator, {parameters.replace(':real', ':number')}", draw_one(distribution), (FUNCTION,), one),
        Form(f"x:target, gen:Generator, {parameters}", draw_into(distribution), shortcut=many),
    )


def _distribution(name: str, what: str, parameters: str, draw: Callable[..., Array]) -> Operation:
    return operation(name, f"Draws a number, or fills x, from {what}.", *_forms(parameters, draw), types=FLOATING)


def _state(name: str, summary: str, form: Form) -> Operation:
    return operation(name, summary, form, types=EVERY_TYPE, styles=[FUNCTION])


@adaptor
def _draw_each(distribution: Callable[..., Array]) -> Callable[..., Tensor]:
    def run(x: Tensor, generator: Generator, p: Tensor) -> Tensor:
        chances = placed(pointwise.paired(x, p), p.dtype.within(x.dtype.memory))
        transfer(x.array, distribution(generator, x.count, chances.ravel()).reshape(x.sizes))
        return x

    return run


@adaptor
def _draw_trials(distribution: Callable[..., Array]) -> Callable[..., Tensor]:
    """To Torch7, `p` is the chance of going on, and to cutorch that of stopping."""
    fill = draw_into(distribution)
    return lambda x, generator, p: fill(x, generator, 1 - p if x.dtype.memory is GPU and 0 < p < 1 else p)


def _get_state(generator: Generator, out: Tensor) -> Tensor:
    return results.store(out, np.frombuffer(generator.get_state(), np.uint8).copy())


def _set_state(generator: Generator, state: Tensor) -> Tensor:
    generator.set_state(state.array.tobytes())
    return state


@adaptor
def _alias_draws(distribution: Callable[..., Array]) -> Callable[..., Tensor]:
    fill = draw_into(distribution)
    return lambda out, generator, aliases, keep: fill(out, generator, aliases, keep.array)


@adaptor
def _alias_setup(function: Callable[..., tuple[Array, Array]]) -> Callable[..., tuple[Tensor, ...]]:
    store = stored(function, "rr")
    return lambda probabilities, aliases, keep: store(aliases, keep, probabilities)


@adaptor
def _permuting(permutation: Callable[..., Array]) -> Callable[..., Tensor]:
    def run(out: Tensor, generator: Generator, n: int) -> Tensor:
        if n > 0:
            out = shapes.resize(out, (n,))  # refuses an impossible size before anything is drawn
        return results.store(out, permutation(generator, n) + 1)

    return run


OPERATIONS = [
    _state(
        "manualSeed", "Restarts the random stream from a seed.", Form("gen:Generator, seed:int", Generator.manual_seed)
    ),
    _state(
        "seed", "Restarts the random stream from a fresh seed, and returns it.", Form("gen:Generator", Generator.seed)
    ),
    _state("initialSeed", "The seed that the stream started from.", Form("gen:Generator", lambda g: g.initial_seed)),
    _state("getRNGState", "The state of the stream, as a ByteTensor.", Form("gen:Generator, res:state", _get_state)),
    _state("setRNGState", "Returns the stream to a saved state.", Form("gen:Generator, state:state", _set_state)),
    operation(
        "random",
        "Draws a whole number, or fills x: from low to high, from 1 to high, or over 32 bits.",
        *_forms("low:int, high:int", sampling.integers),
        *_forms("high:int", sampling.integers_from_one),
        Form("gen:Generator", draw_one(sampling.bits), (FUNCTION,), Shortcut("memory.draws.draw_bits")),
        Form("x:target, gen:Generator, _:dtype", draw_into(sampling.bits_for_type)),
    ),
    operation(
        "bernoulli",
        "Draws 1 with probability p, else 0; or fills x so, with one p or a tensor of them.",
        *_forms("p:number=0.5", sampling.bernoulli),
        Form("x:target, gen:Generator, p:chances", _draw_each(sampling.bernoulli)),
    ),
    operation(
        "geometric",
        "Draws a number, or fills x, from the geometric law (1 - p) p^(i - 1). For a Cuda tensor, p (1 - p)^(i - 1).",
        Form("gen:Generator, p:number", draw_one(sampling.geometric), (FUNCTION,)),
        Form("x:target, gen:Generator, p:number", _draw_trials(sampling.geometric)),
        types=NUMERIC,
    ),
    _distribution("uniform", "the uniform law on [low, high)", "low:real=0, high:real=1", sampling.uniform),
    _distribution("normal", "a normal law", "mean:real=0, deviation:real=1", sampling.normal),
    _distribution("logNormal", "the exponential of a normal law", "mean:real=1, deviation:real=2", sampling.log_normal),
    _distribution("cauchy", "a Cauchy law", "median:real=0, scale:real=1", sampling.cauchy),
    _distribution("exponential", "an exponential law", "rate:real", sampling.exponential),
    operation(
        "rand",
        "A tensor of uniform numbers in [0, 1).",
        Form(
            "res:into, gen:Generator, sizes:sizes", draw_sized(sampling.uniform), shortcut=Shortcut("memory.draws.rand")
        ),
        types=FLOATING,
    ),
    operation(
        "randn",
        "A tensor of standard normal numbers.",
        Form(
            "res:into, gen:Generator, sizes:sizes", draw_sized(sampling.normal), shortcut=Shortcut("memory.draws.randn")
        ),
        types=FLOATING,
    ),
    operation(
        "randperm",
        "The numbers from 1 to n in random order.",
        Form(
            "res:into, gen:Generator, n:int",
            _permuting(sampling.permutation),
            shortcut=Shortcut("memory.draws.randperm"),
        ),
    ),
    operation(
        "multinomial",
        "Draws n indices in proportion to a vector of weights, or to each row of a matrix.",
        Form(
            "res:outIndices, gen:Generator, weights:Tensor, n:int, replace:bool=false",
            stored(sampling.multinomial),
            shortcut=Shortcut("memory.draws.multinomial"),
        ),
        types=FLOATING,
    ),
    operation(
        "multinomialAliasSetup_",
        "The two tables behind torch.multinomialAliasSetup.",
        Form("probabilities:Tensor, aliases:intoIndices, keep:into", _alias_setup(sampling.alias_tables)),
        types=FLOATING,
    ),
    operation(
        "multinomialAlias_",
        "Fills res with draws from the two alias tables.",
        Form("res:intoIndices, gen:Generator, aliases:indices, keep:Tensor", _alias_draws(sampling.alias_draws)),
        types=FLOATING,
    ),
]
