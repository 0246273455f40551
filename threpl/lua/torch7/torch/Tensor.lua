-- The tensor classes: subscripts, and the methods that involve Lua functions, tables or types.

local call = require 'threpl.call'
local classes = require 'torch.classes'
local operations = require 'torch.operations'
local types = require 'threpl.types'

local exact = require('threpl.quirks').exact
local walk = call.service('walks').walk
local FAILED = -4

local SUBSCRIPTS = { ByteTensor = true, CudaByteTensor = true, CudaTensor = true, LongStorage = true }

operations.define('Tensor', function(key)
   if type(key) == 'table' then return key end
   local name = classes.nameOf(key)
   if name and type(key) == 'userdata' and not SUBSCRIPTS[types.kinds[classes.classOf(key)] or false] then
      if not torch.isTensor(key) then return false end
      -- Torch7 gives nil, which hides the mistake.
      error('a ' .. name .. ' cannot be a subscript: use x:index(dim, indices), or :byte() to make a mask')
   end
   return (name ~= nil or type(key) == 'string') and key
end)

local methods = {}

function methods.__len__(x) return x:size() end

--- x:typeAs(other): x converted to the type of another tensor.
function methods.typeAs(x, other)
   if not torch.isTensor(other) then error('typeAs: expected a tensor, got ' .. torch.type(other)) end
   return x:type(other:type())
end

--- x:real(): x converted to the default tensor type.
methods.real = operations.conversion()

--- `split` and `chunk` may be handed a table to reuse.
for _, name in ipairs { 'split', 'chunk' } do
   local pieces = torch[name]
   methods[name] = function(result, ...)
      if type(result) ~= 'table' then return pieces(result, ...) end
      local made = pieces(...)
      for key in pairs(result) do
         result[key] = nil
      end
      for i, piece in ipairs(made) do
         result[i] = piece
      end
      return result
   end
   torch[name] = methods[name]
end

local function visit(f, ...)
   if type(f) ~= 'function' then error('expected a function, got ' .. torch.type(f)) end
   local step = walk(f, ...)
   if step == true then return (...) end
   local tag, a, b, c = step(nil)
   while a do
      if tag == FAILED then error(a) end
      local value
      if c then
         value = f(a, b, c)
      elseif b then
         value = f(a, b)
      else
         value = f(a)
      end
      if value then
         value = (type(value) == 'number' or type(value) == 'string' or type(value) == 'cdata') and tonumber(value)
            or error('given function should return a number or nil')
      else
         value = nil
      end
      tag, a, b, c = step(exact(value))
   end
   return (...)
end

local walks = {
   --- x:apply(f): Replaces each element by f(element), unless that is nil.
   apply = function(x, f) return visit(f, x) end,
   --- x:map(y, f): Replaces each element by f(element, y's element), unless that is nil.
   map = function(x, y, f) return visit(f, x, y) end,
   --- x:map2(y, z, f): Replaces each element by f(element, y's element, z's element), unless that is nil.
   map2 = function(x, y, z, f) return visit(f, x, y, z) end,
}

for code, class in ipairs(types.Tensor) do
   for name, method in pairs(methods) do
      class[name] = method
   end
   for name, method in pairs(types.all[code].hasArithmetic and walks or {}) do
      class[name] = method
   end
end
for code, record in ipairs(types.all) do
   if record.memory == 'host' then operations.reveal(code) end
end
torch.DoubleTensor.isTensor = torch.isTensor

--- The elements of a tensor or a storage, as Lua tables.
function torch.totable(object)
   if not (torch.isTensor(object) or torch.isStorage(object)) then error('obj must be a Storage or a Tensor') end
   return object:totable()
end

--- Sets the type of torch.Tensor, and of what torch.rand and the like make.
function torch.setdefaulttensortype(name)
   if not types.codes[name or false] then
      error(string.format('<%s> is not a string describing a torch object', tostring(name)))
   end
   torch.Tensor = torch.getconstructortable(name)
   torch.Storage = torch.getconstructortable((name:gsub('Tensor$', 'Storage')))
end

--- The name of the default tensor type.
function torch.getdefaulttensortype() return types.Tensor[operations.defaultCode()].__typename end

torch.setdefaulttensortype('torch.DoubleTensor')
