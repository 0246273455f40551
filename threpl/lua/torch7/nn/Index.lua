-- nn.Index(dimension)
-- For {tensor, indices}: the slices of the tensor that a LongTensor names.

local expect = require 'nn.support.expect'
local pairing = require 'nn.support.vector_pairs'

local Index = torch.class('nn.Index', 'nn.Module')

function Index:__init(dimension)
   pairing.init(self)
   self.dimension = dimension
end

function Index:updateOutput(input)
   return self.output:index(expect.like(self, expect.list(self, input, 2)[1], self.output), self.dimension, input[2])
end

function Index:updateGradInput(input, gradOutput)
   self.gradInput[1]:resizeAs(expect.list(self, input, 2)[1]):zero():indexAdd(self.dimension, input[2], gradOutput)
   self.gradInput[2]:resize(input[2]:size()):zero()
   return self.gradInput
end

Index.clearState = pairing.clearState

expect.settings(Index, { dimension = 'the dimension' })
