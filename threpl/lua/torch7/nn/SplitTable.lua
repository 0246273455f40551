-- nn.SplitTable(dimension, [nInputDims])
-- The table of a tensor's slices along a dimension.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local SplitTable, parent = torch.class('nn.SplitTable', 'nn.Module')

function SplitTable:__init(dimension, nInputDims)
   parent.__init(self)
   self.dimension, self.nInputDims = dimension, nInputDims
end

function SplitTable:updateOutput(input)
   local dim, slices = expect.dimension(self, input, self.dimension, self.nInputDims), {}
   for i = 1, input:size(dim) do
      slices[i] = input:select(dim, i)
   end
   self.output = slices
   return slices
end

function SplitTable:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local dim = expect.dimension(self, input, self.dimension, self.nInputDims)
   local gradInput = buffers.typed(self, 'gradInput', input):resizeAs(input)
   for i = 1, input:size(dim) do
      gradInput:narrow(dim, i, 1):copy(expect.entry(self, gradOutput, i, 'gradOutput'))
   end
   return gradInput
end

expect.settings(SplitTable, { dimension = 'the dimension' })
