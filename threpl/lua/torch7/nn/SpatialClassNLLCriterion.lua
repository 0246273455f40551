-- nn.SpatialClassNLLCriterion([weights], [sizeAverage])
-- A ClassNLLCriterion at each pixel: the input is batch x classes x H x W, and the target batch x H x W.

local likelihood = require 'nn.support.class_nll'

local SpatialClassNLLCriterion = torch.class('nn.SpatialClassNLLCriterion', 'nn.Criterion')

function SpatialClassNLLCriterion:__init(weights, sizeAverage) likelihood.init(self, weights, sizeAverage) end

likelihood.define(SpatialClassNLLCriterion, true)
