"""Lua's modules inside PyTorch programs: `threpl.LuaModule` and `threpl.load_lua`.

Every module here imports PyTorch, so `threpl` reaches them only when they are asked for.
"""
