-- nn.CReLU(nInputDims, [inplace])
-- ReLU(x) joined to ReLU(-x), along the first of a sample's nInputDims dimensions.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local CReLU, parent = torch.class('nn.CReLU', 'nn.Sequential')

function CReLU:__init(nInputDims, inplace)
   parent.__init(self)
   self.nInputDims, self.inplace = nInputDims, inplace or false
   local bothSigns = nn.ConcatTable():add(nn.Identity()):add(nn.MulConstant(-1))
   self:add(bothSigns):add(nn.JoinTable(2)):add(nn.ReLU(self.inplace))
end

local function asRows(self, x)
   return expect.tensor(self, x):contiguous():view(x:dim() == self.nInputDims + 1 and x:size(1) or 1, -1)
end

function CReLU:updateOutput(input)
   local sizes, dim = expect.tensor(self, input):size(), expect.dimension(self, input, 1, self.nInputDims)
   sizes[dim] = 2 * sizes[dim]
   self.output = parent.updateOutput(self, asRows(self, input)):view(sizes)
   return self.output
end

function CReLU:updateGradInput(input, gradOutput)
   local gradient = asRows(self, expect.gradient(self, gradOutput))
   self.gradInput = parent.updateGradInput(self, asRows(self, input), gradient):viewAs(input)
   return self.gradInput
end

CReLU.backward, CReLU.accGradParameters = nn.Module.backward, nn.Module.accGradParameters

function CReLU:__tostring__() return 'CReLU()' end

expect.settings(CReLU, { nInputDims = 'nInputDims' })
