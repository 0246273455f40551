-- The `python` package: Python's modules, from Lua. Tensors and NumPy's arrays cross without a copy.
--
-- local np = python.import 'numpy'
-- np.median(torch.rand(3, 5), python.kw{axis = 1})

local crossing = require 'python.crossing'
local expect = require 'threpl.expect'
local objects = require 'python.proxies'
local paths = require 'paths'

local ask = objects.ask

local python = {}
rawset(_G, 'python', python)

--- Python's None, for where nil cannot go, such as a table.
python.None = crossing.None

--- A Python module. It may also be a file in the current folder, or beside the calling script.
function python.import(name)
   local caller = paths.thisfile()
   return ask('import', expect.string(name, 1, 'import'), caller and paths.dirname(caller))
end

--- Python's built-in functions and types, such as `sorted`, `open` and `slice`.
python.builtins = ask('import', 'builtins')

--- Makes keyword arguments of a table, as the last argument of a call: `f(x, python.kw{axis = 0})`.
function python.kw(arguments) return ask('keywords', expect.type('table', arguments, 1, 'kw')) end

--- The value of a Python expression. It sees the fields of `variables`, and what `python.exec` defined.
function python.eval(expression, variables) return ask('eval', expect.string(expression, 1, 'eval'), variables) end

--- Runs Python statements, after making variables of the fields of `variables`.
function python.exec(statements, variables) ask('exec', expect.string(statements, 1, 'exec'), variables) end

--- Iterates as Python's `for` does. A tuple gives several values: `for k, v in python.iter(d:items())`.
function python.iter(object) return objects.iterate(object) end

--- The items of a Python iterable, such as a named tuple, as separate values.
function python.unpack(object) return ask('unpack', object) end

--- A Lua table with a copy of a Python mapping or iterable, and of the lists, tuples and dicts in it.
function python.table(object) return ask('table', object) end

--- A tensor of an array-like object. It shares the memory of a PyTorch tensor, and of any other that allows it.
function python.tensor(object) return ask('tensor', object) end

--- A value as Python sees it, with Python's methods: the array of a tensor, the list of a table, a str.
function python.object(value) return ask('object', value) end

--- A Python tuple of a list.
function python.tuple(list) return ask('object', list, 'tuple') end

--- A Python dict of a table, even of an empty one or a list.
function python.dict(entries) return ask('object', entries, 'dict') end

--- A Python float, for where a whole number must not become an int.
function python.float(number) return ask('object', expect.number(number, 1, 'float'), 'float') end

--- Python bytes, for where a string must not become a str.
function python.bytes(text) return ask('object', expect.string(text, 1, 'bytes'), 'bytes') end

return python
