-- How the userdata that stand for Python objects behave.

local crossing = require 'python.crossing'

local Object, None = crossing.Object, crossing.None
local stdout = io.stdout
local owners = setmetatable({}, { __mode = 'k' }) -- for an attribute, the object that it was read from

local function ask(operation, ...)
   stdout:flush() -- or what Python prints would overtake it
   return crossing.operate(operation, ...)
end

function Object.__index(object, key)
   local value = ask('index', object, key)
   if crossing.peers[value or false] then owners[value] = object end
   return value
end

function Object.__newindex(object, key, value) ask(value == nil and 'clear' or 'assign', object, key, value) end

-- Python's methods are bound already, so the `self` of `object:method()` is dropped.
function Object.__call(f, ...)
   if owners[f] and rawequal(owners[f], (...)) then return ask('call', f, select(2, ...)) end
   return ask('call', f, ...)
end

for event in ('add sub mul div mod pow concat eq lt le'):gmatch('%a+') do
   Object['__' .. event] = function(a, b) return (ask(event, a, b)) end
end
for event in ('unm len tostring'):gmatch('%a+') do
   Object['__' .. event] = function(object) return (ask(event, object)) end
end

--- A function for a `for` loop. The first value is never nil, which would end the loop.
local function stepper(iterator)
   local function deliver(more, first, ...)
      if not more then return nil end
      if first == nil then first = None end
      return first, ...
   end
   return function() return deliver(ask('step', iterator)) end
end

function Object.__ipairs(object) return stepper(ask('numbered', object)) end
function Object.__pairs(object) return stepper(ask('entries', object)) end

local function iterate(object) return stepper(ask('iterate', object)) end

return { ask = ask, iterate = iterate }
