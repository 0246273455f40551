-- nn.SmoothL1Criterion([sizeAverage])
-- The Huber loss: half the squared error where that is under 1, and elsewhere the absolute error less 0.5.

local loss = require 'nn.support.criterions'

local SmoothL1Criterion = torch.class('nn.SmoothL1Criterion', 'nn.Criterion')

function SmoothL1Criterion:__init(sizeAverage) loss.init(self, sizeAverage) end

loss.elementwise(SmoothL1Criterion, 'smooth_l1')
