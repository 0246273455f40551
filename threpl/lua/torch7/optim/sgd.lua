-- Stochastic gradient descent, with momentum and weight decay.

local common = require 'optim.common'
local optim = require 'optim'

local function withMomentum(config, state, gradient, momentum, dampening)
   if state.dfdx then
      state.dfdx:mul(momentum):add(1 - dampening, gradient)
   else
      state.dfdx = gradient:clone() -- the first gradient is not dampened
   end
   return config.nesterov and gradient:add(momentum, state.dfdx) or state.dfdx
end

--- One step of stochastic gradient descent.
function optim.sgd(opfunc, x, config, state)
   config, state = common.arguments('sgd', opfunc, x, config, state)
   local momentum, decay = config.momentum or 0, config.weightDecay or 0
   local dampening = config.dampening or momentum
   if config.nesterov and (momentum <= 0 or dampening ~= 0) then
      error('optim.sgd: Nesterov momentum requires a momentum and zero dampening')
   end
   local steps = state.evalCounter or 0
   local rate = common.annealedRate(config, steps)
   state.evalCounter = steps

   local value, direction = common.evaluate('sgd', opfunc, x, decay)
   if decay == 0 and config.weightDecays then
      direction:add(common.buffer(state, 'decayParameters', direction):copy(config.weightDecays):cmul(x))
   end
   if momentum ~= 0 then direction = withMomentum(config, state, direction, momentum, dampening) end
   x:add(-rate, common.perParameter(config, state, direction))
   state.evalCounter = steps + 1
   return x, { value }
end
