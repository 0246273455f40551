-- The library of Torch's Lua, which is LuaJIT built with its Lua 5.2 extensions. `bridge/dialect` has its syntax.
--
-- Wrappers end in a tail call where they can, so that an error names the script's line.

local host = require 'threpl.host'
local rawtype = require('threpl.call').handles.rawtype or type

local classOf, rawget = debug.getmetatable, rawget

--- What `#` is translated to. `what` describes an operand that cannot be evaluated again.
local function length(value, what)
   local kind = rawtype(value)
   if kind == 'string' then return #value end
   local class = classOf(value)
   local method = class and rawget(class, '__len')
   if method and kind ~= 'cdata' then return method(value, value) end
   if method or kind == 'table' then return #value end
   if what then
      error(('attempt to get length of ' .. (what == '' and 'a %s value' or what .. ' (a %s value)')):format(kind))
   end
end

-- Plain fields, since a script may give `string` any metatable, or have strings look in a copy of it.
_G.string.__threpl_length = length -- luacheck: ignore 142
_G.string.__threpl_strict_length = function(value) return length(value, '') end -- luacheck: ignore 142

function _G.rawlen(value)
   if rawtype(value) == 'table' or rawtype(value) == 'string' then return #value end
   error("bad argument #1 to 'rawlen' (table expected, got " .. type(value) .. ')')
end

local pairs, ipairs, getn = pairs, ipairs, table.getn

function _G.pairs(value)
   local class = classOf(value)
   local method = class and rawget(class, '__pairs')
   if method and rawtype(value) ~= 'cdata' then return method(value) end
   return pairs(value)
end

function _G.ipairs(value)
   local class = classOf(value)
   local method = class and rawget(class, '__ipairs')
   if method and rawtype(value) ~= 'cdata' then return method(value) end
   return ipairs(value)
end

function _G.table.getn(list) -- luacheck: ignore 122
   return (rawtype(list) == 'table' and length or getn)(list)
end

local remove = table.remove

function _G.table.remove(list, ...) -- luacheck: ignore 122
   local class = classOf(list)
   if not (class and rawtype(list) == 'table' and rawget(class, '__len')) then return remove(list, ...) end
   local count = length(list)
   local place = ... or count
   if place < 1 or place > count then return end
   local value = rawget(list, place)
   for i = place, count - 1 do
      rawset(list, i, rawget(list, i + 1))
   end
   rawset(list, count, nil)
   return value
end

-- Penlight is there to walk users' tables, so it speaks their dialect.
local usersBuiltins = setmetatable({ pairs = _G.pairs, ipairs = _G.ipairs }, { __index = host.private })

function host.adapters.pl(source)
   return require('threpl.call').service('bridge.dialect').honour_len(source, true), usersBuiltins
end

local find, match = _G.string.find, _G.string.match

local function isPastTheEnd(text, start)
   return rawtype(start) == 'number' and rawtype(text) == 'string' and start > #text + 1
end

function _G.string.find(text, pattern, start, isPlain) -- luacheck: ignore 122
   if start and isPastTheEnd(text, start) then return nil end
   return find(text, pattern, start, isPlain)
end

function _G.string.match(text, pattern, start) -- luacheck: ignore 122
   if start and isPastTheEnd(text, start) then return nil end
   return match(text, pattern, start)
end

_G.package.searchers = package.loaders -- luacheck: ignore 142
_G.table.pack = table.pack or function(...) return { n = select('#', ...), ... } end -- luacheck: ignore 142 143

local setClass, running = debug.setmetatable, coroutine.running

function _G.debug.setmetatable(value, class) -- luacheck: ignore 122
   setClass(value, class)
   return value
end

function _G.debug.getuservalue(value) -- luacheck: ignore 122
   return rawtype(value) == 'userdata' and debug.getfenv(value) or nil
end

function _G.debug.setuservalue(value, environment) -- luacheck: ignore 122
   if rawtype(value) ~= 'userdata' then error("bad argument #1 to 'setuservalue' (userdata expected)") end
   return debug.setfenv(value, environment)
end

local mainThread = require('threpl.quirks').mainThread or coroutine.create(length)
host.mainThread = mainThread

function _G.coroutine.running() -- luacheck: ignore 122
   local thread = running()
   return thread or mainThread, thread == nil
end

local plainModule = module

function _G.module(name, ...)
   local function declare(...) -- `module` sets the environment of its caller, which is this
      plainModule(...)
      return true
   end
   setfenv(declare, {})(name, ...)
   setfenv(2, getfenv(declare))
   return getfenv(declare)
end
