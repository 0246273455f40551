-- nn.DistKLDivCriterion()
-- The Kullback-Leibler divergence of log-probabilities from target probabilities, averaged over the elements.

local loss = require 'nn.support.criterions'

local DistKLDivCriterion = torch.class('nn.DistKLDivCriterion', 'nn.Criterion')

function DistKLDivCriterion:__init() loss.init(self) end

loss.elementwise(DistKLDivCriterion, 'divergence')
