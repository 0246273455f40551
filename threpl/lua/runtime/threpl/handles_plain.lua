-- Tensor and storage handles on Lua 5.1: userdata that stand for numbered objects in Python.

local followed = require 'threpl.followed'
local host = require 'threpl.host'
local memory = require 'threpl.memory'
local userdata = require 'threpl.userdata'
local types = require 'threpl.types'

local handles = {}

local peers = userdata.peers
local BATCH = 512
local dead = {}

function memory.sweep()
   local numbers = dead
   dead = {}
   for first = 1, #numbers, BATCH do
      host.release(unpack(numbers, first, math.min(first + BATCH - 1, #numbers)))
   end
end

-- Finalizers also run while the state closes, when Python must not be called.
local function drop(handle)
   dead[#dead + 1], peers[handle] = peers[handle], nil
end

local function maker(classes)
   for _, class in ipairs(classes) do
      class.__gc = drop
   end
   return function(number)
      if #dead >= BATCH then memory.sweep() end
      return userdata.new(classes[number % (#classes + 1)], number)
   end
end

handles.tensor, handles.storage = maker(types.Tensor), maker(types.Storage)

function handles.rebind(x, number)
   drop(x)
   peers[x] = number
   debug.setmetatable(x, types.Tensor[number % (#types.all + 1)]) -- `set` may move it between two memories
   followed.notice(x)
end

return handles
