-- nn.JoinTable(dimension, [nInputDims])
-- Joins a table of tensors along a dimension.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local joining = require 'nn.support.joining'

local JoinTable, parent = torch.class('nn.JoinTable', 'nn.Module')

function JoinTable:__init(dimension, nInputDims)
   parent.__init(self)
   self.dimension, self.nInputDims = dimension, nInputDims
   self.gradInput, self.size = {}, torch.LongStorage()
end

local function dimensionOf(self, input)
   return expect.dimension(self, expect.list(self, input)[1], self.dimension, self.nInputDims)
end

function JoinTable:updateOutput(input) return joining.join(self, input, dimensionOf(self, input)) end

function JoinTable:updateGradInput(input, gradOutput)
   local shares = joining.windows(expect.tensor(self, gradOutput, 'gradOutput'), input, dimensionOf(self, input))
   for i, gradient in ipairs(buffers.gradInputs(self, input)) do
      gradient:copy(shares[i])
   end
   return self.gradInput
end

expect.settings(JoinTable, { dimension = 'the dimension' })
