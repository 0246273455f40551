-- nn.CriterionTable(criterion)
-- A criterion as a module. It takes `{input, target}` and gives the loss. Only the input gets a gradient.

local expect = require 'nn.support.expect'

local CriterionTable, parent = torch.class('nn.CriterionTable', 'nn.Module')

function CriterionTable:__init(criterion)
   parent.__init(self)
   self.criterion, self.gradInput = expect.module(self, criterion), { criterion.gradInput }
end

function CriterionTable:updateOutput(input)
   self.output = self.criterion:updateOutput(unpack(expect.list(self, input)))
   return self.output
end

function CriterionTable:updateGradInput(input)
   self.gradInput = { (self.criterion:updateGradInput(unpack(expect.list(self, input)))) }
   return self.gradInput
end
