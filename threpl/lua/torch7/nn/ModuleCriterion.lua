-- nn.ModuleCriterion(criterion, [inputModule], [targetModule], [castTarget])
-- A criterion whose input and target first pass through modules. Their parameters are not trained.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local ModuleCriterion, parent = torch.class('nn.ModuleCriterion', 'nn.Criterion')

function ModuleCriterion:__init(criterion, inputModule, targetModule, castTarget)
   parent.__init(self)
   self.criterion, self.castTarget = criterion, castTarget ~= false
   self.inputModule, self.targetModule = inputModule, targetModule
   if inputModule and #(inputModule:parameters() or {}) > 0 then
      print("Warning: nn.ModuleCriterion doesn't support parameter updates")
   end
end

function ModuleCriterion:updateOutput(input, target)
   self.input = self.inputModule and self.inputModule:forward(input)
   self.target = self.targetModule and self.targetModule:forward(target)
   self.output = expect.module(self, self.criterion):forward(self.input or input, self.target or target)
   return self.output
end

function ModuleCriterion:updateGradInput(input, target)
   local gradient = self.criterion:backward(self.input or input, self.target or target)
   self.gradInput = self.inputModule and self.inputModule:backward(input, gradient) or gradient
   return self.gradInput
end

function ModuleCriterion:type(typeName, cache)
   nn.utils.checkType(typeName)
   local targetModule = self.targetModule
   if not self.castTarget then self.targetModule = nil end
   parent.type(self, typeName, cache)
   self.targetModule = targetModule
   return self
end
