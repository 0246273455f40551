-- nn.StochasticGradient(module, criterion)
-- Trains on one example at a time. Its settings are the fields learningRate, learningRateDecay,
-- maxIteration, shuffleIndices, verbose, hookExample and hookIteration.

local expect = require 'nn.support.expect'

local StochasticGradient = torch.class('nn.StochasticGradient')

function StochasticGradient:__init(module, criterion)
   self.module, self.criterion = module, criterion
   self.learningRate, self.learningRateDecay, self.maxIteration = 0.01, 0, 25
   self.shuffleIndices, self.verbose = true, true
end

--- One pass over the examples. Gives their mean loss.
local function epoch(self, dataset, order, rate)
   local network, criterion, total = self.module, self.criterion, 0
   for _, index in ipairs(order) do
      local example = dataset[index]
      if type(example) ~= 'table' then
         expect.fail(self, 'dataset[%d] must be {input, target}, but is %s', index, expect.describe(example))
      end
      local input, target = example[1], example[2]
      total = total + criterion:forward(network:forward(input), target)
      local gradient = criterion:updateGradInput(network.output, target)
      network:updateGradInput(input, gradient)
      network:accUpdateGradParameters(input, gradient, rate)
      if self.hookExample then self:hookExample(example) end
   end
   return total / #order
end

--- Trains on a dataset, which has a `size()` method and gives {input, target} as `dataset[i]`.
function StochasticGradient:train(dataset)
   if type(dataset) ~= 'table' or type(dataset.size) ~= 'function' then
      expect.fail(self, 'the dataset must be a table with a size() method')
   end
   -- Torch7 draws one order for all epochs, even if it will not use it.
   local order = torch.randperm(dataset:size(), 'torch.LongTensor'):totable()
   if not self.shuffleIndices then table.sort(order) end
   print('# StochasticGradient: training')
   local done, rate, meanLoss = 0, self.learningRate
   repeat
      meanLoss, done = epoch(self, dataset, order, rate), done + 1
      if self.hookIteration then self:hookIteration(done, meanLoss) end
      if self.verbose then print('# current error = ' .. meanLoss) end
      rate = self.learningRate / (1 + (done + 1) * self.learningRateDecay)
   until self.maxIteration > 0 and done + 1 > self.maxIteration
   print('# StochasticGradient: you have reached the maximum number of iterations')
   print('# training error = ' .. meanLoss)
end
