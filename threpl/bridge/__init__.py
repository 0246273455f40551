"""Where Lua meets Python: the runtime, the operation table, and values and errors crossing."""
