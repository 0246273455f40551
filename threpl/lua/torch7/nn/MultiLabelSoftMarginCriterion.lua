-- nn.MultiLabelSoftMarginCriterion([weights], [sizeAverage])
-- A Sigmoid and a BCECriterion in one, which stays accurate for large scores.

local nn = require 'nn'
local loss = require 'nn.support.criterions'

local MultiLabelSoftMarginCriterion = torch.class('nn.MultiLabelSoftMarginCriterion', 'nn.Criterion')

function MultiLabelSoftMarginCriterion:__init(weights, sizeAverage)
   loss.init(self, sizeAverage, weights)
   self.sigmoid = nn.Sigmoid() -- for Torch7, when it loads this criterion
end

loss.elementwise(MultiLabelSoftMarginCriterion, 'logit_entropy', function(self) return self.weights end)
