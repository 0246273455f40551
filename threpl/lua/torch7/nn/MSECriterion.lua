-- nn.MSECriterion([sizeAverage])
-- The mean of the squared errors, or their sum if sizeAverage is false.

local loss = require 'nn.support.criterions'

local MSECriterion = torch.class('nn.MSECriterion', 'nn.Criterion')

function MSECriterion:__init(sizeAverage) loss.init(self, sizeAverage) end

loss.elementwise(MSECriterion, 'squared')
