-- Polack-Ribiere conjugate gradients, with Rasmussen's line search for the Wolfe-Powell conditions.

local common = require 'optim.common'
local optim = require 'optim'

local function isFinite(number) return math.abs(number) < math.huge end

-- The search compares two points of the line, each a {value, slope}: `here`, where x is, and
-- `other`, which lies at the signed distance `gap` from it. Moves are relative to `here`.

local function cubicThrough(here, other, gap)
   local a = 6 * (here.value - other.value) / gap + 3 * (here.slope + other.slope)
   local b = 3 * (other.value - here.value) - gap * (other.slope + 2 * here.slope)
   return a, b, math.sqrt(b * b - a * here.slope * gap * gap)
end

local function retreat(start, here, other, gap, margin)
   local move
   if here.value > start.value then
      move = gap - 0.5 * other.slope * gap * gap / (other.slope * gap + here.value - other.value)
   else
      local a, b, root = cubicThrough(here, other, gap)
      move = (root - b) / a
   end
   if not isFinite(move) then move = gap / 2 end
   return math.max(math.min(move, margin * gap), (1 - margin) * gap)
end

--- `ceiling` is the shortest step known to be too long, if there is one.
local function advance(here, other, gap, step, ceiling, settings)
   local _, b, root = cubicThrough(here, other, gap)
   local move = -here.slope * gap * gap / (b + root)
   local usable = isFinite(move) and move >= 0
   if ceiling then
      if not usable or step + move > ceiling then return (ceiling - step) / 2 end
   elseif not usable or step + move > step * settings.growth then
      return step * (settings.growth - 1)
   end
   if move < -gap * settings.margin then return -gap * settings.margin end
   return ceiling and math.max(move, (ceiling - step) * (1 - settings.margin)) or move
end

--- Gives the accepted point and its step, or nothing. `probe(move)` moves x and evaluates there.
local function search(probe, start, step, budget, settings)
   local here, other, gap, ceiling = probe(step), start, -step, nil
   local allowed = math.min(settings.trials, budget - 1)
   while true do
      local move
      if
         here.value > start.value + step * settings.decrease * start.slope
         or here.slope > -settings.flatness * start.slope
      then
         if allowed <= 0 then return end
         move, ceiling = retreat(start, here, other, gap, settings.margin), step
         gap = gap - move
      elseif here.slope > settings.flatness * start.slope then
         return here, step
      elseif allowed == 0 or allowed < 0 and not isFinite(here.slope + here.value + step) then
         -- A fractional budget never reaches 0, and Torch7 then goes on for as long as the line falls.
         return
      else
         move = advance(here, other, gap, step, ceiling, settings)
         other, gap = here, -move
      end
      here, step, allowed = probe(move), step + move, allowed - 1
   end
end

--- Minimises by conjugate gradients.
function optim.cg(opfunc, x, config, state)
   config, state = common.arguments('cg', opfunc, x, config, state)
   local settings = {
      decrease = config.rho or 0.01,
      flatness = config.sig or 0.5,
      margin = config.int or 0.1,
      growth = config.ext or 3,
      trials = config.maxIter or 20,
   }
   local budget = config.maxEval or settings.trials * 1.25
   local function scratch(field) return common.buffer(state, field, x):resizeAs(x) end
   local gradient, latest, direction, best = scratch 'df1', scratch 'df2', scratch 's', scratch 'x0'

   local evaluations = 1
   local function probe(move)
      local value, found = common.evaluate('cg', opfunc, x:add(move, direction))
      evaluations = evaluations + 1
      return { value = value, slope = latest:copy(found):dot(direction) }
   end
   local function steepest() return -direction:mul(gradient, -1):dot(direction) end

   local value, first = common.evaluate('cg', opfunc, x)
   gradient:copy(first)
   local values, slope = { value }, steepest()
   local step = 1 / (1 - slope)
   while evaluations < math.abs(budget) do
      best:copy(x)
      local found, taken =
         search(probe, { value = values[#values], slope = slope }, step, budget - evaluations, settings)
      if not found then
         x:copy(best)
         break
      end
      values[#values + 1] = found.value
      direction:mul((latest:dot(latest) - latest:dot(gradient)) / gradient:dot(gradient)):add(-1, latest)
      local newSlope = gradient:copy(latest):dot(direction)
      if newSlope > 0 then newSlope = steepest() end
      step, slope = taken * math.min(config.ratio or 100, slope / (newSlope - 1e-320)), newSlope
   end
   return x, values, evaluations
end
