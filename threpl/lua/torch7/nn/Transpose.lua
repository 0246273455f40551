-- nn.Transpose({dim1, dim2}...)
-- A copy of its input with each pair of dimensions swapped in turn.
-- After `setNumInputDims(count)`, dimensions are counted within a sample.

local slicing = require 'nn.support.slicing'
local expect = require 'nn.support.expect'
local reshaping = require 'nn.support.reshaping'

local Transpose, parent = torch.class('nn.Transpose', 'nn.Module')

function Transpose:__init(...)
   parent.__init(self)
   self.permutations = { ... }
   for _, pair in ipairs(self.permutations) do
      if type(pair) ~= 'table' or #pair ~= 2 then expect.fail(self, 'expected pairs of dimensions, such as {1, 2}') end
   end
end

reshaping.knowsBatches(Transpose)

slicing.define(Transpose, function(self, x)
   local shift = x:dim() - (self.numInputDims or x:dim())
   for _, pair in ipairs(self.permutations) do
      x = x:transpose(shift + pair[1], shift + pair[2])
   end
   return x
end)
