-- nn.Squeeze([dim], [numInputDims])
-- Drops a dimension of size 1, or all of them. With numInputDims, a batch dimension is kept.

local expect = require 'nn.support.expect'
local reshaping = require 'nn.support.reshaping'

local Squeeze, parent = torch.class('nn.Squeeze', 'nn.Module')

function Squeeze:__init(dim, numInputDims)
   parent.__init(self)
   self.dim, self.numInputDims = dim, numInputDims
end

reshaping.knowsBatches(Squeeze)

reshaping.define(Squeeze, nil, function(self, input)
   local only = self.dim and expect.dimension(self, input, self.dim, self.numInputDims)
   local first = input:dim() - 1 == self.numInputDims and 2 or 1
   for dim = only or input:dim(), only or first, -1 do
      if input:size(dim) == 1 and input:dim() > 1 then input = input:select(dim, 1) end
   end
   return input
end)
