-- A line search for the strong Wolfe conditions: bracket a minimum, then close in on it.

local common = require 'optim.common'
local optim = require 'optim'

-- A point of the line is {t = step, value, gradient, slope}.

local function interpolate(a, b, lowest, highest)
   local points = torch.DoubleTensor { { a.t, a.value, a.slope }, { b.t, b.value, b.slope } }
   return (optim.polyinterp(points, lowest, highest))
end

--- Steps outwards. Gives one point that meets the conditions, or two with such a point between them.
local function bracket(line, origin, point)
   local previous = origin
   while line.trials < line.maxTrials do
      if line.tooHigh(point) or line.trials > 1 and point.value >= previous.value then return previous, point end
      if line.isFlat(point) then return point end
      if point.slope >= 0 then return previous, point end
      local t = interpolate(previous, point, point.t + 0.01 * (point.t - previous.t), point.t * 10)
      previous, point = point, line.probe(t)
   end
   return origin, point
end

local function zoom(line, ends, tolerance)
   local function lower() return ends[2].value < ends[1].value and 2 or 1 end
   local stalled = false
   while line.trials < line.maxTrials do
      local left, right = math.min(ends[1].t, ends[2].t), math.max(ends[1].t, ends[2].t)
      local t, width = interpolate(ends[1], ends[2]), right - left
      -- One trial close to an end is allowed. A second is pushed a tenth of the way in.
      local crowded = math.min(right - t, t - left) / width < 0.1
      if crowded and (stalled or t >= right or t <= left) then
         t, crowded = math.abs(t - right) < math.abs(t - left) and right - 0.1 * width or left + 0.1 * width, false
      end
      stalled = crowded

      local point, low = line.probe(t), lower()
      local high = 3 - low
      if line.tooHigh(point) or point.value >= ends[low].value then
         ends[high] = point
      elseif line.isFlat(point) then
         return point
      else
         if point.slope * (ends[high].t - ends[low].t) >= 0 then ends[high] = ends[low] end
         ends[low] = point
      end
      if math.abs((ends[1].t - ends[2].t) * point.slope) < tolerance then break end
   end
   return ends[lower()]
end

--- Moves x along d from a first step t; gives the value, gradient, x, step and number of evaluations.
function optim.lswolfe(opfunc, x, t, d, f, g, gtd, options)
   options = common.arguments('lswolfe', opfunc, x, options)
   local start = x:clone()
   local line = { trials = -1, maxTrials = options.maxIter or 20 } -- the first step is not a trial
   function line.tooHigh(point) return point.value > f + (options.c1 or 1e-4) * point.t * gtd end
   function line.isFlat(point) return math.abs(point.slope) <= -(options.c2 or 0.9) * gtd end
   function line.probe(step)
      local value, gradient = common.evaluate('lswolfe', opfunc, x:copy(start):add(step, d))
      line.trials = line.trials + 1
      return { t = step, value = value, gradient = gradient:clone(), slope = gradient:dot(d) }
   end

   local first = line.probe(t)
   -- Read after the first probe, which overwrites g if the objective reuses its tensor: Torch7's
   -- path depends on that.
   local origin = { t = 0, value = f, gradient = g:clone(), slope = gtd }
   local found, other = bracket(line, origin, first)
   if other then
      origin.slope = origin.gradient:dot(d)
      found = zoom(line, { found, other }, options.tolX or 1e-9)
   end
   if line.trials == line.maxTrials then
      common.reporter('lswolfe', options.verbose)('reached max number of iterations')
   end
   return found.value, found.gradient, x:copy(start):add(found.t, d), found.t, line.trials + 1
end
