-- Nesterov's accelerated gradient, which takes the gradient after the momentum step.

local common = require 'optim.common'
local optim = require 'optim'

--- One Nesterov step.
function optim.nag(opfunc, x, config, state)
   config, state = common.arguments('nag', opfunc, x, config, state)
   local momentum = config.momentum or 0.9
   if momentum <= 0 then error('optim.nag: Momentum must be positive, got ' .. momentum) end
   local steps = state.evalCounter or 0
   local rate = common.annealedRate(config, steps)
   state.evalCounter = steps

   if state.dfdx then x:add(momentum, state.dfdx) end
   local value, gradient = common.evaluate('nag', opfunc, x, config.weightDecay)
   local direction = common.perParameter(config, state, gradient)
   common.buffer(state, 'dfdx', gradient):mul(momentum):add(-rate, direction)
   x:add(-rate, direction)
   state.evalCounter = steps + 1
   return x, { value }
end
