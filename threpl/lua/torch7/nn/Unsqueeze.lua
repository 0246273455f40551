-- nn.Unsqueeze(pos, [numInputDims])
-- Adds a dimension of size 1 at a position, counted within a sample of numInputDims dimensions.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local reshaping = require 'nn.support.reshaping'

local Unsqueeze, parent = torch.class('nn.Unsqueeze', 'nn.Module')

function Unsqueeze:__init(pos, numInputDims)
   parent.__init(self)
   self.pos, self.numInputDims = expect.number(self, pos, 'the position'), numInputDims
end

reshaping.knowsBatches(Unsqueeze)

reshaping.define(Unsqueeze, nil, function(self, input)
   self.numInputDims = self.numInputDims or input:dim() -- as in Torch7, the first input settles it
   if self.numInputDims > input:dim() or self.pos < 1 or self.pos > self.numInputDims + 1 then
      expect.fail(
         self,
         'Invalid position %d for samples of %d dimensions, in an input of %s',
         self.pos,
         self.numInputDims,
         expect.shape(input)
      )
   end
   return nn.utils.addSingletonDimension(input, self.pos + input:dim() - self.numInputDims)
end)

function Unsqueeze:__tostring__() return string.format('%s(dim %d)', torch.type(self), self.pos) end
