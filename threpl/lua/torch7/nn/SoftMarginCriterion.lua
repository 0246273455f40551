-- nn.SoftMarginCriterion()
-- The logistic loss log(1 + exp(-x * y)), for targets y of 1 or -1.

local loss = require 'nn.support.criterions'

local SoftMarginCriterion = torch.class('nn.SoftMarginCriterion', 'nn.Criterion')

function SoftMarginCriterion:__init() loss.init(self) end

loss.elementwise(SoftMarginCriterion, 'soft_hinge')
