-- nn.MultiCriterion()
-- A weighted sum of criterions, which all get the same input and target.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local MultiCriterion, parent = torch.class('nn.MultiCriterion', 'nn.Criterion')

function MultiCriterion:__init()
   parent.__init(self)
   self.criterions, self.weights = {}, torch.DoubleStorage()
end

--- Adds a criterion with a weight, by default 1, and returns the sum.
function MultiCriterion:add(criterion, weight)
   weight = expect.number(self, weight or 1, 'the weight')
   table.insert(self.criterions, expect.module(self, criterion))
   self.weights:resize(#self.criterions)[#self.criterions] = weight
   return self
end

function MultiCriterion:updateOutput(input, target)
   local total = 0
   for i, term in ipairs(self.criterions) do
      total = total + term:updateOutput(input, target) * self.weights[i]
   end
   self.output = total
   return total
end

function MultiCriterion:updateGradInput(input, target)
   self.gradInput = buffers.zerosLike(self.gradInput, input)
   for i, term in ipairs(self.criterions) do
      nn.utils.recursiveAdd(self.gradInput, self.weights[i], term:updateGradInput(input, target))
   end
   return self.gradInput
end
