-- torch.Timer()
-- A stopwatch, which starts at once.

local userdata = require 'threpl.userdata'
local machine = require('threpl.call').service('machine')

local Timer

local function stateOf(timer)
   if getmetatable(timer) ~= Timer then error('expected a torch.Timer: a method is called with a colon') end
   return userdata.peers[timer]
end

local function now()
   local real, user, sys = machine.clocks()
   return { real = real, user = user, sys = sys }
end

Timer = torch.newmetatable(
   'torch.Timer',
   nil,
   function() return userdata.new(Timer, { started = now(), banked = {} }) end
)

--- The seconds so far, as a table of `real`, `user` and `sys`.
function Timer:time()
   local state, elapsed = stateOf(self), now()
   for clock, reading in pairs(elapsed) do
      elapsed[clock] = (state.banked[clock] or 0) + (state.started and math.max(reading - state.started[clock], 0) or 0)
   end
   return elapsed
end

--- Pauses the timer.
function Timer:stop()
   local state = stateOf(self)
   state.banked, state.started = self:time(), nil
   return self
end

--- Lets a stopped timer run on.
function Timer:resume()
   local state = stateOf(self)
   state.started = state.started or now()
   return self
end

--- Goes back to zero.
function Timer:reset()
   local state = stateOf(self)
   state.banked, state.started = {}, state.started and now()
   return self
end

function Timer:__tostring__()
   return string.format('torch.Timer [status: %s]', stateOf(self).started and 'running' or 'stopped')
end
