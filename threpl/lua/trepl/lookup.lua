-- Looking inside values for completion and help, without ever running the user's code.

local classes = require 'torch.classes'
local locals = require 'trepl.locals'

local lookup = {}

local MAX_CHAIN = 50

--- The tables in which a key of `value` may be found, nearest first; and the names not yet loaded.
local function holders(value)
   local chain, deferred = {}, {}
   local current = value
   while current ~= nil and #chain < MAX_CHAIN do
      if type(current) == 'table' then chain[#chain + 1] = current end
      local meta = classes.classOf(current)
      if not meta then break end
      for name in next, rawget(meta, '__deferred') or {} do deferred[name] = current end
      local index = rawget(meta, '__index')
      current = type(index) == 'table' and index or rawget(meta, '__typename') and meta or nil
   end
   return chain, deferred
end

local function field(value, key)
   local chain, deferred = holders(value)
   for _, holder in ipairs(chain) do
      if rawget(holder, key) ~= nil then return rawget(holder, key) end
   end
   if deferred[key] then return deferred[key][key] end -- threpl's own loader
end

--- The value at a path of keys, which starts at a variable.
function lookup.resolve(path)
   local value
   if locals.cells[path[1]] then value = locals.value(path[1]) else value = field(_G, path[1]) end
   for i = 2, #path do
      if value == nil then return nil end
      value = field(value, path[i])
   end
   return value
end

--- Every name that may follow a path, as lines of "name kind". An empty path means the variables.
function lookup.names(path)
   local lines, seen = {}, {}
   local function add(name, kind)
      if type(name) == 'string' and not seen[name] and name:find('^[%a_][%w_]*$') then
         seen[name], lines[#lines + 1] = true, name .. ' ' .. kind
      end
   end
   local owner = _G
   if path[1] then
      owner = lookup.resolve(path)
   else
      for name in pairs(locals.cells) do add(name, type(locals.value(name))) end
   end
   local chain, deferred = holders(owner)
   for _, holder in ipairs(chain) do
      for name, value in next, holder do add(name, type(value)) end
   end
   for name in pairs(deferred) do add(name, 'table') end
   return table.concat(lines, '\n')
end

function lookup.searchPath()
   return tostring(rawget(package, 'path')) .. ';' .. tostring(rawget(package, 'cpath'))
end

return lookup
