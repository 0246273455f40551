-- nn.DotProduct()
-- The dot product of a table of two vectors, or of each pair of rows in two matrices.

local pairing = require 'nn.support.vector_pairs'

local DotProduct = torch.class('nn.DotProduct', 'nn.Module')

DotProduct.__init = pairing.init

pairing.define(DotProduct, 'dot')
