-- Binds Python's operation table as `torch` functions and as methods of the tensor and storage classes.

local call = require 'threpl.call'
local classes = require 'torch.classes'
local host = require 'threpl.host'
local sharing = require 'threpl.sharing'
local types = require 'threpl.types'

--- The bound operations, for the modules that build on them.
local operations = call.operations

local byte, rawtype = string.byte, call.handles.rawtype or type
local codeOfConstructor = {}

--- The code of the default tensor type, which is whatever `torch.Tensor` is.
local function defaultCode() return codeOfConstructor[torch.Tensor] or error('torch.Tensor is not a tensor type') end
operations.defaultCode = defaultCode

--- An operation bound for each element type, on first use.
local function byType(owner, name, style)
   return setmetatable({}, {
      __index = function(bound, code)
         bound[code] = call.operation(owner, name, style, code)
         return bound[code]
      end,
   })
end

local function asFunction(bound)
   return function(...)
      local count = select('#', ...)
      -- As in torch.rand(3, 'torch.FloatTensor').
      local last = count > 0 and select(count, ...)
      local code = rawtype(last) == 'string' and types.codes[last]
      if code then return bound[code](unpack({ ... }, 1, count - 1)) end
      return bound[defaultCode()](...)
   end
end

--- For an operation whose first tensor comes inside a table.
local function takingList(bound)
   return function(first, ...)
      local name = type(first) == 'table' and classes.nameOf(rawget(first, 1))
      return bound[types.codes[name] or defaultCode()](first, ...)
   end
end

for owner, name, uses, codes in host.manifest:gmatch('(%S+) (%S+) (%S+) (%S+)\n') do
   local takesList = uses:find('list')
   if uses:find('function') then
      torch[name] = (takesList and takingList or asFunction)(byType(owner, name, 'function'))
   end
   if uses:find('method,name') or uses:find('metamethod') then
      local method = takesList and takingList(byType(owner, name, 'method'))
         or call.operation(owner, name, 'method', types.DOUBLE)
      operations[owner][name] = method
      for code in codes:gmatch('%d+') do
         types[owner][tonumber(code)][name] = method
      end
   end
end

--- A failing `tonumber` cannot be compiled, so a name is told by its first letter.
local function isName(key) return rawtype(key) == 'string' and ((byte(key) or 0) > 64 or not tonumber(key)) end

--- x:retain(): Keeps x alive for torch.pushudata, though nothing refers to it.
local function retain(x) sharing.countReference(x, 1) end

--- x:free(): Undoes one `retain`. Memory that is still in use is never freed.
local function free(x) sharing.countReference(x, -1) end

--- Makes the classes of a family, for `reveal`. `subscriptOf(key)` gives the subscript that a key means, if any.
function operations.define(family, subscriptOf)
   local get, gets = call.operation(family, '_get', 'method', types.DOUBLE)
   local set, sets = call.operation(family, '_set', 'method', types.DOUBLE)
   -- The way from a handle straight to the shortcuts.
   types[family].getQuickly = function(x, key)
      local shortcut = call.shortcut(gets, x, key)
      if shortcut then return shortcut(x, key) end
   end
   types[family].setterOf = function(x, key, value) return call.shortcut(sets, x, key, value) end
   operations[family].assign = set
   local function index(x, key)
      local subscript = rawtype(key) == 'number' and key or not isName(key) and subscriptOf(key)
      if subscript then return get(x, subscript), true end
      return false
   end
   local function newIndex(x, key, value)
      local subscript = rawtype(key) == 'number' and key or not isName(key) and subscriptOf(key)
      if not subscript then return false end
      set(x, subscript, value)
      return true
   end
   for code, class in ipairs(types[family]) do
      local name, new = 'torch.' .. types.names[code] .. family, call.operation(family, 'new', 'method', code)
      classes.prepare(name, class)
      torch.newmetatable(name, nil, new, nil, function() return (new()) end, {})
      classes.forget(name)
      class.elementSize = function() return types.widths[code] end -- also works without an instance
      class.__index__, class.__newindex__ = index, newIndex
      class.retain, class.free = retain, free
      -- These classes have no parent, so the general search for hooks can be skipped.
      function class.__index(x, key)
         local value, found = class.__index__(x, key)
         if found then return value end
         return class[key]
      end
      for _, hook in ipairs { index, newIndex, class.__index, class.__newindex } do
         types.ownHooks[hook] = true
      end
      if family == 'Tensor' then codeOfConstructor[class.__constructor] = code end
   end
end

local function conversion(typeName)
   return function(x)
      if not torch.isTensor(x) then error('a method is called with a colon, as in x:float()') end
      return x:type(typeName or torch.getdefaulttensortype())
   end
end
operations.conversion = conversion

--- Lets scripts find a type's classes by name, and convert to it.
function operations.reveal(code)
   for _, class in ipairs { types.Tensor[code], types.Storage[code] } do
      classes.register(class.__typename, class)
      torch[types.kinds[class]] = class.__constructor
   end
   local name = types.Tensor[code].__typename
   --- x:byte(), x:char(), x:short(), x:int(), x:long(), x:half(), x:float(), x:double(): x in that type:
   --- x itself if it has it, else a copy.
   local convert = conversion(name)
   types.codes[name] = code
   for _, class in ipairs(types.Tensor) do
      class[types.all[code].method] = convert
   end
end

return operations
