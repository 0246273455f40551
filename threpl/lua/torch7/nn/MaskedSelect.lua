-- nn.MaskedSelect()
-- For {tensor, mask}: a vector of the elements where a ByteTensor is 1.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local MaskedSelect, parent = torch.class('nn.MaskedSelect', 'nn.Module')

--- What Torch7 expects in a layer that it loads.
local function prepare(self)
   self._maskIndices, self._maskIndexBuffer, self._gradMask = torch.LongTensor(), torch.LongTensor(), torch.ByteTensor()
   self._maskIndexBufferCPU = torch.FloatTensor()
   self._gradBuffer, self.gradInput = self.output.new(), self.output.new()
   return self
end

function MaskedSelect:__init()
   parent.__init(self)
   prepare(self)
end

function MaskedSelect:updateOutput(input)
   return self.output:maskedSelect(expect.like(self, expect.list(self, input, 2)[1], self.output), input[2])
end

function MaskedSelect:updateGradInput(input, gradOutput)
   local gradInput = buffers.gradInputs(self, expect.list(self, input, 2))
   gradInput[1]:zero():maskedCopy(input[2], expect.gradient(self, gradOutput))
   gradInput[2]:zero()
   return gradInput
end

function MaskedSelect:type(typeName, cache)
   if not typeName then return self._type end
   return prepare(parent.type(self, typeName, cache))
end
