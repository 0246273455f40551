-- AdaMax: Adam with a decaying maximum in the place of the mean square.

local common = require 'optim.common'
local optim = require 'optim'

--- One AdaMax step.
function optim.adamax(opfunc, x, config, state)
   config, state = common.arguments('adamax', opfunc, x, config, state)
   local beta1, step = config.beta1 or 0.9, (state.t or 0) + 1
   local rate = (config.learningRate or 0.002) / (1 - beta1 ^ step)

   local value, gradient = common.evaluate('adamax', opfunc, x, config.weightDecay)
   local mean = common.trackMean(common.buffer(state, 'm', gradient), beta1, gradient)
   -- The old peak and the new magnitude lie in `max`. `u` keeps a leading dimension of 1, as in Torch7.
   state.max = state.max or gradient.new(2, unpack(gradient:size():totable()))
   local peak, rivals = common.buffer(state, 'u', gradient), state.max
   rivals[1]:copy(peak):mul(config.beta2 or 0.999)
   rivals[2]:copy(gradient):abs():add(config.epsilon or 1e-38)
   peak:resize(1, unpack(gradient:size():totable())):cmax(rivals:narrow(1, 1, 1), rivals:narrow(1, 2, 1))
   x:addcdiv(-rate, mean, peak)
   state.t = step
   return x, { value }
end
