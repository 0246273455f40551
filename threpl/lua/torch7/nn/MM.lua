-- nn.MM([transA], [transB])
-- The product of a table of two matrices, or of two batches of them, each transposed first if asked.

local expect = require 'nn.support.expect'
local pairing = require 'nn.support.vector_pairs'
local products = require 'nn.support.matrix_products'

local MM = torch.class('nn.MM', 'nn.Module')

function MM:__init(transA, transB)
   pairing.init(self)
   self.transA, self.transB = transA or false, transB or false
end

products.define(MM, function(self, a, b)
   if a:dim() ~= b:dim() or a:dim() < 2 or a:dim() > 3 then
      expect.fail(self, 'input tensors must be both 2D or both 3D, but are %s', expect.shape { a, b })
   end
   return products.flipped(a, self.transA), products.flipped(b, self.transB)
end)
