-- Averaged stochastic gradient descent.

local common = require 'optim.common'
local optim = require 'optim'

local DEFAULTS = { eta0 = 1e-4, lambda = 1e-4, alpha = 0.75, t0 = 1e6 }

--- One step of averaged SGD. The average starts at step t0.
function optim.asgd(opfunc, x, config, state)
   config, state = common.arguments('asgd', opfunc, x, config, state)
   for name, default in pairs(DEFAULTS) do
      config[name] = config[name] or default
   end
   local rate, share, step = state.eta_t or config.eta0, state.mu_t or 1, (state.t or 0) + 1

   local value, gradient = common.evaluate('asgd', opfunc, x)
   x:mul(1 - config.lambda * rate):add(-rate, gradient)
   local average, change = common.buffer(state, 'ax', x), common.buffer(state, 'tmp', x)
   if share == 1 then
      average:copy(x)
   else
      average:add(change:add(x, -1, average):mul(share))
   end
   state.t, state.mu_t = step, 1 / math.max(step - config.t0, 1)
   state.eta_t = config.eta0 / (1 + config.lambda * config.eta0 * step) ^ config.alpha
   return x, { value }, average
end
