-- nn.ClassNLLCriterion([weights], [sizeAverage], [ignoreIndex])
-- The negative log-likelihood of class numbers, given log-probabilities such as LogSoftMax makes.
-- `forward` also returns the sum of the targets' weights, which is what sizeAverage divides by.

local expect = require 'nn.support.expect'
local likelihood = require 'nn.support.class_nll'

local ClassNLLCriterion = torch.class('nn.ClassNLLCriterion', 'nn.Criterion')

function ClassNLLCriterion:__init(weights, sizeAverage, ignoreIndex)
   likelihood.init(self, weights, sizeAverage)
   self.ignoreIndex = expect.number(self, ignoreIndex or likelihood.NOTHING_IGNORED, 'ignoreIndex')
end

likelihood.define(ClassNLLCriterion, false)
