-- The covariance matrix adaptation evolution strategy, with the constants of Hansen's tutorial.

local common = require 'optim.common'
local optim = require 'optim'
local types = require 'threpl.types'

local Search = {}
Search.__index = Search

local function newSearch(x, sigma, size)
   local n, half = x:nElement(), size / 2
   local weights = torch.DoubleTensor():range(1, math.floor(half)):log():mul(-1):add(math.log(half + 0.5))
   weights:div(weights:sum())
   local mass = 1 / weights:dot(weights)
   local rankOne, sigmaRate = 2 / ((n + 1.3) ^ 2 + mass), (mass + 2) / (n + mass + 5)
   return setmetatable({
      n = n,
      size = size,
      weights = weights:typeAs(x),
      mass = mass,
      pathRate = (4 + mass / n) / (n + 4 + 2 * mass / n),
      sigmaRate = sigmaRate,
      rankOne = rankOne,
      rankMany = math.min(1 - rankOne, 2 * (mass - 2 + 1 / mass) / ((n + 2) ^ 2 + mass)),
      damping = 2 * mass / size + 0.3 + sigmaRate,
      mean = x:clone():view(n),
      sigma = sigma,
      path = x.new(n):zero(),
      sigmaPath = x.new(n):zero(),
      covariance = x.new():eye(n),
      axes = x.new():eye(n),
      spreads = x.new(n):fill(1),
      generation = 0,
      decomposedAt = 0,
   }, Search)
end

--- A generation of candidates, one in each row.
function Search:sample()
   -- The decomposition costs n^3, so it is renewed only when the covariance has had time to change.
   if (self.generation - self.decomposedAt) * (self.rankOne + self.rankMany) * self.n * 10 > 1 then
      self.spreads, self.axes = torch.symeig(self.covariance, 'V')
      self.spreads:sqrt()
      self.decomposedAt = self.generation
   end
   local noise = self.mean.new(self.size, self.n)
   for i = 1, self.size do
      noise[i]:normal():cmul(self.spreads)
   end
   return (noise * self.axes:t()):mul(self.sigma):add(self.mean:view(1, self.n):expandAs(noise))
end

--- Adapts the distribution to the best candidates, which come best first.
function Search:learn(elite)
   self.generation = self.generation + 1
   local n, pathRate, sigmaRate = self.n, self.pathRate, self.sigmaRate
   local moves = (elite - self.mean:view(1, n):expandAs(elite)):div(self.sigma)
   local shift = moves:t() * self.weights
   self.mean = elite:t() * self.weights

   local whitened = self.axes * (self.axes:t() * shift):cdiv(self.spreads)
   self.sigmaPath:mul(1 - sigmaRate):add(math.sqrt(sigmaRate * (2 - sigmaRate) * self.mass), whitened)
   local travel = self.sigmaPath:dot(self.sigmaPath) / n
   local kept = 1 - self.rankOne - self.rankMany
   self.path:mul(1 - pathRate)
   if travel / (1 - (1 - sigmaRate) ^ (2 * self.generation)) < 2 + 4 / (n + 1) then
      self.path:add(math.sqrt(pathRate * (2 - pathRate) * self.mass), shift)
   else
      kept = kept + self.rankOne * pathRate * (2 - pathRate)
   end
   local weighted = torch.cmul(moves, self.weights:view(-1, 1):expandAs(moves))
   self.covariance:mul(kept):addr(self.rankOne, self.path, self.path):addmm(self.rankMany, weighted:t(), moves)
   self.sigma = self.sigma * math.exp(math.min(0.6, sigmaRate / self.damping * (travel - 1) / 2))
end

--- The limits that have been reached, as {name, limit} pairs. `values` are sorted.
function Search:limitsReached(values, budget, target)
   local widest, reached = self.spreads:max(), {}
   for _, test in ipairs {
      { 'evals', budget, self.generation * self.size >= budget },
      { 'ftarget', target, target and values[1] <= target },
      { 'condition', 1e7, widest > 1e7 * self.spreads:min() },
      { 'tolfun', 1e-12, values[self.size] - values[1] < 1e-12 },
      { 'tolx', 1e-11, self.sigma * widest < 1e-11 },
   } do
      if test[3] then reached[#reached + 1] = test end
   end
   return reached
end

function Search:report(every, value)
   local generation = self.generation
   if generation == 1 or generation % (10 * every) == 0 then print('evals:\t ax-ratio max(std)   f-value') end
   if generation <= 2 or generation % every == 0 then
      local ratio, deviation = self.spreads:max() / self.spreads:min(), math.sqrt(self.covariance:diag():max())
      print(('%d:  %6.1f %8.1e %s'):format(generation * self.size, ratio, self.sigma * deviation, tostring(value)))
   end
end

--- Minimises by CMA-ES; config: sigma, maxEval, ftarget, popsize, min_iterations, verb_disp.
function optim.cmaes(opfunc, x, config, state)
   config, state = common.arguments('cmaes', opfunc, x, config, state)
   local function setting(name) return tonumber(state[name] or config[name]) end
   local n, every = x:nElement(), setting 'verb_disp' or 0
   local size = setting 'popsize' or 4 + math.floor(3 * math.log(n))
   if not types.isFloat[types.codes[x:type()]] then
      error('optim.cmaes: x should be a FloatTensor or a DoubleTensor, got ' .. x:type())
   end
   if (setting 'sigma' or 0) <= 0 then error('optim.cmaes: set sigma, the first step size, to a positive number') end
   if size < 2 then error('optim.cmaes: popsize should be at least 2, got ' .. size) end

   local search = newSearch(x, setting 'sigma', size)
   local history, best, reached = { (opfunc(x)) }, nil
   repeat
      local candidates, scores = search:sample(), torch.DoubleTensor(size)
      for i = 1, size do
         scores[i] = opfunc(candidates[i]:viewAs(x))
      end
      local values, order = scores:sort()
      local elite = candidates:index(1, order:narrow(1, 1, search.weights:size(1)))
      search:learn(elite)
      history[#history + 1] = values[1]
      if not best or values[1] < best.value then
         best = { x = elite[1]:clone(), value = values[1], generation = search.generation }
      end
      if every > 0 then search:report(every, values[1]) end
      reached = search:limitsReached(values, setting 'maxEval' or 1e3 * n ^ 2, setting 'ftarget')
   until #reached > 0 and search.generation >= (setting 'min_iterations' or 1)

   if every > 0 then
      for _, limit in ipairs(reached) do
         print('termination by', limit[1], '=', limit[2])
      end
      print('best f-value =', best.value)
      print('solution = ')
      print(best.x)
      print('best found at iteration: ', best.generation, ' , total iterations: ', search.generation)
   end
   history[#history + 1] = best.value
   return best.x, history, search.generation * size
end
