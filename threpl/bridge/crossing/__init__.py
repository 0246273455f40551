"""Any value crossing between Lua and users' Python code, for `require 'python'` and for `threpl.Session`.

`packets` carries values, `link` says what each becomes, `proxies` are Lua's objects as Python sees them,
and `operations` is what Lua can do to Python's.
"""
