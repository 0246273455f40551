-- nn.DistanceRatioCriterion([sizeAverage])
-- For triplets. It takes `{near, far}`, the distances between similar and between dissimilar samples, and no target.
-- The loss is log(1 + exp(near - far)).

local expect = require 'nn.support.expect'
local loss = require 'nn.support.criterions'

local DistanceRatioCriterion = torch.class('nn.DistanceRatioCriterion', 'nn.Criterion')

function DistanceRatioCriterion:__init(sizeAverage) loss.init(self, sizeAverage) end

--- `near - far`, and what the sum of the losses is divided by.
local function gaps(self, input)
   local near, far = expect.pair(self, expect.list(self, input, 2))
   return near - far, self.sizeAverage and near:size(1) or 1
end

function DistanceRatioCriterion:updateOutput(input)
   local gap, count = gaps(self, input)
   -- In this form the exponential cannot overflow.
   self.output = (torch.cmax(gap, 0):sum() + gap:abs():neg():exp():log1p():sum()) / count
   return self.output
end

function DistanceRatioCriterion:updateGradInput(input)
   local gap, count = gaps(self, input)
   local slopes = gap:sigmoid():div(count)
   self.gradInput = { slopes, torch.neg(slopes):resizeAs(input[2]) }
   return self.gradInput
end
