-- nn.CAdd(size...)
-- Adds a learned tensor, stretched along its dimensions of size 1, or over a batch.

local broadcast = require 'nn.support.broadcast'
local buffers = require 'nn.support.buffers'
local parameters = require 'nn.support.parameters'

local CAdd, parent = torch.class('nn.CAdd', 'nn.Module')

function CAdd:__init(...)
   parent.__init(self)
   self.size = buffers.sizes(self, ...)
   parameters.create(self, 'bias', self.size)
   self:reset()
end

function CAdd:reset(stdv) return parameters.draw(self, stdv, self.bias:nElement()) end

broadcast.defineSum(CAdd)
