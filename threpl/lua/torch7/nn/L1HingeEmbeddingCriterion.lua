-- nn.L1HingeEmbeddingCriterion([margin])
-- For the L1 distance d of {a, b}: d if the target is 1, and max(0, margin - d) if it is -1. The default margin is 1.

local loss = require 'nn.support.criterions'

local L1HingeEmbeddingCriterion = torch.class('nn.L1HingeEmbeddingCriterion', 'nn.Criterion')

loss.pairwise(L1HingeEmbeddingCriterion, 'l1_embedding', 1)
