-- Containers that workers can share: `tds.Hash`, `tds.Vec` and `tds.AtomicCounter`.

local serialization = require 'torch.serialization'
local stores = require 'tds.stores'

local tds = {}
local get, put, count = stores.get, stores.put, stores.count
local SHOWN, BATCH = 20, 5000

local function define(name, methods, create)
   local class = stores.class(name)
   class.__version, class.__factory = 0, function() return stores.new(name) end
   tds[name] = setmetatable({}, {
      __index = class,
      __newindex = class,
      __call = function(_, ...) return create(stores.new(name), ...) end,
   })
   function class.__index(_, key)
      return methods[key] or error(string.format('a tds.%s has no method or position <%s>', name, tostring(key)))
   end
   return class
end

local function isList(values)
   for key in pairs(values) do
      if type(key) ~= 'number' then return false end
   end
   return true
end

local function nested(value)
   return type(value) ~= 'table' and value or value and (isList(value) and tds.Vec or tds.Hash)(value)
end

local function fill(container, values)
   for key, value in pairs(values) do
      container[nested(key)] = nested(value)
   end
   return container
end

--- A heading, and each value beside its label, in line with it.
local function listing(container, labels, values)
   local lines, width = { string.format('%s[%d]{', torch.type(container), #container) }, 0
   for _, label in ipairs(labels) do
      width = math.max(width, #label)
   end
   for i, label in ipairs(labels) do
      local text = _G.tostring(values[i]):gsub('\n([^\n])', '\n' .. string.rep(' ', width + 3) .. '%1')
      lines[i + 1] = label .. string.rep(' ', width - #label) .. ' : ' .. text
   end
   return table.concat(lines, '\n') .. (#labels == SHOWN and '\n...\n}' or '\n}')
end

--- tds.Hash([table]): A map between numbers, strings, booleans, tensors and tds containers.
local Hash = define('Hash', {}, function(self, ...)
   if select('#', ...) > 0 and type((...)) ~= 'table' then error('lua table or nothing expected') end
   return fill(self, ... or {})
end)
Hash.__len, Hash.__pairs = count, stores.pairs

function Hash:__index(key)
   if type(key) == 'nil' then error('hash index is nil') end
   return get(self, key)
end

function Hash:__newindex(key, value)
   if type(key) == 'nil' or key ~= key then error('hash index is ' .. (key and 'NaN' or 'nil')) end
   put(self, stores.checked(key), stores.checked(value))
end

function Hash:__tostring()
   local labels, values = {}, {}
   for key, value in stores.pairs(self) do
      labels[#labels + 1], values[#labels + 1] = type(key) == 'userdata' and torch.type(key) or tostring(key), value
      if #labels == SHOWN then break end
   end
   return listing(self, labels, values)
end

function Hash:__write(file)
   local items = {}
   for key, value in stores.pairs(self) do
      items[#items + 1], items[#items + 2] = key, value
   end
   file:writeLong(#items / 2)
   serialization.writeAll(file, items, #items)
end

--- Calls `visit(values, first, count)` on each batch of the objects that follow.
local function readBatches(file, total, visit)
   for first = 1, total, BATCH do
      local size = math.min(BATCH, total - first + 1)
      visit(serialization.readAll(file, size), first, size)
   end
end

function Hash:__read(file)
   readBatches(file, 2 * file:readLong(), function(items, _, size)
      for i = 1, size, 2 do
         self[items[i]] = items[i + 1]
      end
   end)
end
torch.metatype('tds_hash', { __factory = Hash.__factory }) -- its name in the oldest files

local vec = {}

--- tds.Vec([table]) or tds.Vec(...): A list of what a tds.Hash can hold, which may have nil in it.
local Vec = define('Vec', vec, function(self, ...)
   local values = select('#', ...) == 1 and type((...)) == 'table' and ... or { ... }
   if not isList(values) then error('lua table with number keys expected') end
   return fill(self, values)
end)
local methodOf = Vec.__index

local function position(key)
   if type(key) == 'number' and key >= 1 and key < 2 ^ 53 then return math.floor(key) end
   error('positive number expected as key, got ' .. tostring(key))
end

function Vec:__index(key)
   if type(key) == 'number' then return get(self, position(key)) end
   return methodOf(self, key)
end

function Vec:__newindex(key, value) put(self, position(key), stores.checked(value)) end

local function step(self, i)
   if i < count(self) then return i + 1, get(self, i + 1) end
end

function Vec:__ipairs()
   local i = 0
   return function()
      i = i + 1
      return step(self, i - 1)
   end
end
Vec.__len, Vec.__pairs = count, Vec.__ipairs

--- vec:insert([position], value): Adds a value, by default at the end.
function vec:insert(...)
   local given, at, value = select('#', ...), ...
   if given == 1 then
      at, value = count(self) + 1, at
   elseif given ~= 2 then
      error('[key] value expected')
   end
   stores.checked(value)
   for i = count(self), position(at), -1 do
      put(self, i + 1, get(self, i))
   end
   put(self, position(at), value)
end

--- vec:remove([position]): Takes out a value, by default the last.
function vec:remove(at)
   local size = count(self)
   if position(at or size) > size then return end
   for i = position(at or size), size - 1 do
      put(self, i, get(self, i + 1))
   end
   stores.resize(self, size - 1)
end

--- vec:resize(size): Cuts the list, or lengthens it by nils.
function vec:resize(size)
   if type(size) ~= 'number' or size < 0 then error('size must be a positive number') end
   stores.resize(self, math.floor(size))
end

--- vec:concat([separator], [first], [last]): The values as one string.
function vec:concat(separator, first, last)
   local parts = {}
   for i = first or 1, last or count(self) do
      parts[#parts + 1] = _G.tostring(self[i])
   end
   return table.concat(parts, separator)
end

--- vec:concatstorage([separator], [first], [last]): The same as a CharStorage.
function vec:concatstorage(...) return torch.CharStorage():string(self:concat(...)) end

--- vec:sort(comesBefore): Sorts in place. Values that tie keep their order.
function vec:sort(comesBefore)
   if type(comesBefore) ~= 'function' then error('compare function must be a lua function') end
   local values, order = {}, {}
   for i = 1, count(self) do
      values[i], order[i] = get(self, i), i
   end
   table.sort(order, function(i, j)
      local isBefore, isAfter = comesBefore(values[i], values[j]), comesBefore(values[j], values[i])
      if (not isBefore) == not isAfter then return i < j end
      return isBefore
   end)
   for i, from in ipairs(order) do
      put(self, i, values[from])
   end
end

function Vec:__tostring()
   local labels, values = {}, {}
   for i = 1, math.min(count(self), SHOWN) do
      labels[i], values[i] = string.format('%5d', i), get(self, i)
   end
   return listing(self, labels, values)
end

function Vec:__write(file)
   local items = {}
   for i = 1, count(self) do
      items[i] = get(self, i)
   end
   file:writeLong(count(self))
   serialization.writeAll(file, items, count(self))
end

function Vec:__read(file)
   readBatches(file, file:readLong(), function(items, first, size)
      for i = 1, size do
         self[first + i - 1] = items[i]
      end
   end)
end

--- tds.AtomicCounter(): A count with `get`, `set`, and `inc`, which gives the count before.
local Counter = define(
   'AtomicCounter',
   { inc = stores.increase, get = count, set = stores.resize },
   function(self) return self end
)

function Counter:__tostring() return 'tds.AtomicCounter=' .. count(self) end
function Counter:__write(file) file:writeLong(count(self)) end
function Counter:__read(file) stores.resize(self, file:readLong()) end

tds.hash, tds.vec, tds.atomic_counter = tds.Hash, tds.Vec, tds.AtomicCounter

return tds
