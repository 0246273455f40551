-- nn.WeightedMSECriterion(weight)
-- The mean squared error from the target times a weight. It is the target that is weighted, not the error.

local expect = require 'nn.support.expect'
local loss = require 'nn.support.criterions'

local WeightedMSECriterion, parent = torch.class('nn.WeightedMSECriterion', 'nn.MSECriterion')

function WeightedMSECriterion:__init(weight)
   parent.__init(self)
   self.weight = expect.tensor(self, weight, 'weight'):clone()
end

loss.elementwise(WeightedMSECriterion, 'squared', function(self) return self.weight end)
