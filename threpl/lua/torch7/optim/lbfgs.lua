-- Limited-memory BFGS.

local common = require 'optim.common'
local optim = require 'optim'

-- The state remembers recent steps in `old_dirs`, and the gradient's change over each in `old_stps`.
-- `inverses` holds 1 / (step . change) for each of them.

local function remember(state, inverses, gradient, capacity)
   local change = state.tmp1:add(gradient, -1, state.g_old)
   local step = state.d:mul(state.t)
   local curvature = change:dot(step)
   if curvature > 1e-10 then
      local function push(list, vector)
         local slot = #list >= capacity and table.remove(list, 1) or vector.new(vector:size())
         list[#list + 1] = slot:copy(vector)
      end
      if #inverses >= capacity then table.remove(inverses, 1) end
      inverses[#inverses + 1] = 1 / curvature
      push(state.old_dirs, step)
      push(state.old_stps, change)
      state.Hdiag = curvature / change:dot(change)
   end
end

--- The two-loop recursion: minus the gradient, times the estimate of the inverse Hessian.
local function aim(state, inverses, gradient)
   local steps, changes, weights = state.old_dirs, state.old_stps, {}
   local direction = state.d:mul(gradient, -1)
   for i = #steps, 1, -1 do
      weights[i] = steps[i]:dot(direction) * inverses[i]
      direction:add(-weights[i], changes[i])
   end
   direction:mul(state.Hdiag)
   for i, step in ipairs(steps) do
      direction:add(weights[i] - changes[i]:dot(direction) * inverses[i], step)
   end
   return direction
end

--- Minimises by L-BFGS.
function optim.lbfgs(opfunc, x, config, state)
   config, state = common.arguments('lbfgs', opfunc, x, config, state)
   local iterations = tonumber(config.maxIter) or 20
   local budget = tonumber(config.maxEval) or iterations * 1.25
   local flatEnough, smallEnough = config.tolFun or 1e-5, config.tolX or 1e-9
   local lineSearch = type(config.lineSearch) == 'function' and config.lineSearch
   local report = common.reporter('lbfgs', config.verbose)
   state.nIter, state.funcEval = state.nIter or 0, state.funcEval or 0

   local value, gradient = common.evaluate('lbfgs', opfunc, x)
   local values, evaluations = { value }, 1
   state.funcEval = state.funcEval + 1
   local work = common.buffer(state, 'tmp1', gradient)
   local function length(vector) return work:abs(vector):sum() end
   if length(gradient) <= flatEnough then
      report('optimality condition below tolFun')
      return x, values
   end

   local inverses = {}
   if state.nIter > 0 and state.t then
      for i, step in ipairs(state.old_dirs) do
         inverses[i] = 1 / state.old_stps[i]:dot(step)
      end
   else
      report('creating recyclable direction/step/history buffers')
      state.old_dirs, state.old_stps, state.Hdiag, state.d, state.t = {}, {}, 1, gradient:clone(), nil
   end

   for iteration = 1, iterations do
      state.nIter = state.nIter + 1
      local step = config.learningRate or 1
      if state.t then
         remember(state, inverses, gradient, config.nCorrection or 100)
      else
         step = step * math.min(1, 1 / length(gradient))
      end
      local direction = aim(state, inverses, gradient)
      common.buffer(state, 'g_old', gradient):copy(gradient)
      state.f_old = value
      local slope = gradient:dot(direction)
      if slope > -smallEnough then break end

      local spent = 0
      if lineSearch then
         value, gradient, x, step, spent =
            lineSearch(opfunc, x, step, direction, value, gradient, slope, config.lineSearchOptions)
      else
         x:add(step, direction)
         -- After the last step the caller may move on to another batch, so its value would be wasted.
         if iteration ~= iterations then
            spent, value, gradient = 1, common.evaluate('lbfgs', opfunc, x)
         end
      end
      if lineSearch or spent > 0 then values[#values + 1] = value end
      state.t, state.funcEval, evaluations = step, state.funcEval + spent, evaluations + spent

      local reason = iteration == iterations and 'reached max number of iterations'
         or evaluations >= budget and 'max nb of function evals'
         or length(gradient) <= flatEnough and 'optimality condition below tolFun'
         or length(direction) * math.abs(step) <= smallEnough and 'step size below tolX'
         or math.abs(value - state.f_old) < smallEnough and 'function value changing less than tolX'
      if reason then
         report(reason)
         break
      end
   end
   return x, values, evaluations
end
