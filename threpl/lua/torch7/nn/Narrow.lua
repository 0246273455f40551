-- nn.Narrow(dimension, offset, [length])
-- A copy of a run of slices along a dimension. A negative length, or dimension, counts from the end.

local slicing = require 'nn.support.slicing'
local expect = require 'nn.support.expect'

local Narrow, parent = torch.class('nn.Narrow', 'nn.Module')

function Narrow:__init(dimension, offset, length)
   parent.__init(self)
   self.dimension = expect.number(self, dimension, 'the dimension')
   self.index, self.length = expect.number(self, offset, 'the offset'), expect.number(self, length or 1, 'the length')
end

slicing.define(Narrow, function(self, x)
   local dim = expect.dimension(self, x, self.dimension)
   local size = x:size(dim)
   local length = self.length >= 0 and self.length or size + self.length + 2 - self.index
   -- Torch7 reads any negative offset as "leave out `length` slices at the end".
   if self.index < 0 then return x:narrow(dim, 1, size - length) end
   return x:narrow(dim, self.index, length)
end)
