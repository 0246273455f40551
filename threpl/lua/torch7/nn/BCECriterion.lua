-- nn.BCECriterion([weights], [sizeAverage])
-- The binary cross-entropy between probabilities and targets from 0 to 1.

local loss = require 'nn.support.criterions'

local BCECriterion = torch.class('nn.BCECriterion', 'nn.Criterion')

function BCECriterion:__init(weights, sizeAverage) loss.init(self, sizeAverage, weights) end

loss.elementwise(BCECriterion, 'binary_entropy', function(self) return self.weights end)
