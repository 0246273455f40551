-- Looking inside values for completion and help, without ever running the user's code.

local classes = require 'torch.classes'
local locals = require 'trepl.locals'
local tools = require 'trepl.tools'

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
      for name in next, rawget(meta, '__deferred') or {} do
         deferred[name] = current
      end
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
lookup.field = field

--- The value at a path of keys, which starts at a variable: of `frame`, if given, or else of the prompt.
function lookup.resolve(path, frame)
   local cell = locals.cell(path[1], frame)
   local value
   if cell then
      value = cell.get()
   else
      value = field(_G, path[1])
   end
   for i = 2, #path do
      if value == nil then return nil end
      value = field(value, path[i])
   end
   return value
end

--- The same for what is being typed, which may start at a package or a tool that has not been used yet.
function lookup.prospect(path)
   if not locals.cell(path[1]) then
      tools.offer(path[1])
      tools.load(path[1])
   end
   return lookup.resolve(path)
end

--- Every name in a value, as lines of "name kind". `more` has further ones, with their kinds.
function lookup.namesIn(owner, more)
   local lines, seen = {}, {}
   local function add(name, kind)
      if type(name) == 'string' and not seen[name] and name:find('^[%a_][%w_]*$') then
         seen[name], lines[#lines + 1] = true, name .. ' ' .. kind
      end
   end
   for name, kind in pairs(more or {}) do
      add(name, kind)
   end
   local chain, deferred = holders(owner)
   for _, holder in ipairs(chain) do
      for name, value in next, holder do
         add(name, type(value))
      end
   end
   for name in pairs(deferred) do
      add(name, 'table')
   end
   return table.concat(lines, '\n')
end

--- Every name that may follow a path. An empty path means the variables.
function lookup.names(path)
   if path[1] then return lookup.namesIn(lookup.prospect(path)) end
   local more = {}
   for _, names in ipairs { locals.all(), tools.MODULES, tools.PACKAGES } do
      for name in pairs(names) do
         more[name] = 'variable'
      end
   end
   return lookup.namesIn(_G, more)
end

--- Where a Lua function is defined, as `debug.getinfo` has it, with `isUsers`. For a class or an object, that is
--- its constructor, or else its first method.
function lookup.definition(value)
   if type(value) == 'function' then
      local info = debug.getinfo(value, 'S')
      info.isUsers = info.source:sub(1, 9) ~= '=[threpl]'
      return info.what ~= 'C' and info or nil
   end
   local class, first = getmetatable(value), nil
   class = type(value) == 'table' and (rawget(value, '__typename') and value or type(class) == 'table' and class)
   for name, method in pairs(class or {}) do
      local info = type(method) == 'function' and lookup.definition(method)
      if info and not (info.source:find('/torch/classes%.lua$') or info.source:find('/nn/support/')) then
         if name == '__init' then return info end
         if not first or info.linedefined < first.linedefined then first = info end
      end
   end
   return first
end

function lookup.searchPath() return tostring(rawget(package, 'path')) .. ';' .. tostring(rawget(package, 'cpath')) end

return lookup
