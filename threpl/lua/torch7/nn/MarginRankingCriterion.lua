-- nn.MarginRankingCriterion([margin])
-- For scores {a, b} and targets y of 1 or -1: max(0, margin - y * (a - b)). The default margin is 1.

local loss = require 'nn.support.criterions'

local MarginRankingCriterion = torch.class('nn.MarginRankingCriterion', 'nn.Criterion')

loss.pairwise(MarginRankingCriterion, 'ranking', 1)
