-- AdaDelta: steps are scaled by the ratio of recent steps to recent gradients.

local common = require 'optim.common'
local optim = require 'optim'

local buffer = common.buffer

--- One AdaDelta step.
function optim.adadelta(opfunc, x, config, state)
   if not (config or state) then print('no state table, ADADELTA initializing') end
   config, state = common.arguments('adadelta', opfunc, x, config, state)
   local decay, epsilon = config.rho or 0.9, config.eps or 1e-6
   state.evalCounter = state.evalCounter or 0

   local value, gradient = common.evaluate('adadelta', opfunc, x, config.weightDecay)
   local gradientSquares = common.trackSquare(buffer(state, 'paramVariance', gradient), decay, gradient)
   local gradientSize = buffer(state, 'paramStd', gradient):add(gradientSquares, epsilon):sqrt()
   local stepSquares = buffer(state, 'accDelta', gradient)
   local step = buffer(state, 'delta', gradient):add(stepSquares, epsilon):sqrt():cdiv(gradientSize):cmul(gradient)
   x:add(-1, step)
   common.trackSquare(stepSquares, decay, step)
   state.evalCounter = state.evalCounter + 1
   return x, { value }
end
