-- nn.AbsCriterion([sizeAverage])
-- The mean of the absolute errors, or their sum if sizeAverage is false.

local loss = require 'nn.support.criterions'

local AbsCriterion = torch.class('nn.AbsCriterion', 'nn.Criterion')

function AbsCriterion:__init(sizeAverage) loss.init(self, sizeAverage) end

loss.elementwise(AbsCriterion, 'absolute')
