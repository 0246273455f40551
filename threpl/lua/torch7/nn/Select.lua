-- nn.Select(dimension, index)
-- A copy of one slice along a dimension. Negative numbers count from the end.

local slicing = require 'nn.support.slicing'
local expect = require 'nn.support.expect'

local Select, parent = torch.class('nn.Select', 'nn.Module')

function Select:__init(dimension, index)
   parent.__init(self)
   self.dimension, self.index = dimension, index
end

slicing.define(Select, function(self, x)
   local dim = expect.dimension(self, x, self.dimension)
   local index = self.index + (self.index < 0 and x:size(dim) + 1 or 0)
   return x:dim() == 1 and x:narrow(1, index, 1) or x:select(dim, index)
end)

expect.settings(Select, { dimension = 'the dimension', index = 'the index' })
