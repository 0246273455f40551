"""The services of `lua/runtime/`."""
