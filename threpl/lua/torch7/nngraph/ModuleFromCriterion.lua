-- nn.ModuleFromCriterion(criterion)
-- A criterion as a module, from {prediction, target} to a tensor of one loss. The target's gradient is zero.

local buffers = require 'nn.support.buffers'
local utils = require('nn').utils

local ModuleFromCriterion, parent = torch.class('nn.ModuleFromCriterion', 'nn.Module')

function ModuleFromCriterion:__init(criterion)
   parent.__init(self)
   self.criterion = criterion
   self.output:resize(1)
   self.gradInput = { self.output.new(), self.output.new() }
end

function ModuleFromCriterion:updateOutput(input)
   if torch.type(input) ~= 'table' or #input < 2 then error('expecting a table of a prediction and a target') end
   self.output:resize(1)[1] = self.criterion:updateOutput(input[1], input[2])
   return self.output
end

local function scale(gradient, factor)
   if torch.isTensor(gradient) then return gradient:mul(factor) end
   for _, part in pairs(gradient) do
      scale(part, factor)
   end
   return gradient
end

function ModuleFromCriterion:updateGradInput(input, gradOutput)
   local gradients, target = self.gradInput, input[2]
   local slope = self.criterion:updateGradInput(input[1], target)
   gradients[1] = scale(buffers.copyOf(gradients[1], slope), gradOutput[1])
   if type(target) == 'number' then target = self.output end
   gradients[2] = utils.recursiveFill(utils.recursiveResizeAs(gradients[2], target), 0)
   return gradients
end
