-- nn.ParallelCriterion([repeatTarget])
-- A weighted sum of criterions, each on its own entry of the input and, unless repeatTarget, of the target.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local ParallelCriterion, parent = torch.class('nn.ParallelCriterion', 'nn.Criterion')

function ParallelCriterion:__init(repeatTarget)
   parent.__init(self)
   self.criterions, self.weights, self.gradInput, self.repeatTarget = {}, {}, {}, repeatTarget
end

--- Adds a criterion with a weight, by default 1, and returns the sum.
function ParallelCriterion:add(criterion, weight)
   local place = #self.criterions + 1
   self.criterions[place], self.weights[place] =
      expect.module(self, criterion), expect.number(self, weight or 1, 'the weight')
   return self
end

local function arguments(self, i, input, target)
   if not self.repeatTarget then target = expect.entry(self, target, i, 'target') end
   return expect.entry(self, input, i), target
end

function ParallelCriterion:updateOutput(input, target)
   local total = 0
   for i, term in ipairs(self.criterions) do
      total = total + term:updateOutput(arguments(self, i, input, target)) * self.weights[i]
   end
   self.output = total
   return total
end

function ParallelCriterion:updateGradInput(input, target)
   local sums = buffers.zerosLike(self.gradInput, input)
   for i, term in ipairs(self.criterions) do
      nn.utils.recursiveAdd(sums[i], self.weights[i], term:updateGradInput(arguments(self, i, input, target)))
   end
   self.gradInput = sums
   return sums
end
