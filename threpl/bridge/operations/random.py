"""Random numbers. Every form takes an optional generator."""

from collections.abc import Callable, Sequence

import numpy as np

from threpl.bridge.signatures import EVERY_TYPE, FLOATING, FUNCTION, NUMERIC, Form, Operation, operation
from threpl.core import sampling
from threpl.core.dtypes import Array, DType
from threpl.core.generator import Generator
from threpl.core.shortcuts import Shortcut
from threpl.core.tensor import Tensor
from threpl.core.torch7 import pointwise, results, shapes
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


def _distribution(
    name: str, what: str, parameters: str, draw: Callable[..., Array], types: Sequence[DType] = FLOATING
) -> Operation:
    return operation(name, f"Draws a number, or fills x, from {what}.", *_forms(parameters, draw), types=types)


def _state(name: str, summary: str, form: Form) -> Operation:
    return operation(name, summary, form, types=EVERY_TYPE, styles=[FUNCTION])


def _bernoulli_each(x: Tensor, generator: Generator, p: Tensor) -> Tensor:
    chances = pointwise.paired(x, p)
    x.array[...] = sampling.bernoulli(generator, x.count, chances.ravel()).reshape(x.sizes)
    return x


def _get_state(generator: Generator, out: Tensor) -> Tensor:
    return results.store(out, np.frombuffer(generator.get_state(), np.uint8).copy())


def _set_state(generator: Generator, state: Tensor) -> Tensor:
    generator.set_state(state.array.tobytes())
    return state


def _alias_draws(out: Tensor, generator: Generator, aliases: Array, keep: Tensor) -> Tensor:
    return draw_into(sampling.alias_draws)(out, generator, aliases, keep.array)


def _alias_setup(probabilities: Tensor, aliases: Tensor, keep: Tensor) -> tuple[Tensor, ...]:
    return stored(sampling.alias_tables, "rr")(aliases, keep, probabilities)


def _permutation(out: Tensor, generator: Generator, n: int) -> Tensor:
    if n > 0:
        out = shapes.resize(out, (n,))  # refuses an impossible size before anything is drawn
    return results.store(out, sampling.permutation(generator, n) + 1)


OPERATIONS = [
    _state(
        "manualSeed", "Restarts the random stream from a seed.", Form("gen:Generator, seed:int", Generator.manual_seed)
    ),
    _state(
        "seed", "Restarts the random stream from a fresh seed, and returns it.", Form("gen:Generator", Generator.seed)
    ),
    _state("initialSeed", "The seed that the stream started from.", Form("gen:Generator", lambda g: g.initial_seed)),
    _state("getRNGState", "The state of the stream, as a ByteTensor.", Form("gen:Generator, res:outByte", _get_state)),
    _state("setRNGState", "Returns the stream to a saved state.", Form("gen:Generator, state:outByte", _set_state)),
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
        Form("x:target, gen:Generator, p:FloatTensor", _bernoulli_each),
        Form("x:target, gen:Generator, p:DoubleTensor", _bernoulli_each),
    ),
    _distribution("geometric", "the geometric law (1 - p) p^(i - 1)", "p:number", sampling.geometric, NUMERIC),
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
        Form("res:into, gen:Generator, n:int", _permutation, shortcut=Shortcut("memory.draws.randperm")),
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
        Form("probabilities:Tensor, aliases:intoIndices, keep:into", _alias_setup),
        types=FLOATING,
    ),
    operation(
        "multinomialAlias_",
        "Fills res with draws from the two alias tables.",
        Form("res:intoIndices, gen:Generator, aliases:indices, keep:Tensor", _alias_draws),
        types=FLOATING,
    ),
]
