-- nn.MultiLabelMarginCriterion()
-- The hinge loss of several classes against the rest. Each row of the target lists class numbers, padded with 0.

local expect = require 'nn.support.expect'
local loss = require 'nn.support.criterions'
local kernels = require('threpl.call').service('kernels.classification')

local MultiLabelMarginCriterion = torch.class('nn.MultiLabelMarginCriterion', 'nn.Criterion')

function MultiLabelMarginCriterion:__init()
   loss.init(self)
   self.isTarget = torch.Tensor() -- for Torch7, when it loads this criterion
end

function MultiLabelMarginCriterion:updateOutput(input, target)
   self.output = kernels.label_margin(expect.real(self, input), expect.tensor(self, target, 'target'), self.sizeAverage)
   return self.output
end

function MultiLabelMarginCriterion:updateGradInput(input, target)
   local gradInput = self.gradInput:resizeAs(expect.real(self, input, self.gradInput))
   kernels.label_margin_backward(gradInput, input, expect.tensor(self, target, 'target'), self.sizeAverage)
   return gradInput
end
