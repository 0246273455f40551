-- nn.MultiMarginCriterion([p], [weights], [margin])
-- The hinge loss of a class number against each other class. p is 1 or 2, and the default margin is 1.

local expect = require 'nn.support.expect'
local loss = require 'nn.support.criterions'
local kernels = require('threpl.call').service('kernels.classification')

local MultiMarginCriterion = torch.class('nn.MultiMarginCriterion', 'nn.Criterion')

function MultiMarginCriterion:__init(p, weights, margin)
   loss.init(self, true, weights)
   self.p, self.margin = p or 1, expect.number(self, margin or 1, 'the margin')
   if self.p ~= 1 and self.p ~= 2 then expect.fail(self, 'only p=1 and p=2 supported') end
end

local function settings(self, target)
   return loss.labels(self, target), self.weights, self.sizeAverage ~= false, self.margin or 1, self.p or 1
end

function MultiMarginCriterion:updateOutput(input, target)
   self.output = kernels.margin(expect.real(self, input), settings(self, target))
   return self.output
end

function MultiMarginCriterion:updateGradInput(input, target)
   expect.real(self, input, self.gradInput)
   kernels.margin_backward(self.gradInput:resizeAs(input), input, settings(self, target))
   return self.gradInput
end
