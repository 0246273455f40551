"""Translating Torch's Lua, which is LuaJIT with its Lua 5.2 extensions, into the Lua that lupa has.

`lua/runtime/threpl/loader.lua` calls these. No line moves, and the result still runs in Torch7, since a saved
function may.
"""

from threpl.bridge.dialect import length, lua51, statements


def mend_statements(source: bytes) -> bytes:
    return statements.mend(source.decode("latin-1")).encode("latin-1")


def for_lua51(source: bytes) -> tuple[bytes | None, str]:
    """The source, or nil and a complaint that starts with its line."""
    try:
        return lua51.translate(source.decode("latin-1")).encode("latin-1"), ""
    except lua51.Untranslatable as error:
        return None, str(error)


def honour_len(source: bytes, is_brief: bool) -> bytes:
    """For source that compiles."""
    return length.translate(source.decode("latin-1"), is_brief).encode("latin-1")
