-- Calls into `bridge/services/runtime/symbolic.py`, and the userdata that stand for what it returns.

local errors = require 'threpl.errors'
local userdata = require 'threpl.userdata'
local service = require('threpl.call').service('symbolic')
local types = require 'threpl.types'

local crossing = {}

-- The element type of `scalar`, `vector` and `matrix` follows Torch's default type, until it is set.
crossing.config = setmetatable({}, {
   __index = function(_, key)
      if key == 'floatX' then return torch.getdefaulttensortype() == 'torch.FloatTensor' and 'float32' or 'float64' end
   end,
})

-- By the name of the Python class.
crossing.classes = setmetatable({}, {
   __index = function(classes, kind)
      local class = torch.newmetatable('symbolic.' .. kind, nil, nil, nil, nil, {})
      classes[kind], types.kinds[class] = class, 'symbolic.' .. kind
      return class
   end,
})

-- One userdata for each Python object, so that variables can be the keys of a table of updates.
local known = setmetatable({}, { __mode = 'v' })

local function wrap(peer, identity, kind)
   local object = known[identity] or userdata.new(crossing.classes[kind], peer)
   known[identity] = object
   return object
end

function crossing.run(name, ...)
   local frame = errors.userFrame()
   local place = frame and frame.short_src .. ':' .. frame.currentline or '?'
   return service.run(wrap, place, crossing.config.floatX, name, ...)
end

-- How many parameters a Lua function has, and whether it takes more.
function crossing.parameters(f)
   local info = debug.getinfo(f, 'Su')
   if info.what == 'C' then return 0, true end
   if info.nparams then return info.nparams, info.isvararg end
   -- Lua 5.1 does not say, so f is stopped as it is entered, and asked which locals got an argument.
   local probe, count, name = coroutine.create(function(...) f(...) end), 0, nil
   debug.sethook(probe, function()
      if debug.getinfo(2, 'f').func ~= f then return end
      while select(2, debug.getlocal(2, count + 1)) == true do
         count = count + 1
      end
      name = debug.getlocal(2, count + 1)
      error()
   end, 'c')
   local arguments = {}
   for i = 1, 200 do
      arguments[i] = true
   end
   coroutine.resume(probe, unpack(arguments))
   return count, name == 'arg'
end

return crossing
