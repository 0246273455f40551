-- nn.Constant(value, [nInputDim])
-- Gives a number or a tensor whatever the input: once for each sample, if the input has more than
-- `nInputDim` dimensions.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local Constant, parent = torch.class('nn.Constant', 'nn.Module')

function Constant:__init(value, nInputDim)
   parent.__init(self)
   self.value = type(value) == 'number' and torch.Tensor { value } or expect.tensor(self, value, 'value')
   self.nInputDim = nInputDim and expect.number(self, nInputDim, 'nInputDim')
end

function Constant:updateOutput(input)
   local value = self.value
   if self.nInputDim and expect.tensor(self, input):dim() > self.nInputDim then
      value = nn.utils.addSingletonDimension(value)
      local sizes = value:size()
      sizes[1] = input:size(1)
      value = value:expand(sizes)
   end
   return self.output:resize(value:size()):copy(value)
end

function Constant:updateGradInput(input)
   self.gradInput = buffers.zerosLike(self.gradInput, input)
   return self.gradInput
end
