"""The services of `lua/torch7/`."""
