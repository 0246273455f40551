"""What lupa does that the bridge must allow for. `lua/runtime/threpl/quirks.lua` is the other half.

Both depend on how lupa handles Lua's stack, which is why `pyproject.toml` bounds its version.
"""

from typing import Annotated, Any, TypeAlias

# lupa ties such a wrapper to the coroutine that passed it, and crashes if the wrapper outlives that. So Python must
# not keep an argument. What comes back from a call into Lua, as from `Values.from_lua`, is tied to the main thread.
LuaTable: TypeAlias = Annotated[Any, "table"]
LuaFunction: TypeAlias = Annotated[Any, "function"]

CHUNK = 2000  # values that fit on Lua's stack at once; even, to keep pairs together


class Opaque:
    """A Python object on its way through Lua, which can only hand it back.

    Each trip gets a new one. When the same object crosses twice, lupa looks for its earlier
    wrapper in a weak table whose slots are reused, and may find another object's.
    """

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value


def is_wrapper(value: object) -> bool:
    """Whether this is a Lua object. lupa's classes for them are private, and differ for each runtime."""
    return type(value).__module__.startswith("lupa.")


def for_lua(lupa: Any) -> dict[bytes, object]:
    """What the other half needs. A float that is wrapped crosses as itself, where the number -0 would become 0."""
    return {b"minus_zero": lupa.as_attrgetter(-0.0), b"past_longs": lupa.as_attrgetter(2.0**63), b"chunk": CHUNK}
