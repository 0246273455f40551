"""`threpl --inspect` and `threpl --convert`. Nothing here starts Lua or runs anything from a file."""
