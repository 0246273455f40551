-- FISTA with backtracking, for a smooth function plus a penalty that has a proximal step.

local common = require 'optim.common'
local optim = require 'optim'

--- Raises the Lipschitz estimate until a proximal step from y lands under the quadratic bound.
--- Leaves the step in x, and gives the record for the history.
local function backtrack(smooth, shrink, x, params)
   local y, move, L = params.y, params.ply, params.L or 0.1
   local value, gradient = common.evaluate('FistaLS', function(at) return smooth(at, 'dx') end, y)
   for trial = 0, math.huge do
      shrink(move:add(y, -1 / L, gradient), L)
      x:copy(move)
      local reached = smooth(move)
      move:add(-1, y)
      local linear, quadratic = gradient:dot(move), L / 2 * move:dot(move)
      local bound = value + linear + quadratic
      if params.verbose then
         local template = 'nline=%d L=%g fply=%g Q=%g fy=%g Q2=%g Q3=%g'
         print(template:format(trial, L, reached, bound, value, linear, quadratic))
      end
      local accepted = reached <= bound
      if accepted or trial >= (params.maxline or 20) then
         if not accepted then x:copy(params.xkm) end
         return { nline = trial + 1, L = L, Q = bound }
      end
      L = L * (params.Lstep or 1.5)
   end
end

--- Minimises f + g from zero, where pl(x, L) is g's proximal step; gives the solution and a history.
function optim.FistaLS(f, g, pl, xinit, params)
   params = common.arguments('FistaLS', f, xinit, params)
   for _, field in ipairs { 'xkm', 'y', 'ply' } do
      common.buffer(params, field, xinit):resizeAs(xinit):zero()
   end
   local previous, y = params.xkm, params.y
   local history, momentum, total = {}, 1, math.huge
   for iteration = 1, params.maxiter or 50 do
      local record = backtrack(f, pl, xinit, params)
      y:copy(xinit)
      if params.doFistaUpdate then
         local grown = (1 + math.sqrt(1 + 4 * momentum * momentum)) / 2
         y:add((1 - momentum) / grown, previous:add(-1, xinit))
         previous:copy(xinit)
         momentum = grown
      end
      record.Fply = f(y)
      record.Gply = g(y)
      record.F = record.Fply + record.Gply
      history[iteration], params.L = record, record.L
      if params.verbose then
         print(('iter=%d eold=%g enew=%g'):format(iteration - 1, total, record.F))
         record.xk, record.y = xinit:clone(), y:clone()
      end
      if math.abs(record.F - total) <= (params.errthres or 1e-4) then break end
      total = record.F
   end
   xinit:copy(y)
   return y, history
end
