-- The metatable of the globals: names that load on first use, and the watch that `monitor_G` keeps.

local colors = require 'threpl.colors'

local globals = {}

-- What is offered never enters _G, so any assignment, even of nil, is noticed and ends the offer.
local offered = {}
local builtIn = { who = true, help = true, repl = true, _RESULTS = true, _LAST = true }
local watcher, declared

local COMPLAINTS = { index = 'attempt to read undeclared variable: ', newindex = 'created global variable: ' }

local function notice(name, event)
   local frame = debug.getinfo(3, 'Sl')
   if frame and frame.source:sub(1, 9) ~= '=[threpl]' then watcher(name, event, frame) end
end

local behaviour = { __deferred = offered }

function behaviour.__index(_, name)
   local supply = offered[name]
   if supply then return supply(name) end
   if watcher and not declared[name] then notice(name, 'index') end
   return nil
end

function behaviour.__newindex(_, name, value)
   if watcher and not declared[name] then
      if not offered[name] then notice(name, 'newindex') end
      declared[name] = true
   end
   offered[name] = nil
   rawset(_G, name, value)
end

setmetatable(_G, behaviour)

--- Until a script assigns to one of these globals, reading it gives `supply(name)`.
function globals.offer(names, supply)
   for name in names:gmatch('%S+') do
      if rawget(_G, name) == nil then offered[name] = supply end
   end
end

function globals.isTaken(name) return rawget(_G, name) ~= nil or offered[name] ~= nil end

--- Notes that every global so far belongs to `th`.
function globals.seal()
   for name in pairs(_G) do
      builtIn[name] = true
   end
end

function globals.isBuiltIn(name) return builtIn[name] == true end

local function complaint(name, event, frame)
   local place = colors.yellow .. '[C-module]'
   if frame.currentline > 0 then
      local file = frame.source:match('^@(.*)') or frame.short_src
      place = colors.magenta .. file .. colors.none .. ':' .. colors.green .. frame.currentline
   end
   local subject = colors.blue .. tostring(name) .. colors.none
   return colors.red .. COMPLAINTS[event] .. subject .. ' @ ' .. place .. colors.none
end

function globals.monitor(how)
   declared = {}
   for name in pairs(_G) do
      declared[name] = true
   end
   function watcher(name, event, frame)
      if type(how) == 'function' then return how(name, event) end
      (how and error or print)(complaint(name, event, frame))
   end
   setmetatable(_G, behaviour)
end

return globals
