-- nn.CosineEmbeddingCriterion([margin])
-- For rows {a, b}: 1 - cos where the target is 1, and max(0, cos - margin) where it is -1. The default margin is 0.

local loss = require 'nn.support.criterions'

local CosineEmbeddingCriterion = torch.class('nn.CosineEmbeddingCriterion', 'nn.Criterion')

loss.pairwise(CosineEmbeddingCriterion, 'cosine_embedding', 0)
