-- AdaGrad: each parameter's rate falls with the sum of its squared gradients.

local common = require 'optim.common'
local optim = require 'optim'

--- One AdaGrad step.
function optim.adagrad(opfunc, x, config, state)
   if not (config or state) then print('no state table, ADAGRAD initializing') end
   config, state = common.arguments('adagrad', opfunc, x, config, state)
   local steps = state.evalCounter or 0
   local rate = common.annealedRate(config, steps)
   state.evalCounter = steps

   local value, gradient = common.evaluate('adagrad', opfunc, x, config.weightDecay)
   local squares = common.buffer(state, 'paramVariance', gradient):addcmul(gradient, gradient)
   x:addcdiv(-rate, gradient, common.buffer(state, 'paramStd', gradient):sqrt(squares):add(1e-10))
   state.evalCounter = steps + 1
   return x, { value }
end
