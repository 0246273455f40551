-- nn.MV([trans])
-- The product of {matrix, vector}, or of a batch of each. With trans, the matrix is transposed first.

local expect = require 'nn.support.expect'
local pairing = require 'nn.support.vector_pairs'
local products = require 'nn.support.matrix_products'

local MV = torch.class('nn.MV', 'nn.Module')

function MV:__init(trans)
   pairing.init(self)
   self.trans = expect.flag(self, trans, 'trans')
end

products.define(MV, function(self, matrix, vector)
   if vector:dim() > 2 or matrix:dim() ~= vector:dim() + 1 then
      expect.fail(
         self,
         'expected a matrix and a vector, or a batch of each, but got %s',
         expect.shape { matrix, vector }
      )
   end
   return products.flipped(matrix, self.trans), vector:unfold(vector:dim(), 1, 1)
end, true)

MV.clearState = pairing.clearState
