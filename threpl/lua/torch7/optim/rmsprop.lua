-- RMSProp: the gradient is divided by its running root mean square.

local common = require 'optim.common'
local optim = require 'optim'

--- One RMSProp step.
function optim.rmsprop(opfunc, x, config, state)
   config, state = common.arguments('rmsprop', opfunc, x, config, state)
   local rate = config.learningRate or 1e-2

   local value, gradient = common.evaluate('rmsprop', opfunc, x, config.weightDecay)
   local squares = common.buffer(state, 'm', gradient, config.initialMean)
   common.trackSquare(squares, config.alpha or 0.99, gradient)
   x:addcdiv(-rate, gradient, common.buffer(state, 'tmp', gradient):sqrt(squares):add(config.epsilon or 1e-8))
   return x, { value }
end
