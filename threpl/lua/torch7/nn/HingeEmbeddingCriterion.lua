-- nn.HingeEmbeddingCriterion([margin])
-- For distances x: x where the target is 1, and max(0, margin - x) where it is -1. The default margin is 1.

local expect = require 'nn.support.expect'
local loss = require 'nn.support.criterions'

local HingeEmbeddingCriterion = torch.class('nn.HingeEmbeddingCriterion', 'nn.Criterion')

function HingeEmbeddingCriterion:__init(margin)
   loss.init(self)
   self.margin = expect.number(self, margin or 1, 'the margin')
end

loss.elementwise(HingeEmbeddingCriterion, 'embedding', function(self) return self.margin end, true)
