-- nn.Replicate(nFeatures, [dim], [nInputDims])
-- Shows its input nFeatures times along a new dimension, by default the first, without copying it.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'

local Replicate, parent = torch.class('nn.Replicate', 'nn.Module')

function Replicate:__init(nFeatures, dim, nInputDims)
   parent.__init(self)
   self.nfeatures, self.dim, self.ndim = nFeatures, dim or 1, nInputDims
   if self.dim < 1 then expect.fail(self, 'Can only replicate across positive integer dimensions') end
end

local function newDimension(self, input)
   return (self.dim or 1) + (self.ndim and expect.tensor(self, input):dim() > self.ndim and 1 or 0)
end

function Replicate:updateOutput(input)
   local dim = newDimension(self, expect.like(self, input, self.output))
   local sizes = planes.sizes(input)
   if dim > #sizes + 1 then expect.fail(self, 'invalid dimension %d for an input of %s', dim, planes.text(sizes)) end
   table.insert(sizes, dim, 1)
   local single = input:isContiguous() and input:view(unpack(sizes)) or nn.utils.addSingletonDimension(input, dim)
   sizes[dim] = self.nfeatures
   return self.output:set(single:expand(unpack(sizes)))
end

function Replicate:updateGradInput(input, gradOutput)
   if not expect.gradient(self, gradOutput):isSize(self.output:size()) then
      gradOutput = gradOutput:contiguous():view(self.output:size())
   end
   return self.gradInput:sum(gradOutput, newDimension(self, input)):resizeAs(input)
end

expect.settings(Replicate, { nfeatures = 'nFeatures' })
