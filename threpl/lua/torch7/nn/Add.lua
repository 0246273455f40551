-- nn.Add(inputSize, [scalar])
-- Adds a learned bias to a sample, or to each sample of a batch. With scalar, it is one number for all elements.

local broadcast = require 'nn.support.broadcast'
local buffers = require 'nn.support.buffers'
local parameters = require 'nn.support.parameters'

local Add, parent = torch.class('nn.Add', 'nn.Module')

function Add:__init(inputSize, scalar)
   parent.__init(self)
   parameters.create(self, 'bias', scalar and 1 or buffers.sizes(self, inputSize))
   self.scalar, self._ones = scalar, torch.ones(1) -- Torch7 expects `_ones` in a layer that it loads
   self:reset()
end

function Add:reset(stdv) return parameters.draw(self, stdv, self.bias:size(1)) end

broadcast.defineSum(Add)
