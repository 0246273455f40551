-- nn.PairwiseDistance([p])
-- The p-norm distance between a table of two vectors, or between each pair of rows in two matrices. p defaults to 2.

local expect = require 'nn.support.expect'
local pairing = require 'nn.support.vector_pairs'

local PairwiseDistance = torch.class('nn.PairwiseDistance', 'nn.Module')

function PairwiseDistance:__init(p)
   pairing.init(self)
   self.norm = expect.number(self, p or 2, 'p')
end

pairing.define(PairwiseDistance, 'distance')
