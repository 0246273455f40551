-- Lua's operators as functions, by name and in `optable` by symbol.

local operator = { optable = {} }

local function define(name, symbol, f)
   operator[name], operator.optable[symbol or name] = f, f
end

-- stylua: ignore
for name, symbol in pairs {
   add = '+', sub = '-', mul = '*', div = '/', mod = '%', pow = '^', concat = '..', land = 'and', lor = 'or',
   eq = '==', neq = '~=', lt = '<', le = '<=', gt = '>', ge = '>=',
} do
   define(name, symbol, loadstring('local a, b = ... return a ' .. symbol .. ' b', '=[threpl]/pl/operator.lua'))
end

define('len', '#', function(a) return #a end)
define('unm', nil, function(a) return -a end)
define('lnot', 'not', function(a) return not a end)
define('index', '[]', function(container, key) return container[key] end)
define('call', '()', function(f, ...) return f(...) end)
define('table', '{}', function(...) return { ... } end)
define('match', '~', function(text, pattern) return text:find(pattern) ~= nil end)
define('nop', '', function(...) return ... end)

return operator
