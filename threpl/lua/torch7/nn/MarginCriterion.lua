-- nn.MarginCriterion([margin])
-- The hinge loss max(0, margin - x * y), for targets y of 1 or -1. The default margin is 1.

local expect = require 'nn.support.expect'
local loss = require 'nn.support.criterions'

local MarginCriterion = torch.class('nn.MarginCriterion', 'nn.Criterion')

function MarginCriterion:__init(margin)
   loss.init(self)
   self.margin = expect.number(self, margin or 1, 'the margin')
end

loss.elementwise(MarginCriterion, 'hinge', function(self) return self.margin end)
