"""The random stream, for `torch.Generator` and for the shortcuts that draw from it."""

from threpl.bridge.context import Context
from threpl.core.generator import Generator


def default_generator(context: Context) -> Generator:
    return context.generator


def new_generator() -> Generator:
    return Generator()


def exchange(a: Generator, b: Generator) -> None:
    """Each goes on with the other's stream."""
    for generator, state, chosen in (a, b.get_state(), b.chosen), (b, a.get_state(), a.chosen):
        generator.set_state(state)
        generator.chosen = chosen


def generator_addresses(context: Context) -> tuple[int, ...]:
    return tuple(
        [x.ctypes.data for x in (context.generator.block, context.generator.registers, context.generator.source)]
    )


def refill(context: Context) -> None:
    context.generator.refill()


def skip_draws(context: Context, count: int) -> None:
    """Moves a seeded stream on. One that nobody seeded is left alone, since a first draw is slow."""
    if context.generator.chosen:
        context.generator.outputs(count)
