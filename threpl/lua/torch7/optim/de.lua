-- Differential evolution (DE/best/1/bin), which needs no gradient.

local common = require 'optim.common'
local optim = require 'optim'

--- A trial point for member `i`: the best one, moved by the difference of two others, and crossed with `i`.
local function offspring(population, i, best, config, generator)
   local size, dimensions = population:size(1), population:size(2)
   local a, b
   repeat
      a, b = torch.random(generator, 1, size), torch.random(generator, 1, size)
   until a ~= i and b ~= i and a ~= b
   local mutant = (population[a] - population[b]):mul(config.scaleFactor or 0.5):add(best)
   local inherited = torch.DoubleTensor(dimensions):uniform(generator, 0, 1):ge(config.crossoverRate or 0.9)
   inherited[torch.random(generator, 1, dimensions)] = 0
   return mutant:maskedCopy(inherited, population[i]:maskedSelect(inherited))
end

--- Minimises by evolution; config: maxFEs, popsize, scaleFactor, crossoverRate, minRegion, maxRegion.
function optim.de(opfunc, x, config)
   config = common.arguments('de', opfunc, x, config)
   local size, budget = config.popsize or 10 * x:nElement(), tonumber(config.maxFEs)
   if size < 3 then error('optim.de: popsize should be at least 3, got ' .. size) end
   if not budget or budget < size then
      error('optim.de: set maxFEs, the number of evaluations, to at least the population size of ' .. size)
   end
   local generator = torch.Generator() -- private and fixed, as in Torch7: every run is the same
   torch.manualSeed(generator, 1)
   local population = x.new(size, x:nElement()):uniform(generator, config.minRegion or -30, config.maxRegion or 30)

   local values, fitness, best, lowest = {}, {}, population[1]:clone(), math.huge
   local function evaluate(point)
      local value = opfunc(point)
      if type(value) ~= 'number' then error('optim.de: the function should return a number, got ' .. type(value)) end
      values[#values + 1] = value
      if value < lowest then
         best, lowest = point:clone(), value
      end
      return value == value and value or math.huge
   end
   for i = 1, size do
      fitness[i] = evaluate(population[i])
   end
   while #values + 1 <= budget do
      local parents, leader = population:clone(), best
      for i = 1, math.min(size, budget - #values) do
         local child = offspring(parents, i, leader, config, generator)
         local value = evaluate(child)
         if value <= fitness[i] then
            population[i], fitness[i] = child, value
         end
      end
   end
   return best, x.new(values)
end
