-- nn.Sum([dimension], [nInputDims], [sizeAverage], [squeeze])
-- The sum along a dimension, by default the first. That dimension is dropped unless squeeze is false.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local Sum, parent = torch.class('nn.Sum', 'nn.Module')

function Sum:__init(dimension, nInputDims, sizeAverage, squeeze)
   parent.__init(self)
   self.dimension, self.nInputDims = expect.number(self, dimension or 1, 'the dimension'), nInputDims
   self.sizeAverage, self.squeeze = sizeAverage or false, expect.flag(self, squeeze, 'squeeze', true)
end

-- An old nn.Mean has no `sizeAverage`.
function Sum:updateOutput(input)
   local dim = expect.dimension(self, input, self.dimension, self.nInputDims)
   if not torch.isTensor(self.output) then self.output = input.new() end
   local output = self.output:sum(expect.like(self, input, self.output), dim)
   if self.sizeAverage then output:div(input:size(dim)) end
   return self.squeeze ~= false and input:dim() > 1 and output:set(output:select(dim, 1)) or output
end

function Sum:updateGradInput(input, gradOutput)
   local dim, sizes = expect.dimension(self, input, self.dimension, self.nInputDims), input:size()
   sizes[dim] = 1
   local gradient = buffers.apart(expect.tensor(self, gradOutput, 'gradOutput'), self.gradInput)
   local spread = gradient:contiguous():view(sizes):expandAs(input)
   if self.sizeAverage then return self.gradInput:div(spread, input:size(dim)) end
   return self.gradInput:resizeAs(input):copy(spread)
end
