-- Resilient propagation: each parameter has a step size, and only the gradient's sign counts.

local common = require 'optim.common'
local optim = require 'optim'

-- Torch7 makes all of these at once, and would not resume from a state that lacked one.
local MASKS = { 'psign', 'nsign', 'zsign', 'dminmax' }

local function step(x, gradient, config, state)
   for _, name in ipairs(MASKS) do
      state[name] = state[name] or gradient:ne(gradient):zero()
   end
   local previous, work = common.buffer(state, 'delta', gradient), common.buffer(state, 'sign', gradient)
   local sizes = common.buffer(state, 'stepsize', gradient, config.stepsize or 0.1)

   work:cmul(gradient, previous)
   local kept, flipped = work.gt(state.psign, work, 0), work.lt(state.nsign, work, 0)
   work:fill(1):maskedFill(kept, config.etaplus or 1.2):maskedFill(flipped, config.etaminus or 0.5)
   sizes:cmul(work):cmin(config.stepsizemax or 50):cmax(config.stepsizemin or 1e-6)
   previous:copy(gradient:maskedFill(flipped, 0))
   x:addcmul(-1, work:sign(gradient), sizes)
end

--- Rprop steps; config: stepsize, etaplus, etaminus, stepsizemax, stepsizemin, niter.
function optim.rprop(opfunc, x, config, state)
   if not (config or state) then print('no state table RPROP initializing') end
   config, state = common.arguments('rprop', opfunc, x, config, state)
   local values = {}
   for i = 1, config.niter or 1 do
      local value, gradient = common.evaluate('rprop', opfunc, x)
      -- When one table is both config and state, the tensor takes the place of the setting.
      if type(state.stepsize) == 'number' then state.stepsize = gradient:clone():fill(state.stepsize) end
      step(x, gradient, config, state)
      values[i] = value
   end
   return x, values
end
