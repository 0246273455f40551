"""The services of `lua/stand_ins/`."""
