-- nn.CosineDistance()
-- The cosine of the angle between a table of two vectors, or between each pair of rows in two matrices.

local pairing = require 'nn.support.vector_pairs'

local CosineDistance = torch.class('nn.CosineDistance', 'nn.Module')

CosineDistance.__init = pairing.init

pairing.define(CosineDistance, 'cosine')
