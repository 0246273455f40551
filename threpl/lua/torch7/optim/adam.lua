-- Adam: running means of the gradient and of its square, corrected for their start at zero.

local common = require 'optim.common'
local optim = require 'optim'

--- One Adam step.
function optim.adam(opfunc, x, config, state)
   config, state = common.arguments('adam', opfunc, x, config, state)
   local beta1, beta2 = config.beta1 or 0.9, config.beta2 or 0.999
   local step = (state.t or 0) + 1
   local rate = common.annealedRate(config, step - 1) * math.sqrt(1 - beta2 ^ step) / (1 - beta1 ^ step)

   local value, gradient = common.evaluate('adam', opfunc, x, config.weightDecay)
   local mean = common.trackMean(common.buffer(state, 'm', gradient), beta1, gradient)
   local squares = common.trackSquare(common.buffer(state, 'v', gradient), beta2, gradient)
   x:addcdiv(-rate, mean, common.buffer(state, 'denom', gradient):sqrt(squares):add(config.epsilon or 1e-8))
   state.t = step
   return x, { value }
end
