"""`threpl --verify`: running a Lua model and its port on the same input, and finding the first layer that differs.

`lua` and `port` each run one side into a `Trace`, `pairing` matches the two, and `command` prints the verdict.
"""
